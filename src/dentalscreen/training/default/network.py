"""One design for the scout, the examiner and their teacher: maps first, findings from the maps."""

from typing import NamedTuple

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from dentalscreen.training.default.settings import Backbone
from dentalscreen.training.photo_input import normalise

MAP_STRIDE = 8
STRONGEST_CELLS = 6
CHECKS = SHOWS_TEETH, BLURRED = 0, 1


class Reading(NamedTuple):
    """What a network makes of a batch of views. The first four are logits."""

    maps: Tensor
    """[batch, 1 + conditions, n, n]: teeth, then each condition."""
    conditions: Tensor
    classes: Tensor
    checks: Tensor
    features: Tensor
    """The backbone's own description of each place, for a student to imitate."""
    summary: Tensor
    """The backbone's description of the whole view."""


class Network(nn.Module):
    """Reads views of `view_size` pixels, 0 to 255. With no conditions it only finds teeth."""

    def __init__(
        self,
        backbone: Backbone,
        *,
        conditions: int = 0,
        classes: int = 0,
        view_size: int | None = None,
        pretrained: bool = False,
    ) -> None:
        super().__init__()
        self.size = backbone.size
        self.view_size = view_size or backbone.size
        self.trunk = (_Transformer if "vit" in backbone.name else _ConvNet)(backbone, pretrained)
        channels, width = self.trunk.channels, backbone.width
        self.laterals = nn.ModuleList(_block(count, width, 1) for count in channels)
        self.mixers = nn.ModuleList(_block(width, width, 3) for _ in channels[1:])
        self.teeth = nn.Conv2d(width, 1, 1)
        self.checks = nn.Sequential(
            nn.Linear(sum(channels), 128), nn.ReLU(), nn.Linear(128, len(CHECKS))
        )
        self.findings = _Findings(width, conditions, classes) if conditions else None

    def forward(self, views: Tensor) -> Reading:
        if self.size != self.view_size:
            views = functional.interpolate(views, self.size, mode="bilinear")
        levels = self.trunk(normalise(views))
        side = self.view_size // MAP_STRIDE
        merged = self.laterals[2](levels[2])
        for level, level_side in ((1, side // 2), (0, side)):
            finer = _scaled(self.laterals[level](levels[level]), level_side)
            merged = self.mixers[level](finer + _scaled(merged, level_side))

        teeth = self.teeth(merged)
        summary = torch.cat([level.mean((2, 3)) for level in levels], 1)
        checks, features = self.checks(summary), self.trunk.describe(levels)
        if self.findings is None:
            return Reading(teeth, checks[:, :0], checks[:, :0], checks, features, summary)
        maps, conditions, classes = self.findings(merged, teeth)
        return Reading(torch.cat([teeth, maps], 1), conditions, classes, checks, features, summary)


class _Findings(nn.Module):
    """A condition is scored where its map is strongest, so that the background cannot decide."""

    def __init__(self, width: int, conditions: int, classes: int) -> None:
        super().__init__()
        self.maps = nn.Conv2d(width, conditions, 1)
        self.weight = nn.Parameter(torch.zeros(conditions, width))
        self.bias = nn.Parameter(torch.zeros(conditions))
        self.classes = nn.Sequential(
            nn.Linear(conditions + width, 64), nn.ReLU(), nn.Linear(64, classes)
        )

    def forward(self, merged: Tensor, teeth: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        maps = self.maps(merged) - 3  # Lesions are rare, so the maps start out empty.
        cells, places = maps.flatten(2).float(), merged.flatten(2).transpose(1, 2)
        looked_at = cells.softmax(2) @ places
        strongest = cells.topk(STRONGEST_CELLS).values.mean(2)
        conditions = strongest + (looked_at * self.weight).sum(2) + self.bias
        on_teeth = functional.logsigmoid(teeth.detach().flatten(2).float()).softmax(2) @ places
        return maps, conditions, self.classes(torch.cat([conditions / 4, on_teeth[:, 0]], 1))


class _ConvNet(nn.Module):
    def __init__(self, backbone: Backbone, pretrained: bool) -> None:
        super().__init__()
        self.body = timm.create_model(
            backbone.name, pretrained=pretrained, features_only=True, out_indices=(2, 3, 4)
        )
        self.channels: list[int] = self.body.feature_info.channels()  # type: ignore[union-attr,operator]
        self.feature_channels = sum(self.channels[1:])

    def forward(self, views: Tensor) -> list[Tensor]:
        return list(self.body(views))

    def describe(self, levels: list[Tensor]) -> Tensor:
        return torch.cat([levels[1], _scaled(levels[2], int(levels[1].shape[-1]))], 1)


class _Transformer(nn.Module):
    def __init__(self, backbone: Backbone, pretrained: bool) -> None:
        super().__init__()
        self.body = timm.create_model(
            backbone.name, pretrained=pretrained, img_size=backbone.size, drop_path_rate=0.1
        )
        depth = len(self.body.blocks)  # type: ignore[arg-type]
        self.layers = [depth // 2 - 1, depth * 3 // 4 - 1, depth - 1]
        self.feature_channels: int = self.body.embed_dim  # type: ignore[assignment]
        self.channels = [self.feature_channels] * 3

    def forward(self, views: Tensor) -> list[Tensor]:
        levels = self.body.forward_intermediates(  # type: ignore[operator]
            views, indices=self.layers, norm=True, intermediates_only=True
        )
        return list(levels)

    def describe(self, levels: list[Tensor]) -> Tensor:
        return levels[-1]


def _block(inputs: int, outputs: int, kernel: int) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU())


def _scaled(level: Tensor, side: int) -> Tensor:
    current = int(level.shape[-1])
    if current == side:
        return level
    scaled: Tensor = (
        functional.interpolate(level, scale_factor=2.0)  # Much the quickest in ONNX Runtime.
        if side == 2 * current
        else functional.interpolate(level, side, mode="bilinear")
    )
    return scaled
