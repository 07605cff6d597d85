"""Measure how well the class can be told without looking at the teeth."""

from collections.abc import Mapping, Sequence
from io import BytesIO

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import StratifiedGroupKFold, cross_val_predict

from dentalscreen.datasets.audit.findings import Shortcut
from dentalscreen.datasets.dataset import Example
from dentalscreen.photos import Photo
from dentalscreen.photos.formats import FORMATS, open_image

FOLDS = 5
CLUES = {
    "size": ("longer side", "shorter side"),
    "shape": ("aspect ratio",),
    "compression": ("format", "bits a pixel", "JPEG step"),
    "borders": ("black border", "white border", "flat border", "smeared border"),
}
_LEAST_GAIN = 0.1
_MOST_PHOTOS_A_TREE = 5000


def measure(data: bytes, photo: Photo) -> dict[str, float]:
    """The values that `CLUES` names, for one file."""
    width, height = photo.size
    header = open_image(BytesIO(data))
    luma_steps = getattr(header, "quantization", {}).get(0, [0])
    grey = np.asarray(photo.image.convert("L").resize((128, 128)), np.float32)
    strips = np.stack([np.rot90(grey, turns)[:10] for turns in range(4)])
    # Augmentation fills a border by repeating the edge, so it varies in one direction only.
    inwards, along = (np.abs(np.diff(strips, axis=axis)).mean(axis=(1, 2)) for axis in (1, 2))
    return {
        "longer side": max(width, height),
        "shorter side": min(width, height),
        "aspect ratio": width / height,
        "format": FORMATS.index(header.format) if header.format in FORMATS else -1,
        "bits a pixel": 8 * len(data) / (width * height),
        "JPEG step": float(np.mean(luma_steps)),
        "black border": float((strips < 8).mean()),
        "white border": float((strips > 247).mean()),
        "flat border": float((np.ptp(strips, axis=1) < 3).mean()),
        "smeared border": float(np.max((along + 0.5) / (inwards + along + 1))),
    }


def find_shortcuts(
    examples: Sequence[Example], measures: Mapping[str, Mapping[str, float]]
) -> list[Shortcut]:
    """Cross-validate a forest on each clue, by group: copies would give the answer away."""
    group_counts = {
        label: count
        for label in {example.label for example in examples} - {None}
        if (count := len({e.group for e in examples if e.label == label})) >= FOLDS
    }
    if len(group_counts) < 2:
        return []
    examples = [example for example in examples if example.label in group_counts]
    labels, groups = [e.label for e in examples], [e.group for e in examples]
    folds = list(StratifiedGroupKFold(FOLDS).split(labels, labels, groups))
    chance = 1 / len(group_counts)
    chance_error = chance * sum(chance * (1 - chance) / n for n in group_counts.values()) ** 0.5
    forest = RandomForestClassifier(
        40,
        min_samples_leaf=2,
        class_weight="balanced",
        max_samples=_MOST_PHOTOS_A_TREE if len(examples) > 2 * _MOST_PHOTOS_A_TREE else None,
        random_state=0,
    )

    shortcuts = []
    together = tuple(name for names in CLUES.values() for name in names)
    for clue, names in (CLUES | {"all four": together}).items():
        values = np.array([[measures[e.file][name] for name in names] for e in examples])
        score = balanced_accuracy_score(labels, cross_val_predict(forest, values, labels, cv=folds))
        found = bool(score - chance > max(_LEAST_GAIN, 2.5 * chance_error))
        shortcuts.append(Shortcut(clue=clue, balanced_accuracy=score, chance=chance, found=found))
    return shortcuts
