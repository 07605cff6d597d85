"""How well one condition is found, on the photos where it is known to be present or absent."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel
from sklearn import metrics
from sklearn.calibration import calibration_curve

from dentalscreen.evaluation.intervals import Estimate, Floats, estimate, fewest_groups
from dentalscreen.evaluation.prediction import Prediction, share

CALIBRATION_BINS = 10

Curve = list[tuple[float, float]]


class ConditionScores(BaseModel, frozen=True):
    """A refusal is an error in sensitivity and specificity, and is left out of the curves."""

    sensitivity: Estimate | None
    specificity: Estimate | None
    auc: Estimate | None
    calibration_error: Estimate | None
    region_on_lesion: Estimate | None
    """Of the marked photos that were given a region."""
    lesion_pointed_at: Estimate | None
    """Of all marked photos, so a missed finding counts against it."""
    roc: Curve
    """False positive rate, true positive rate."""
    calibration: Curve
    """Mean probability, share with the condition."""


def score_condition(predictions: Sequence[Prediction], name: str) -> ConditionScores | None:
    """`None` if no photo is labelled for the condition."""
    photos = [p for p in predictions if name in p.true_conditions]
    if not photos:
        return None
    judged = [p for p in photos if not p.refusal]
    truth = np.array([p.true_conditions[name] for p in judged], dtype=float)
    scores = np.array([p.probabilities[name] for p in judged]).clip(0, 1)
    groups = [p.group for p in judged]
    both_kinds = len(set(truth)) == 2
    marked = [p for p in photos if name in p.on_lesion]

    def is_right(photo: Prediction) -> bool:
        return not photo.refusal and photo.present[name] == photo.true_conditions[name]

    def is_on_lesion(photo: Prediction) -> bool:
        return not photo.refusal and bool(photo.on_lesion[name])

    return ConditionScores(
        sensitivity=share((p for p in photos if p.true_conditions[name]), is_right),
        specificity=share((p for p in photos if not p.true_conditions[name]), is_right),
        auc=_auc(truth, scores, groups) if both_kinds else None,
        calibration_error=_calibration_error(truth, scores, groups) if both_kinds else None,
        region_on_lesion=share(
            (p for p in marked if not p.refusal and p.on_lesion[name] is not None), is_on_lesion
        ),
        lesion_pointed_at=share(marked, is_on_lesion),
        roc=_curve(*metrics.roc_curve(truth, scores)[:2]) if both_kinds else [],
        calibration=_curve(*calibration_curve(truth, scores, n_bins=CALIBRATION_BINS)[::-1])
        if both_kinds
        else [],
    )


def _curve(x: Floats, y: Floats) -> Curve:
    return list(zip(x.round(4).tolist(), y.round(4).tolist(), strict=True))


def _auc(truth: Floats, scores: Floats, groups: list[str]) -> Estimate:
    order = np.argsort(scores)
    _, tie_starts = np.unique(scores[order], return_index=True)

    def statistic(weights: Floats) -> Floats:
        # scikit-learn's AUC for many resamples at once: the share of pairs ranked rightly.
        positive = np.add.reduceat((weights * truth)[:, order], tie_starts, axis=1)
        negative = np.add.reduceat((weights * (1 - truth))[:, order], tie_starts, axis=1)
        beaten = negative.cumsum(axis=1) - negative / 2
        pairs = positive.sum(axis=1) * negative.sum(axis=1)
        return np.asarray((positive * beaten).sum(axis=1) / pairs)

    value = metrics.roc_auc_score(truth, scores)
    return estimate(value, statistic, groups, trials=fewest_groups(groups, truth.tolist()))


def _calibration_error(truth: Floats, scores: Floats, groups: list[str]) -> Estimate:
    """The mean gap between probability and outcome, over bins of equal width."""
    bins = np.searchsorted(np.linspace(0, 1, CALIBRATION_BINS + 1)[1:-1], scores)
    gaps = np.eye(CALIBRATION_BINS)[bins] * (scores - truth)[:, None]

    def statistic(weights: Floats) -> Floats:
        return np.asarray(np.abs(weights @ gaps).sum(axis=1) / weights.sum(axis=1))

    return estimate(statistic(np.ones((1, len(truth))))[0], statistic, groups)
