"""How often a photo's one label is right. A refused photo counts as an error."""

from collections.abc import Sequence
from functools import partial
from itertools import compress

import numpy as np
from pydantic import BaseModel
from sklearn import metrics

from dentalscreen.evaluation.intervals import Estimate, Floats, estimate, fewest_groups
from dentalscreen.evaluation.prediction import REFUSED, Prediction, balanced_share, share
from dentalscreen.screening.result import HEALTHY


class ClassScores(BaseModel, frozen=True):
    """`precision` is `None` for a class that was never predicted."""

    precision: Estimate | None
    recall: Estimate | None
    f1: Estimate


class Averages(BaseModel, frozen=True):
    precision: float
    recall: float
    f1: float


class LabelScores(BaseModel, frozen=True):
    """Averages are over the classes that the photos have."""

    accuracy: Estimate | None
    balanced_accuracy: Estimate | None
    macro_f1: Estimate
    false_all_clear: Estimate | None
    """Photos of one or more of the model's conditions that were called healthy."""
    marked_uncertain: Estimate | None
    accuracy_when_sure: Estimate | None
    accuracy_when_uncertain: Estimate | None
    classes: dict[str, ClassScores]
    macro_average: Averages
    weighted_average: Averages
    confusion: dict[str, dict[str, int]]
    """Photos by true class, then by outcome."""


def is_right(photo: Prediction) -> bool:
    return photo.outcome == photo.true_label


def score_labels(predictions: Sequence[Prediction], classes: Sequence[str]) -> LabelScores | None:
    """Score the photos whose true label is one of `classes`; `None` if there are none."""
    photos = [p for p in predictions if p.true_label in classes]
    if not photos:
        return None
    truth = np.array([p.true_label for p in photos])
    outcome = np.array([p.outcome for p in photos])
    groups = [p.group for p in photos]
    seen = [name for name in classes if name in truth]
    outcomes = [*classes, REFUSED]
    confusion = metrics.confusion_matrix(truth, outcome, labels=outcomes)
    conditions = [name for name in classes if name != HEALTHY]
    judged = [p for p in photos if not p.refusal]

    def averages(kind: str) -> Averages:
        precision, recall, f1, _ = metrics.precision_recall_fscore_support(
            truth, outcome, labels=seen, average=kind, zero_division=0
        )
        return Averages(precision=precision, recall=recall, f1=f1)

    def f1_over(names: list[str], trials: int | None = None) -> Estimate:
        value = metrics.f1_score(truth, outcome, labels=names, average="macro")
        actual, called = truth[:, None] == names, outcome[:, None] == names
        involved = (actual | called).any(axis=1)
        statistic = partial(_macro_f1, actual[involved], called[involved])
        return estimate(value, statistic, list(compress(groups, involved)), trials=trials)

    return LabelScores(
        accuracy=share(photos, is_right),
        balanced_accuracy=balanced_share(photos, is_right),
        macro_f1=f1_over(seen, fewest_groups(groups, truth.tolist())),
        false_all_clear=share(
            (p for p in predictions if p.has_any(conditions) and HEALTHY in classes),
            lambda p: p.outcome == HEALTHY,
        ),
        marked_uncertain=share(photos, lambda p: p.uncertain and not p.refusal),
        accuracy_when_sure=share((p for p in judged if not p.uncertain), is_right),
        accuracy_when_uncertain=share((p for p in judged if p.uncertain), is_right),
        classes={
            name: ClassScores(
                precision=share(compress(photos, outcome == name), is_right),
                recall=share(compress(photos, truth == name), is_right),
                f1=f1_over([name]),
            )
            for name in seen
        },
        macro_average=averages("macro"),
        weighted_average=averages("weighted"),
        confusion={
            name: dict(zip(outcomes, confusion[outcomes.index(name)].tolist(), strict=True))
            for name in seen
        },
    )


def _macro_f1(actual: Floats, called: Floats, weights: Floats) -> Floats:
    """scikit-learn's macro F1 for many resamples at once; a call for each would take minutes."""
    f1 = 2 * (weights @ (actual * called)) / (weights @ actual + weights @ called)
    return np.asarray(f1.mean(axis=1))
