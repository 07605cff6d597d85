"""An evaluation as tables of text, for the terminal and the HTML report alike."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean, pstdev

from dentalscreen.evaluation.condition_scores import ConditionScores
from dentalscreen.evaluation.intervals import Estimate
from dentalscreen.evaluation.scoring import Evaluation, Scores

Cell = str | int | float | Estimate | None

_HEADLINES = {
    "Accuracy": "accuracy",
    "Balanced accuracy": "balanced_accuracy",
    "Macro F1": "macro_f1",
}
_LABEL_FIGURES = _HEADLINES | {
    "Condition called healthy": "false_all_clear",
    "Marked uncertain": "marked_uncertain",
    "Accuracy without the uncertain": "accuracy_when_sure",
    "Accuracy on the uncertain": "accuracy_when_uncertain",
}
_CONDITION_FIGURES = {
    "Sensitivity": "sensitivity",
    "Specificity": "specificity",
    "AUC": "auc",
    "Calibration error": "calibration_error",
}
_VIEWS = {"with the photo check": "with_check", "without the photo check": "without_check"}


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""


def cell_text(cell: Cell, digits: int = 3) -> tuple[str, str]:
    """A cell's text, and the small print that goes with it."""
    if isinstance(cell, Estimate):
        interval = "no CI" if cell.low is None else f"{cell.low:.{digits}f}–{cell.high:.{digits}f}"
        return f"{cell.value:.3f}", f"{interval} n={cell.photos}"
    if isinstance(cell, float):
        return f"{cell:.3f}", ""
    if isinstance(cell, int):
        return f"{cell:,}", ""
    return cell or "–", ""


def summary_tables(evaluation: Evaluation) -> list[Table]:
    """What the terminal shows."""
    return _filled(
        _label(evaluation),
        *_folds(evaluation),
        _classes(evaluation.with_check, "Each class"),
        _conditions(evaluation.with_check, "Each condition"),
        _within_sources(evaluation),
        _regions(evaluation),
        _refusals(evaluation),
        *_robustness(evaluation),
    )


def detail_tables(evaluation: Evaluation) -> list[Table]:
    """What the report adds."""
    return _filled(
        _classes(evaluation.without_check, "Each class, without the photo check"),
        _conditions(evaluation.without_check, "Each condition, without the photo check"),
        _sources(evaluation),
        _photos(evaluation),
        Table("Causes of refusal", ["Cause", "Photos"], [*evaluation.refusals.causes.items()]),
        Table("Unreadable files", ["File", "Cause"], [*evaluation.unreadable.items()]),
        Table("Network", ["Part", "Weights"], [*evaluation.models[0].weights.items()]),
    )


def comparison_table(before: Evaluation, after: Evaluation) -> Table:
    old, new = before.key_figures(), after.key_figures()
    # A model that lacks a class is scored without its photos, and that figure does not compare.
    for name in old.keys() & new.keys() & set(_HEADLINES.values()):
        if old[name].photos != new[name].photos:
            del old[name]
    return Table(
        f"Before and after training, on {after.protocol}",
        ["Figure", "Before", "After"],
        [
            [name.replace("_", " ").capitalize().replace("auc", "AUC"), old.get(name), new[name]]
            for name in new
        ],
    )


def _filled(*tables: Table) -> list[Table]:
    """Leave out the rows, and then the tables, that the data gives no figure for."""
    kept = (
        replace(table, rows=[r for r in table.rows if any(cell is not None for cell in r[1:])])
        for table in tables
    )
    return [table for table in kept if table.rows]


def _label(evaluation: Evaluation) -> Table:
    both = [evaluation.with_check.labels, evaluation.without_check.labels]
    return Table(
        "The label",
        ["Figure", *map(str.capitalize, _VIEWS)],
        [
            [title, *(getattr(labels, field) for labels in both if labels)]
            for title, field in _LABEL_FIGURES.items()
        ],
        "With the photo check, a refused photo is an error in the first three rows. It is not "
        "called healthy or marked uncertain, and the last two rows leave it out.",
    )


