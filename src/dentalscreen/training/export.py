"""Write a network as a model file, and read its weights back."""

import io
import warnings
from collections import Counter
from importlib.metadata import version
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from dentalscreen.datasets import Dataset, fingerprint
from dentalscreen.files import replacing
from dentalscreen.photos import parallel_map
from dentalscreen.screening import METADATA_KEY, Model, ModelMetadata, TrainingRecord
from dentalscreen.training.fit import History

OPSET = 18


def write_model(graph: nn.Module, metadata: ModelMetadata, path: Path) -> None:
    """Export `graph`, which takes a uint8 [height, width, 3] photo and returns named outputs."""
    graph = graph.cpu().eval().to(memory_format=torch.contiguous_format)
    photo = torch.full((240, 320, 3), 128, dtype=torch.uint8)
    buffer = io.BytesIO()
    with torch.no_grad(), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        torch.onnx.export(
            graph,
            (photo,),
            buffer,  # type: ignore[arg-type]
            input_names=["photo"],
            output_names=list(graph(photo)),
            dynamic_axes={"photo": {0: "height", 1: "width"}},
            opset_version=OPSET,
            dynamo=False,
            # These keep every weight under its own name, unfused and unmerged.
            do_constant_folding=False,
            keep_initializers_as_inputs=True,
        )
    model = onnx.load_from_string(buffer.getvalue())
    del model.graph.input[1:]
    onnx.helper.set_model_props(model, {METADATA_KEY: metadata.model_dump_json()})
    onnx.checker.check_model(model)
    with replacing(path) as partial:
        partial.write_bytes(model.SerializeToString())


def read_weights(path: Path) -> dict[str, Tensor]:
    """The weights of a model file, by the names that they had in PyTorch."""
    weights = onnx.load(path, load_external_data=False).graph.initializer
    return {w.name: torch.from_numpy(onnx.numpy_helper.to_array(w).copy()) for w in weights}


def training_record(
    dataset: Dataset, *, recipe: str, seed: int, history: History, start_from: Path | None = None
) -> TrainingRecord:
    """What a model should remember of its training. That includes a starting model's photos."""
    used = [example for example in dataset.examples if example.split in ("train", "val")]
    earlier = Model(start_from).metadata.training if start_from else None
    sources, fingerprints = (earlier.sources, earlier.fingerprints) if earlier else ([], [])
    return TrainingRecord(
        recipe=recipe,
        data=dataset.name,
        seed=seed,
        photos=Counter(str(example.split) for example in used),
        sources=sorted({*(example.source for example in used), *sources} - {""}),
        fingerprints=sorted({*parallel_map(fingerprint, used), *fingerprints}),
        history=history,
        versions={name: version(name) for name in ("dentalscreen", "torch", "timm", "lightning")},
    )
