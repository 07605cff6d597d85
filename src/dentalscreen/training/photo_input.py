"""The first steps of every model's graph: from a photo's bytes to a network's input."""

from typing import Any

import torch
from timm.data.constants import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD
from torch import Tensor
from torch.nn import functional


def to_planes(photo: Tensor) -> Tensor:
    """uint8 [height, width, 3] to float [1, 3, height, width], still 0 to 255."""
    return photo.unsqueeze(0).permute(0, 3, 1, 2).float()


def resize(planes: Tensor, size: int) -> Tensor:
    """Stretch [1, 3, height, width] to a square, without aliasing."""
    resized: Tensor = _SmoothResize.apply(planes, size)
    return resized


def normalise(planes: Tensor) -> Tensor:
    """From 0–255 to what ImageNet weights expect."""
    mean = planes.new_tensor(IMAGENET_DEFAULT_MEAN).view(1, 3, 1, 1) * 255
    spread = planes.new_tensor(IMAGENET_DEFAULT_STD).view(1, 3, 1, 1) * 255
    return (planes - mean) / spread


class _SmoothResize(torch.autograd.Function):
    """ONNX can resize with antialiasing, but the exporter has to be told how."""

    @staticmethod
    def forward(_: Any, planes: Tensor, size: int) -> Tensor:
        resized: Tensor = functional.interpolate(planes, size, mode="bilinear", antialias=True)
        return resized

    @staticmethod
    def symbolic(graph: Any, planes: Any, size: int) -> Any:
        shape = [1, 3, size, size]
        unused = graph.op("prim::Constant")
        unused.setType(torch._C.OptionalType.ofTensor())
        sizes = graph.op("Constant", value_t=torch.tensor(shape))
        as_torch_does = {"mode_s": "linear", "antialias_i": 1, "exclude_outside_i": 1}
        resized = graph.op("Resize", planes, unused, unused, sizes, **as_torch_does)
        return resized.setType(planes.type().with_sizes(shape))
