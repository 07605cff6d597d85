"""The numbers of the `default` recipe, and of those that start from its models."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class Backbone:
    """A timm network, and the side of the square that it looks at."""

    name: str
    size: int
    width: int = 64
    """Channels of the layers that turn its features into maps."""


@dataclass(frozen=True, kw_only=True)
class Stage:
    epochs: int
    batch_size: int
    learning_rate: float
    """Of the layers that are added to the backbone."""
    backbone_learning_rate: float


@dataclass(frozen=True, kw_only=True)
class Slimming:
    network: Literal["scout", "examiner"]
    share: float
    """Of the arithmetic in the network's blocks, to keep."""
    recovery: Stage


@dataclass(frozen=True, kw_only=True)
class Settings:
    name: str
    student: Stage | None = None
    """Without it, an existing model is only slimmed."""
    teaching: Stage | None = None
    """Without it there is no large teacher, and training adapts an existing model."""
    slimmings: tuple[Slimming, ...] = ()
    """The last stages. A model that is adapted keeps its widths."""
    scout: Backbone = Backbone(name="mobilenetv4_conv_small.e2400_r224_in1k", size=192, width=32)
    examiner: Backbone = Backbone(name="mobilenetv3_large_100.ra_in1k", size=320)
    teacher: Backbone = Backbone(name="vit_base_patch14_reg4_dinov2.lvd142m", size=392, width=128)
    pretrained: bool = True

    @property
    def epochs(self) -> int:
        """Those of the main stage, which `--epochs` sets."""
        return (self.student or self.slimmings[0].recovery).epochs


_SCOUT = Slimming(
    network="scout",
    share=0.4,
    recovery=Stage(epochs=12, batch_size=16, learning_rate=3e-4, backbone_learning_rate=3e-4),
)
_EXAMINER = Slimming(
    network="examiner",
    share=0.7,
    recovery=Stage(epochs=24, batch_size=8, learning_rate=6e-5, backbone_learning_rate=6e-5),
)

DEFAULT = Settings(
    name="default",
    teaching=Stage(epochs=13, batch_size=64, learning_rate=1e-3, backbone_learning_rate=6e-5),
    student=Stage(epochs=64, batch_size=128, learning_rate=2e-3, backbone_learning_rate=1e-3),
    slimmings=(_SCOUT, _EXAMINER),
)
SLIM_SCOUT = Settings(name="slim-scout", slimmings=(_SCOUT,))
SLIM = Settings(name="slim", slimmings=(_EXAMINER,))
QUICK = Settings(
    name="quick",
    student=Stage(epochs=8, batch_size=16, learning_rate=5e-4, backbone_learning_rate=5e-5),
)
