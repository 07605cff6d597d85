"""A labelled set of photos, however it was stored."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

TOOTH = "tooth"
SPLITS = ("train", "val", "test")


@dataclass(frozen=True)
class Outline:
    """A marked tooth or lesion. Coordinates are fractions of the upright photo's sides."""

    category: str
    box: tuple[float, float, float, float]
    """Left, top, right, bottom."""
    polygons: tuple[tuple[float, ...], ...] = ()
    """Each is x, y, x, y, ... There are none where only a box was drawn."""


@dataclass(frozen=True)
class Example:
    """One photo and what is known about it. Unknown is `None` or left out, never absent."""

    file: str
    path: Path
    label: str | None = None
    conditions: Mapping[str, bool] = field(default_factory=dict)
    teeth: bool | None = None
    source: str = ""
    group: str | None = None
    """Shared by copies of a photograph and by photos of one person."""
    split: str | None = None
    outlines: tuple[Outline, ...] = ()
    person: str | None = None


@dataclass(frozen=True)
class Dataset:
    """Examples with their class names. `conditions` is the classes without `healthy`."""

    name: str
    classes: tuple[str, ...]
    conditions: tuple[str, ...]
    examples: tuple[Example, ...]

    def subset(self, split: str) -> Self:
        return replace(self, examples=tuple(e for e in self.examples if e.split == split))


def gathered(examples: Iterable[Example], keys: Iterable[Hashable]) -> list[list[Example]]:
    """The examples that share each key, in their own order."""
    sharing = defaultdict(list)
    for example, key in zip(examples, keys, strict=True):
        sharing[key].append(example)
    return list(sharing.values())
