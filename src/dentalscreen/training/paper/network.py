"""ResNet50 with the paper's head."""

from typing import Any, Self

import timm
from torch import Tensor, nn

from dentalscreen.training.photo_input import normalise

BACKBONE = "resnet50.tv_in1k"
FIRST_FINE_TUNED = "backbone.layer3.1.bn3.weight"
"""Keras's layer 100, `conv4_block2_3_bn`."""


class Network(nn.Module):
    """Runs as `after_frozen(frozen(photos))`, so that the frozen part needs no gradients."""

    def __init__(self, classes: int, *, pretrained: bool) -> None:
        super().__init__()
        self.backbone: Any = timm.create_model(BACKBONE, pretrained=pretrained, num_classes=0)
        self.hidden = nn.Linear(2048, 256)
        self.dropout = nn.Dropout(0.5)
        self.output = nn.Linear(256, classes)
        for dense in (self.hidden, self.output):  # As Keras starts them.
            nn.init.xavier_uniform_(dense.weight)
            nn.init.zeros_(dense.bias)
        self.set_phase(fine_tunes=False)

    def set_phase(self, *, fine_tunes: bool) -> None:
        """Choose what learns: the head alone, or all from `FIRST_FINE_TUNED` on."""
        self.fine_tunes = fine_tunes
        first, learns = FIRST_FINE_TUNED if fine_tunes else "hidden.weight", False
        for name, parameter in self.named_parameters():
            learns = learns or name == first
            parameter.requires_grad_(learns)
        self.train()

    def train(self, mode: bool = True) -> Self:
        """Batch-norm statistics never move."""
        super().train(mode)
        self.backbone.eval()
        return self

    def frozen(self, planes: Tensor) -> Tensor:
        """From photos [n, 3, side, side] of 0–255 through every block in which nothing learns."""
        early = self._early(planes)
        return early if self.fine_tunes else self._late(early).mean((2, 3))

    def after_frozen(self, features: Tensor) -> Tensor:
        """The classes' logits."""
        pooled = self._late(features).mean((2, 3)) if self.fine_tunes else features
        logits: Tensor = self.output(self.dropout(self.hidden(pooled).relu()))
        return logits

    def feature_map(self, planes: Tensor) -> Tensor:
        return self._late(self._early(planes))

    def _early(self, planes: Tensor) -> Tensor:
        resnet = self.backbone
        stem = resnet.maxpool(resnet.act1(resnet.bn1(resnet.conv1(normalise(planes)))))
        features: Tensor = resnet.layer3[0](resnet.layer2(resnet.layer1(stem)))
        return features

    def _late(self, features: Tensor) -> Tensor:
        for block in (*self.backbone.layer3, *self.backbone.layer4)[1:]:
            features = block(features)
        return features
