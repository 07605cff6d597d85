"""Load a model file and run its graph. docs/model-format.md describes the file."""

import hashlib
import json
import os
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from dentalscreen.errors import InputError
from dentalscreen.screening.metadata import FORMAT_VERSION, METADATA_KEY, ModelMetadata

DEFAULT_MODEL = Path(__file__).with_name("default.onnx")

Outputs = dict[str, NDArray[Any]]

_REQUIRED_OUTPUTS = {
    *("label", "class_probabilities", "probabilities", "present", "strong", "uncertain"),
    *("boxes", "box_scores"),
}


class Model:
    """One ONNX model file. Any number of threads may call `run` at once."""

    def __init__(self, path: str | os.PathLike[str] = DEFAULT_MODEL) -> None:
        self.path = Path(path)
        if not self.path.is_file():
            raise InputError(f"There is no model file at {self.path}.")
        self._session = _open_session(self.path)
        self.metadata = self._read_metadata()
        self._output_names = [output.name for output in self._session.get_outputs()]
        required = _REQUIRED_OUTPUTS | ({"retake"} if self.has_photo_check else set())
        if missing := required - set(self._output_names):
            raise InputError(f"{self.path} lacks these outputs: {', '.join(sorted(missing))}.")

    @property
    def has_photo_check(self) -> bool:
        return bool(self.metadata.retake_advice)

    @cached_property
    def digest(self) -> str:
        """Names this exact file in records: the start of its SHA-256."""
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:12]

    def run(self, pixels: NDArray[np.uint8]) -> Outputs:
        """The graph's outputs by name, for upright RGB pixels no larger than `input_size`."""
        values = self._session.run(self._output_names, {"photo": pixels})
        return dict(zip(self._output_names, values, strict=True))

    def _read_metadata(self) -> ModelMetadata:
        try:
            fields = json.loads(self._session.get_modelmeta().custom_metadata_map[METADATA_KEY])
            if fields["format_version"] <= FORMAT_VERSION:
                return ModelMetadata.model_validate(fields)
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(
                f"{self.path} is an ONNX file, but not one made by `dentalscreen train`: "
                f"its '{METADATA_KEY}' metadata is missing or invalid."
            ) from error
        raise InputError(
            f"{self.path} has model format {fields['format_version']}, and this release reads up "
            f"to {FORMAT_VERSION}. Install a later dentalscreen."
        )


def _open_session(path: Path) -> onnxruntime.InferenceSession:
    # ORT_DISABLE_TELEMETRY misses Windows tracing, and programs that imported ONNX Runtime first.
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # Callers run a photo on each core, which is faster than spreading one photo over the cores.
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    try:
        return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's exceptions share no narrower base class.
        raise InputError(f"{path} is damaged or is not an ONNX model: {error}") from error
