"""What a report says about the model itself."""

import math
from collections import Counter
from pathlib import Path
from typing import Any

import onnx
from pydantic import BaseModel

from dentalscreen.screening import Screener, TrainingRecord


class ModelSummary(BaseModel, frozen=True):
    file: str
    digest: str
    photo_check: str
    """The digest of the model that decided on retakes."""
    architecture: dict[str, Any]
    classes: list[str]
    conditions: list[str]
    weights: dict[str, int]
    """How many numbers each part of the network holds, batch-norm statistics included."""
    training: TrainingRecord | None
    """Without its fingerprints."""
    knows_its_photos: bool

    @property
    def own_check(self) -> bool:
        return self.photo_check == self.digest


def summarise_model(screener: Screener) -> ModelSummary:
    model, metadata = screener.model, screener.model.metadata
    return ModelSummary(
        file=model.path.name,
        digest=model.digest,
        photo_check=screener.photo_check.digest,
        architecture=metadata.architecture,
        classes=metadata.classes,
        conditions=metadata.conditions,
        weights=_weights_by_part(model.path),
        training=metadata.training and metadata.training.model_copy(update={"fingerprints": []}),
        knows_its_photos=bool(metadata.training and metadata.training.fingerprints),
    )


def _weights_by_part(path: Path) -> dict[str, int]:
    """A part is the first step of the weights' dotted names that they do not all share."""
    sizes = {
        tuple(weight.name.split(".")): math.prod(weight.dims)
        for weight in onnx.load(path).graph.initializer
        if weight.name.endswith((".weight", ".bias", ".running_mean", ".running_var"))
    }
    shared = 0
    while len(sizes) > 1 and len({name[: shared + 1] for name in sizes}) == 1:
        shared += 1
    parts: Counter[str] = Counter()
    for name, size in sizes.items():
        parts[name[shared]] += size
    return dict(parts)
