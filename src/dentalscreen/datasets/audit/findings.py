"""What an audit found. `audit.json` is an `Audit`."""

from pydantic import BaseModel, Field


class File(BaseModel, frozen=True):
    file: str
    label: str | None
    split: str | None
    preview: bytes = Field(b"", exclude=True, repr=False)
    """A small JPEG."""


class Copies(BaseModel, frozen=True):
    """Files that show one photograph."""

    group: str
    files: list[File]
    exact: int
    """How many repeat an earlier file pixel for pixel."""
    conflict: str | None
    splits: list[str]


class Leak(BaseModel, frozen=True):
    """A group that is in more than one given split."""

    group: str
    files: dict[str, list[str]]
    """By split."""


class Shortcut(BaseModel, frozen=True):
    """How well something other than the teeth predicts the class of unseen groups."""

    clue: str
    balanced_accuracy: float
    chance: float
    found: bool
    """Clearly above chance."""


class ClassSummary(BaseModel, frozen=True):
    label: str | None
    files: int
    photographs: int
    medians: dict[str, float]


class Audit(BaseModel, frozen=True):
    data: str
    files: int
    photographs: int
    classes: list[ClassSummary]
    copies: list[Copies]
    split_sizes: dict[str, int]
    leaks: list[Leak]
    unreadable: dict[str, str]
    """File and cause."""
    shortcuts: list[Shortcut]
    """Empty where there are too few classes or groups to tell."""
    groups: dict[str, str] = Field({}, exclude=True, repr=False)
    """Each file's group: copies, people and given groups joined."""

    @property
    def conflicts(self) -> list[Copies]:
        return [copies for copies in self.copies if copies.conflict]

    def leaked(self, split: str) -> int:
        """How many of the split's files have a copy, a person or a group in `train`."""
        return sum(len(leak.files.get(split, [])) for leak in self.leaks if "train" in leak.files)
