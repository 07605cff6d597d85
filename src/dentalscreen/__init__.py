"""Offline screening for caries, calculus and discoloration from photos of teeth."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

# ONNX Runtime's official builds send telemetry unless this is set before it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

if TYPE_CHECKING:
    from dentalscreen.screening import Condition, Region, Result, Screener

__all__ = ["Condition", "Region", "Result", "Screener"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `dentalscreen --help` starts quickly.
    if name in __all__:
        return getattr(import_module("dentalscreen.screening"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