def _folds(evaluation: Evaluation) -> list[Table]:
    def row(title: str, field: str, view: str) -> list[Cell]:
        folds = [getattr(fold, view).labels for fold in evaluation.folds]
        values = [labels and getattr(labels, field).value for labels in folds]
        if None in values or not values:
            return [title, *values]
        return [title, *values, f"{fmean(values):.4f} ± {pstdev(values):.4f}"]

    header = ["Figure", *(f"Fold {n + 1}" for n in range(len(evaluation.folds))), "Mean ± SD"]
    return [
        Table(f"Folds, {words}", header, [row(*figure, view) for figure in _HEADLINES.items()])
        for words, view in _VIEWS.items()
    ]


def _classes(scores: Scores, title: str) -> Table:
    rows: list[list[Cell]] = []
    if labels := scores.labels:
        named = labels.classes | {
            "Macro average": labels.macro_average,
            "Weighted average": labels.weighted_average,
        }
        rows = [[name, of.precision, of.recall, of.f1] for name, of in named.items()]
    return Table(title, ["Class", "Precision", "Recall", "F1"], rows)


def _condition_cells(scores: ConditionScores) -> list[Cell]:
    return [getattr(scores, field) for field in _CONDITION_FIGURES.values()]


def _conditions(scores: Scores, title: str) -> Table:
    return Table(
        title,
        ["Condition", *_CONDITION_FIGURES],
        [[name, *_condition_cells(of)] for name, of in scores.conditions.items()],
        "At the model's own thresholds, on photos where the condition is known. "
        "AUC and calibration leave refused photos out. Where only healthy photos "
        "are known to lack a condition, calling one condition another costs no specificity.",
    )


def _within_sources(evaluation: Evaluation) -> Table:
    return Table(
        "Within one source",
        ["Source, condition", *_CONDITION_FIGURES],
        [
            [f"{source}, {name}", *_condition_cells(of)]
            for source, scores in evaluation.sources.items()
            for name, of in scores.conditions.items()
            if of.sensitivity and of.specificity
        ],
        "Sources with photos both with and without a condition: "
        "here, knowing the source does not give the answer.",
    )


def _sources(evaluation: Evaluation) -> Table:
    training = evaluation.models[0].training
    learnt = training.sources if training else []
    return Table(
        "Each source",
        ["Source", "Photos", "In training", "Accuracy", "Condition called healthy", "Refused"],
        [
            [
                source,
                scores.photos,
                ("yes" if source in learnt else "no") if learnt else None,
                scores.labels.accuracy if scores.labels else None,
                scores.labels.false_all_clear if scores.labels else None,
                scores.refused,
            ]
            for source, scores in evaluation.sources.items()
        ],
        "Only a source that was not in training is an external test.",
    )


def _regions(evaluation: Evaluation) -> Table:
    rows: list[list[Cell]] = [["Teeth map, mean Dice", evaluation.teeth_dice]]
    for name, scores in evaluation.with_check.conditions.items():
        rows += [
            [f"Best {name} region is on a mark, where one is given", scores.region_on_lesion],
            [f"Best {name} region is on a mark, of all marked photos", scores.lesion_pointed_at],
        ]
    return Table("Regions", ["Figure", "Value"], rows)


def _refusals(evaluation: Evaluation) -> Table:
    refusals = evaluation.refusals
    return Table(
        "Refused by the photo check",
        ["Photos", "Share refused"],
        [
            ["With teeth", refusals.with_teeth],
            ["Not teeth", refusals.not_teeth],
            ["Not teeth, kinds never trained on", refusals.not_teeth_of_new_kinds],
            *([f"Not teeth: {kind}", of] for kind, of in refusals.not_teeth_by_kind.items()),
        ],
    )


def _robustness(evaluation: Evaluation) -> list[Table]:
    if not (robustness := evaluation.robustness):
        return []

    def rows(figures: dict[str, Estimate | None]) -> list[list[Cell]]:
        return [
            [change.replace("_", " "), figure, robustness.refused[change]]
            for change, figure in figures.items()
        ]

    return [
        Table(
            "Changes that should not matter",
            ["Change", "Same label", "Refused"],
            rows(robustness.same_label),
            "Same label: each class counts equally, and a refusal is a different label.",
        ),
        Table(
            "Changes that leave nothing to judge",
            ["Change", "Called healthy", "Refused"],
            rows(robustness.called_healthy),
        ),
    ]


def _photos(evaluation: Evaluation) -> Table:
    total = sum(evaluation.photos.values())
    counts = evaluation.photos | {"Total": total}
    return Table(
        "Photos",
        ["Label", "Photos", "Share"],
        [[label, count, f"{count / total:.1%}"] for label, count in counts.items()],
    )
