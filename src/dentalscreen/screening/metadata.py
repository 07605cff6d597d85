"""What a model file says about itself. docs/model-format.md describes the whole file."""

from typing import Any

from pydantic import BaseModel

FORMAT_VERSION = 1
METADATA_KEY = "dentalscreen"


class TrainingRecord(BaseModel, frozen=True):
    """Where a model's weights came from."""

    recipe: str
    data: str
    seed: int
    photos: dict[str, int]
    """How many photos each split had."""
    sources: list[str] = []
    fingerprints: list[str] = []
    """One for each photo that the model learnt from or was calibrated on."""
    history: list[dict[str, float | str]] = []
    """A row an epoch: `stage`, `epoch`, `train_loss`, `val_loss` and what else was logged."""
    versions: dict[str, str] = {}


class ModelMetadata(BaseModel, frozen=True):
    """Stored as JSON in the ONNX file, under `METADATA_KEY`."""

    format_version: int = FORMAT_VERSION
    architecture: dict[str, Any]
    classes: list[str]
    conditions: list[str]
    input_size: int
    """Photos are shrunk until their longer side is at most this, and never enlarged."""
    retake_advice: dict[str, str] = {}
    """Cause to advice, in the order of the `retake` output. Empty without a photo check."""
    training: TrainingRecord | None = None
    figures: dict[str, float] = {}
    """Measured on the validation photos when the model was made."""
