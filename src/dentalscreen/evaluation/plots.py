"""The report's plots, as SVG."""

from io import BytesIO
from itertools import groupby

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dentalscreen.evaluation.condition_scores import ConditionScores
from dentalscreen.evaluation.label_scores import LabelScores
from dentalscreen.evaluation.prediction import REFUSED
from dentalscreen.evaluation.scoring import Evaluation

History = list[dict[str, float | str]]

_STYLE = {"svg.fonttype": "none", "svg.hashsalt": "", "font.size": 9, "text.parse_math": False}


def draw_plots(evaluation: Evaluation) -> dict[str, bytes]:
    """Title to SVG, for each plot that the data allows."""
    checked, unchecked = evaluation.with_check, evaluation.without_check
    ranked = {name: scores for name, scores in checked.conditions.items() if scores.auc}
    histories = [m.training.history for m in evaluation.models if m.training and m.training.history]
    figures = {}
    with rc_context(_STYLE):  # type: ignore[arg-type]
        if checked.labels and unchecked.labels:
            figures["Confusion, with the photo check"] = _confusion(checked.labels, refusals=True)
            figures["Confusion, without the photo check"] = _confusion(unchecked.labels)
        if ranked:
            figures["ROC, on accepted photos"] = _roc(ranked)
            figures["Calibration, on accepted photos"] = _calibration(ranked)
        for number, history in enumerate(histories, start=1):
            title = f"Training, fold {number}" if evaluation.folds else "Training"
            figures[title] = _training(history)
        return {title: _svg(figure) for title, figure in figures.items()}


def _figure(**settings: object) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(4.8, 3.9), layout="constrained")
    return figure, figure.add_subplot(**settings)


def _confusion(labels: LabelScores, *, refusals: bool = False) -> Figure:
    rows = labels.confusion
    outcomes = [name for name in next(iter(rows.values())) if refusals or name != REFUSED]
    counts = np.array([[row[name] for name in outcomes] for row in rows.values()])
    shares = counts / counts.sum(axis=1, keepdims=True)
    figure, axes = _figure(xlabel="Predicted", ylabel="True")
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto", interpolation="none")
    axes.set_xticks(range(len(outcomes)), outcomes, rotation=30, ha="right")
    axes.set_yticks(range(len(rows)), list(rows))
    for (row, column), share in np.ndenumerate(shares):
        text, colour = f"{share:.2f}\n({counts[row, column]})", "white" if share > 0.6 else "black"
        axes.text(column, row, text, ha="center", va="center", color=colour)
    return figure


def _against_diagonal(xlabel: str, ylabel: str) -> tuple[Figure, Axes]:
    figure, axes = _figure(xlabel=xlabel, ylabel=ylabel)
    axes.plot([0, 1], [0, 1], ":", color="grey")
    return figure, axes


def _roc(conditions: dict[str, ConditionScores]) -> Figure:
    figure, axes = _against_diagonal("1 – specificity", "Sensitivity")
    for name, scores in conditions.items():
        axes.plot(*np.transpose(scores.roc), label=name)
    axes.legend(loc="lower right")
    return figure


def _calibration(conditions: dict[str, ConditionScores]) -> Figure:
    figure, axes = _against_diagonal("Predicted probability", "Share with the condition")
    for name, scores in conditions.items():
        axes.plot(*np.transpose(scores.calibration), "o-", markersize=4, label=name)
    axes.legend(loc="upper left")
    return figure


def _training(history: History) -> Figure:
    figure, axes = _figure(xlabel="Epoch", ylabel="Loss")
    epochs = range(1, len(history) + 1)
    for key, name in (("train_loss", "training"), ("val_loss", "validation")):
        axes.plot(epochs, [float(row.get(key, "nan")) for row in history], ".-", label=name)
    start = 0.5
    for stage, rows in groupby(history, lambda row: row.get("stage", "")):
        axes.axvline(start, color="grey", linestyle=":")
        place = axes.get_xaxis_transform()
        axes.text(start, 0.98, str(stage), transform=place, rotation=90, va="top", color="grey")
        start += len(list(rows))
    axes.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    axes.legend(loc="upper right")
    return figure


def _svg(figure: Figure) -> bytes:
    output = BytesIO()
    figure.savefig(output, format="svg", metadata={"Date": None, "Creator": None})
    return output.getvalue()
