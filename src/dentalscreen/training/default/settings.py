"""The numbers of the `default`, `slim` and `quick` recipes."""

from dataclasses import dataclass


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
class Settings:
    name: str
    student: Stage
    teaching: Stage | None = None
    """Without it there is no large teacher, and training adapts an existing model."""
    slims: bool = False
    """Whether the student is a narrower copy of an existing model."""
    scout: Backbone = Backbone(name="mobilenetv4_conv_small.e2400_r224_in1k", size=192, width=32)
    examiner: Backbone = Backbone(name="mobilenetv3_large_100.ra_in1k", size=320)
    teacher: Backbone = Backbone(name="vit_base_patch14_reg4_dinov2.lvd142m", size=392, width=128)
    pretrained: bool = True


DEFAULT = Settings(
    name="default",
    teaching=Stage(epochs=13, batch_size=64, learning_rate=1e-3, backbone_learning_rate=6e-5),
    student=Stage(epochs=64, batch_size=128, learning_rate=2e-3, backbone_learning_rate=1e-3),
)
SLIM = Settings(
    name="slim",
    slims=True,
    student=Stage(epochs=8, batch_size=8, learning_rate=2e-4, backbone_learning_rate=2e-4),
)
QUICK = Settings(
    name="quick",
    student=Stage(epochs=8, batch_size=16, learning_rate=5e-4, backbone_learning_rate=5e-5),
)
