"""Write an evaluation as JSON and as a self-contained HTML page."""

from pathlib import Path

from pydantic import TypeAdapter

from dentalscreen.datasets import Dataset
from dentalscreen.datasets.pages import page_templates
from dentalscreen.evaluation.prediction import Prediction
from dentalscreen.evaluation.scoring import Evaluation
from dentalscreen.evaluation.tables import cell_text, detail_tables, summary_tables
from dentalscreen.photos import decode, encode_preview
from dentalscreen.screening import HEALTHY

_WORST_ERRORS = 12
_PREVIEW_SIDE = 320


def write_report(evaluation: Evaluation, dataset: Dataset, folder: Path) -> Path:
    """Write `evaluation.json`, `predictions.json` and `evaluation.html`, which is returned."""
    from dentalscreen.evaluation.plots import draw_plots  # Matplotlib is slow to import.

    folder.mkdir(parents=True, exist_ok=True)
    (folder / "evaluation.json").write_text(evaluation.model_dump_json(indent=1), "utf-8")
    predictions = TypeAdapter(list[Prediction]).dump_json(evaluation.predictions)
    (folder / "predictions.json").write_bytes(predictions)

    paths = {example.file: example.path for example in dataset.examples}
    environment = page_templates(__package__)
    environment.filters["cell_text"] = cell_text
    html = environment.get_template("report.html").render(
        evaluation=evaluation,
        summary=summary_tables(evaluation),
        details=detail_tables(evaluation),
        plots=draw_plots(evaluation),
        errors=[
            (error, encode_preview(decode(paths[error.file], max_side=_PREVIEW_SIDE)))
            for error in _worst_errors(evaluation)
        ],
    )
    page = folder / "evaluation.html"
    page.write_text(html, "utf-8")
    return page


def _worst_errors(evaluation: Evaluation) -> list[Prediction]:
    """False all-clears first, then the most confident; one photo from a group."""
    model = evaluation.models[0]

    def is_wrong(photo: Prediction) -> bool:
        if photo.true_label in model.classes or photo.teeth is False:
            return photo.label != photo.true_label
        return photo.label == HEALTHY and photo.has_any(model.conditions)

    errors = [photo for photo in evaluation.predictions if not photo.refusal and is_wrong(photo)]
    errors.sort(key=lambda p: (p.label != HEALTHY, -p.class_probabilities[p.label]))
    first_of_group: dict[str, Prediction] = {}
    for photo in errors:
        first_of_group.setdefault(photo.group, photo)
    return list(first_of_group.values())[:_WORST_ERRORS]
