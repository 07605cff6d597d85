"""One spelling for each class, split and file, whatever the folders and sheets call them."""

import re
from collections.abc import Iterable

from dentalscreen.screening.result import CONDITIONS, HEALTHY

KNOWN_CLASSES = (*CONDITIONS, HEALTHY)

_SYNONYMS = {name: name for name in KNOWN_CLASSES} | {
    "discolouration": "discoloration",
    "normal": HEALTHY,
}
_FILLER = {"data", "dataset", "dental", "images", "photos", "teeth", "tooth"}
_SPLITS = {
    "train": "train",
    "training": "train",
    "val": "val",
    "valid": "val",
    "validation": "val",
    "test": "test",
    "testing": "test",
}


def class_name(text: str) -> str:
    """`Data caries` is `caries`; any name but the known four is only put in lower case."""
    name = " ".join(text.lower().split())
    telling_words = [word for word in re.split(r"[ _-]+", name) if word not in _FILLER]
    return _SYNONYMS.get(" ".join(telling_words), name)


def split_name(text: str) -> str | None:
    """`train`, `val` or `test`, or `None` if the text names no split."""
    return _SPLITS.get(re.sub(r"[ _-]?(data|set)$", "", text.strip().lower()))


def file_name(text: str) -> str:
    """A path with forward slashes and no leading `./`."""
    return text.replace("\\", "/").removeprefix("./")


def class_order(names: Iterable[str]) -> tuple[str, ...]:
    """The three screened conditions first, then the others by name, and `healthy` last."""
    rank = {name: i - len(CONDITIONS) for i, name in enumerate(CONDITIONS)} | {HEALTHY: 1}
    return tuple(sorted(set(names), key=lambda name: (rank.get(name, 0), name)))
