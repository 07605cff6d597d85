"""Run a model file on photos."""

from dentalscreen.screening.metadata import (
    FORMAT_VERSION,
    METADATA_KEY,
    ModelMetadata,
    TrainingRecord,
)
from dentalscreen.screening.model import DEFAULT_MODEL, Model, Outputs
from dentalscreen.screening.result import CONDITIONS, HEALTHY, Condition, Region, Result, Status
from dentalscreen.screening.screener import Screener
from dentalscreen.screening.wording import (
    NOT_A_DIAGNOSIS,
    NOT_CHECKED,
    UNCERTAIN,
    describe,
    nothing_seen,
    percent,
)

__all__ = [
    "CONDITIONS",
    "DEFAULT_MODEL",
    "FORMAT_VERSION",
    "HEALTHY",
    "METADATA_KEY",
    "NOT_A_DIAGNOSIS",
    "NOT_CHECKED",
    "UNCERTAIN",
    "Condition",
    "Model",
    "ModelMetadata",
    "Outputs",
    "Region",
    "Result",
    "Screener",
    "Status",
    "TrainingRecord",
    "describe",
    "nothing_seen",
    "percent",
]
