"""The numbers of the paper's recipe."""

from dataclasses import dataclass, replace


@dataclass(frozen=True, kw_only=True)
class Phase:
    name: str
    epochs: int
    learning_rate: float
    fine_tunes: bool = False
    """Trains the later layers too, stops early and slows down on a plateau."""
    cached_views: int | None = None
    """Augment each photo only this many times, and reuse the frozen features."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    name: str = "paper"
    size: int = 224
    pretrained: bool = True
    head: Phase = Phase(name="head", epochs=25, learning_rate=1e-4)
    fine_tuning: Phase = Phase(name="fine-tuning", epochs=12, learning_rate=1e-5, fine_tunes=True)


PAPER = Settings()
PAPER_CACHED = replace(PAPER, name="paper-cached", head=replace(PAPER.head, cached_views=4))

L2 = 1e-4
STRONGLY_AUGMENTED = "calculus"

# The paper states none of these. The batch size and the epsilon are Keras's defaults.
BATCH_SIZE = 32
ADAM_EPSILON = 1e-7
EPOCHS_BEFORE_SLOWING = 2
SLOWING_FACTOR = 0.5
EPOCHS_BEFORE_STOPPING = 5
