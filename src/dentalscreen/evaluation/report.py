"""Write an evaluation as JSON and as a self-contained HTML page."""

import base64
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from pydantic import TypeAdapter

from dentalscreen.datasets import Dataset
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
    environment = Environment(
        loader=PackageLoader("dentalscreen.evaluation", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    environment.filters["base64"] = lambda data: base64.b64encode(data).decode()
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
    errors = [
        photo
        for photo in evaluation.predictions
        if not photo.refusal
        and photo.label != photo.true_label
        and (photo.true_label in evaluation.models[0].classes or photo.teeth is False)
    ]
    errors.sort(key=lambda p: (p.label != HEALTHY, -p.class_probabilities[p.label]))
    first_of_group: dict[str, Prediction] = {}
    for photo in errors:
        first_of_group.setdefault(photo.group, photo)
    return list(first_of_group.values())[:_WORST_ERRORS]
