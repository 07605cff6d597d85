"""What is known about one photo, beside what a model said about it."""

from collections.abc import Callable, Iterable

from pydantic import BaseModel

from dentalscreen.evaluation import intervals

REFUSED = "(refused)"
"""Stands for the label of a photo that the photo check turned down."""


class Prediction(BaseModel, frozen=True):
    """Findings are kept for a refused photo too, so that it can be scored without the check."""

    file: str
    source: str = ""
    group: str
    trained_on: bool = False
    """The model learnt from this photo, a copy of it or another of the same person."""
    true_label: str | None = None
    true_conditions: dict[str, bool] = {}
    teeth: bool | None = None
    kind: str | None = None
    """What a photo without teeth shows instead."""

    label: str
    class_probabilities: dict[str, float] = {}
    probabilities: dict[str, float] = {}
    present: dict[str, bool] = {}
    uncertain: bool = False
    refusal: str | None = None
    """The photo check's cause for asking for a retake."""
    on_lesion: dict[str, bool | None] = {}
    """For each marked condition: is the best region's centre on a mark? `None` without a region."""
    teeth_dice: float | None = None
    outcome_when: dict[str, str] = {}
    """The outcome after each change to the photo, if robustness was measured."""

    @property
    def shows_teeth(self) -> bool:
        """A photo filed under a class shows teeth unless the data says otherwise."""
        return self.true_label is not None if self.teeth is None else self.teeth

    def has_any(self, conditions: Iterable[str]) -> bool:
        """A photo with several conditions has no label, so the label alone cannot say."""
        return any(name == self.true_label or self.true_conditions.get(name) for name in conditions)

    @property
    def outcome(self) -> str:
        """The label as a user gets it."""
        return REFUSED if self.refusal else self.label


def share(
    predictions: Iterable[Prediction], holds: Callable[[Prediction], float]
) -> intervals.Estimate | None:
    """The share of photos of which something holds; `None` when there are no photos."""
    photos = list(predictions)
    return intervals.mean([holds(p) for p in photos], [p.group for p in photos])


def balanced_share(
    predictions: Iterable[Prediction], holds: Callable[[Prediction], float]
) -> intervals.Estimate | None:
    """The same, with every true class counting equally."""
    photos = list(predictions)
    return intervals.balanced_mean(
        [holds(p) for p in photos], [p.group for p in photos], [str(p.true_label) for p in photos]
    )
