"""95% intervals by bootstrap over groups: copies of one photograph are one piece of evidence."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel
from scipy.special import betaincinv

RESAMPLES = 1000
SEED = 0
_TAIL = 0.025
_FEWEST_RESAMPLES = 100  # With many rare classes, few resamples hold them all.
_FEW_GROUPS = 5  # With fewer right, or fewer wrong, the bootstrap's interval is too narrow.
_RESAMPLES_AT_ONCE = 100  # Bounds the memory that a large data set takes.

Floats = NDArray[np.float64]
Statistic = Callable[[Floats], Floats]
"""From photo weights `[resample, photo]` to a figure for each resample, NaN where it has none."""


class Estimate(BaseModel, frozen=True):
    """A figure with its 95% interval and sample size. Too few groups give no interval."""

    value: float
    low: float | None
    high: float | None
    photos: int
    groups: int


def estimate(
    value: float, statistic: Statistic, groups: Sequence[str], *, trials: int | None = None
) -> Estimate:
    """Put an interval around `value`, a figure from 0 to 1 that `statistic` recomputes.

    Every resample of a perfect score is perfect, which would claim certainty. A figure of exactly
    0 or 1 gets the exact binomial bound for `trials` independent trials, by default the groups.
    """
    names, group_of_photo = np.unique(groups, return_inverse=True)
    trials = trials or len(names)
    low = high = None
    if trials > 1 and value in (0, 1):
        low, high = _exact_binomial(value, trials)
    elif trials > 1:
        figures = _resample(statistic, group_of_photo)
        if np.isfinite(figures).sum() >= _FEWEST_RESAMPLES:
            low, high = np.nanquantile(figures, [_TAIL, 1 - _TAIL])
    return Estimate(value=value, low=low, high=high, photos=len(groups), groups=len(names))


def mean(values: Sequence[float], groups: Sequence[str]) -> Estimate | None:
    """The mean of values from 0 to 1, such as the share of photos that are right."""
    return balanced_mean(values, groups, [""] * len(values))


def balanced_mean(
    values: Sequence[float], groups: Sequence[str], classes: Sequence[str]
) -> Estimate | None:
    """The mean in which every class counts the same, however many photos it has."""
    if not values:
        return None
    members = (np.array(classes)[:, None] == np.unique(classes)).astype(float)
    amounts = members * np.array(values, dtype=float)[:, None]

    def statistic(weights: Floats) -> Floats:
        return np.asarray(((weights @ amounts) / (weights @ members)).mean(axis=1))

    value = statistic(np.ones((1, len(values))))[0]
    found = estimate(value, statistic, groups, trials=fewest_groups(groups, classes))
    return _widened_if_few(found) if set(values) == {0, 1} else found


def fewest_groups(groups: Sequence[str], classes: Sequence[object]) -> int:
    """How many groups the class with the fewest has."""
    return min(Counter(name for name, _ in set(zip(classes, groups, strict=True))).values())


def _widened_if_few(share: Estimate) -> Estimate:
    """Resampling would give 15 right of 16 a higher lower bound than 16 of 16 has."""
    rarer = min(share.value, 1 - share.value) * share.groups
    if share.low is None or share.high is None or rarer >= _FEW_GROUPS:
        return share
    low, high = _exact_binomial(share.value, share.groups)
    return share.model_copy(update={"low": min(low, share.low), "high": max(high, share.high)})


def _exact_binomial(share: float, trials: int) -> tuple[float, float]:
    """Clopper and Pearson's interval."""
    hits, misses = share * trials, (1 - share) * trials
    low = float(betaincinv(hits, misses + 1, _TAIL)) if hits else 0.0
    high = float(betaincinv(hits + 1, misses, 1 - _TAIL)) if misses else 1.0
    return low, high


def _resample(statistic: Statistic, group_of_photo: NDArray[np.intp]) -> Floats:
    random = np.random.default_rng(SEED)
    count = int(group_of_photo.max()) + 1
    figures = []
    for _ in range(RESAMPLES // _RESAMPLES_AT_ONCE):
        drawn = random.integers(count, size=(_RESAMPLES_AT_ONCE, count))
        times = np.array([np.bincount(row, minlength=count) for row in drawn], dtype=float)
        with np.errstate(invalid="ignore"):
            figures.append(statistic(times[:, group_of_photo]))
    return np.concatenate(figures)
