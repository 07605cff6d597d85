"""From predictions to every figure of a report."""

import platform
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from importlib.metadata import version

from pydantic import BaseModel, Field

from dentalscreen.errors import InputError
from dentalscreen.evaluation import intervals
from dentalscreen.evaluation.condition_scores import ConditionScores, score_condition
from dentalscreen.evaluation.intervals import Estimate
from dentalscreen.evaluation.label_scores import LabelScores, score_labels
from dentalscreen.evaluation.model_summary import ModelSummary
from dentalscreen.evaluation.prediction import Prediction, share
from dentalscreen.evaluation.robustness import Robustness, score_robustness
from dentalscreen.evaluation.run import Run

_PACKAGES = ("dentalscreen", "onnxruntime", "scikit-learn", "numpy", "pillow")


class Scores(BaseModel, frozen=True):
    labels: LabelScores | None
    conditions: dict[str, ConditionScores]


class CheckedScores(BaseModel, frozen=True):
    """As users get it, where a refusal is an error, and for the classifier alone."""

    with_check: Scores
    without_check: Scores


class SourceScores(Scores, frozen=True):
    photos: int
    refused: Estimate | None


class Refusals(BaseModel, frozen=True):
    with_teeth: Estimate | None
    not_teeth: Estimate | None
    not_teeth_by_kind: dict[str, Estimate | None]
    not_teeth_of_new_kinds: Estimate | None
    """Kinds of which the model learnt from no photo in this data set."""
    causes: dict[str, int]


class Evaluation(CheckedScores, frozen=True):
    """Everything measured. With folds, the figures are of all folds' test photos together."""

    format_version: int = 1
    data: str
    protocol: str
    warnings: list[str]
    photos: dict[str, int]
    """By true label."""
    trained_on: Estimate | None
    """The share of photos of which the model learnt from a copy or the same person."""
    folds: list[CheckedScores]
    sources: dict[str, SourceScores]
    refusals: Refusals
    teeth_dice: Estimate | None
    robustness: Robustness | None
    unreadable: dict[str, str]
    models: list[ModelSummary]
    bootstrap: dict[str, int] = {"resamples": intervals.RESAMPLES, "seed": intervals.SEED}
    versions: dict[str, str]
    predictions: list[Prediction] = Field(default=[], exclude=True, repr=False)

    def key_figures(self) -> dict[str, Estimate]:
        """The main figures by name, with the photo check."""
        figures: dict[str, Estimate | None] = {}
        if labels := self.with_check.labels:
            figures |= {"accuracy": labels.accuracy, "balanced_accuracy": labels.balanced_accuracy}
        for name, scores in self.with_check.conditions.items():
            for figure in ("sensitivity", "specificity", "auc", "calibration_error"):
                figures[f"{name}_{figure}"] = getattr(scores, figure)
        figures["teeth_refused"] = self.refusals.with_teeth
        figures["not_teeth_refused"] = self.refusals.not_teeth
        return {name: figure for name, figure in figures.items() if figure}


def score(runs: Sequence[Run], *, data: str, protocol: str) -> Evaluation:
    """Score one run, or the folds of a cross-validation."""
    photos = [prediction for run in runs for prediction in run.predictions]
    unreadable = {file: cause for run in runs for file, cause in run.unreadable.items()}
    if not photos:
        raise InputError(f"{data} has no readable photo to evaluate ({protocol}).")
    model = runs[0].model
    overall = _checked_scores(photos, model)
    by_source = _sorted_by(lambda p: p.source or "(none)", photos)
    return Evaluation(
        data=data,
        protocol=protocol,
        warnings=_warnings(photos, len(unreadable), model),
        photos=dict(sorted(Counter(p.true_label or "(no label)" for p in photos).items())),
        trained_on=share(photos, lambda p: p.trained_on),
        with_check=overall.with_check,
        without_check=overall.without_check,
        folds=[_checked_scores(run.predictions, model) for run in runs if len(runs) > 1],
        sources={
            source: SourceScores(
                **dict(_scores(members, model)),
                photos=len(members),
                refused=share(members, _is_refused),
            )
            for source, members in by_source.items()
            if len(by_source) > 1
        },
        refusals=_refusals(runs),
        teeth_dice=share(
            (p for p in photos if p.teeth_dice is not None), lambda p: p.teeth_dice or 0
        ),
        robustness=score_robustness(photos),
        unreadable=unreadable,
        models=[run.model for run in runs],
        versions={"python": platform.python_version(), **{p: version(p) for p in _PACKAGES}},
        predictions=photos,
    )


def _scores(photos: Sequence[Prediction], model: ModelSummary) -> Scores:
    conditions = {name: score_condition(photos, name) for name in model.conditions}
    return Scores(
        labels=score_labels(photos, model.classes),
        conditions={name: scores for name, scores in conditions.items() if scores},
    )


def _checked_scores(photos: Sequence[Prediction], model: ModelSummary) -> CheckedScores:
    unchecked = [photo.model_copy(update={"refusal": None}) for photo in photos]
    return CheckedScores(with_check=_scores(photos, model), without_check=_scores(unchecked, model))


def _is_refused(photo: Prediction) -> bool:
    return photo.refusal is not None


def _refusals(runs: Sequence[Run]) -> Refusals:
    photos = [photo for run in runs for photo in run.predictions]
    model = runs[0].model
    not_teeth = [photo for photo in photos if photo.teeth is False]
    new = [p for r in runs for p in r.predictions if p.kind and p.kind not in r.kinds_trained_on]
    return Refusals(
        with_teeth=share((p for p in photos if p.shows_teeth), _is_refused),
        not_teeth=share(not_teeth, _is_refused),
        not_teeth_by_kind={
            kind: share(members, _is_refused)
            for kind, members in _sorted_by(lambda p: str(p.kind), not_teeth).items()
        },
        not_teeth_of_new_kinds=share(new, _is_refused)
        if model.own_check and model.knows_its_photos
        else None,
        causes=dict(Counter(p.refusal for p in photos if p.refusal).most_common()),
    )


def _sorted_by(
    key: Callable[[Prediction], str], photos: Sequence[Prediction]
) -> dict[str, list[Prediction]]:
    members = defaultdict(list)
    for photo in photos:
        members[key(photo)].append(photo)
    return dict(sorted(members.items()))


def _warnings(photos: Sequence[Prediction], unreadable: int, model: ModelSummary) -> list[str]:
    warnings = []
    if seen := sum(photo.trained_on for photo in photos):
        warnings.append(
            f"For {seen} of these {len(photos)} photos ({seen / len(photos):.1%}), the model "
            "was trained or calibrated on the photo, a copy of it or the same person. "
            "The figures overstate how it does on new photos. Cropped or tilted copies can go "
            "uncounted."
        )
    if not model.knows_its_photos:
        warnings.append(
            "The model does not record its training photos, so these may be among them."
        )
    labels = Counter(photo.true_label for photo in photos if photo.true_label)
    if foreign := sorted(set(labels) - set(model.classes)):
        warnings.append(
            f"The model has no class {', '.join(foreign)}: "
            f"{sum(labels[name] for name in foreign)} photos are left out of the label's figures."
        )
    if labels and (absent := [name for name in model.classes if name not in labels]):
        warnings.append(
            f"No photo is labelled {', '.join(absent)}, so averages cover the other classes only."
        )
    if unreadable:
        warnings.append(f"Files that could not be read and are left out: {unreadable}.")
    return warnings
