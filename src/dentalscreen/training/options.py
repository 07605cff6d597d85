"""What every recipe can be told."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, kw_only=True)
class TrainOptions:
    out: Path
    """The model file to write."""
    seed: int = 0
    epochs: int | None = None
    """Replaces the recipe's own number, for its longest stage; the others scale with it."""
    start_from: Path | None = None
    """A model file whose weights training starts from."""
    devices: int = 1
    """GPUs to spread over or, where there is none, CPU processes."""

    @property
    def checkpoints(self) -> Path:
        """The folder from which an interrupted run resumes."""
        return self.out.with_suffix(".run")
