"""Find the files that show the same photograph."""

from collections.abc import Sequence
from pathlib import Path

from dentalscreen.datasets.dataset import Example
from dentalscreen.datasets.fingerprints import fingerprint


def find_copies(paths: Sequence[Path]) -> list[int]:
    """A number for each file, shared by its copies."""
    first: dict[str, int] = {}
    return [first.setdefault(fingerprint(Example("", p)), i) for i, p in enumerate(paths)]
