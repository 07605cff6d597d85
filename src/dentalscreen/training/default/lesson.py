"""One stage of training: a network learns from labels and, if it has one, from a teacher."""

import math
import re
from typing import Any

import lightning
import torch
from torch import Tensor, nn

from dentalscreen.training.default.damage import relight
from dentalscreen.training.default.losses import (
    copying_loss,
    feature_loss,
    label_loss,
    teacher_loss,
)
from dentalscreen.training.default.network import Network
from dentalscreen.training.default.settings import Stage
from dentalscreen.training.default.views import UNKNOWN, Sample
from dentalscreen.training.default.zoom import in_usual_light

LAYER_DECAY = 0.85
FEATURE_WEIGHT = 4.0
BLENDED_SHARE = 0.2


class Lesson(lightning.LightningModule):
    def __init__(
        self,
        network: Network,
        stage: Stage,
        class_weights: Tensor,
        *,
        teacher: Network | None = None,
        scout: Network | None = None,
        teacher_weight: float = 1,
        imitate_features: bool = False,
    ) -> None:
        super().__init__()
        self.network, self.scout, self.stage = network, scout, stage
        self.class_weights = nn.Buffer(class_weights, persistent=False)
        # In a tuple, the teacher stays out of checkpoints, the optimiser and training mode.
        self.teachers: tuple[Network, ...] = (teacher.eval(),) if teacher else ()
        self.teacher_weight = teacher_weight
        self.imitator = None
        if teacher and imitate_features:
            self.imitator = nn.Sequential(
                nn.Conv2d(network.trunk.feature_channels, 768, 1),
                nn.GELU(),
                nn.Conv2d(768, teacher.trunk.feature_channels, 1),
            )
        self.to(memory_format=torch.channels_last)
        self.train()

    def on_fit_start(self) -> None:
        for teacher in self.teachers:
            teacher.to(self.device)

    def on_train_epoch_start(self) -> None:
        if self.stage.batch_size < 32:
            # Small batches of one clinic's photos would wreck what batch norm has learnt.
            for layer in self.modules():
                if isinstance(layer, nn.BatchNorm2d):
                    layer.eval()

    def training_step(self, batch: Sample) -> Tensor:
        close = batch["close"]
        views, clean = relit(batch), _planes(close["clean"])
        if self.imitator is not None:
            _blend_some([views, clean], close)
        reading = self.network(views)
        loss = label_loss(reading, close, self.class_weights)
        self.log("train_loss", loss, prog_bar=True, on_step=False, on_epoch=True, batch_size=1)
        for teacher in self.teachers:
            with torch.no_grad():
                taught = teacher(clean)
            loss = loss + self.teacher_weight * teacher_loss(reading, taught, close["legible"])
            if self.imitator is not None:
                imitation = self.imitator(reading.features)
                loss = loss + FEATURE_WEIGHT * feature_loss(imitation, taught.features)
        if self.scout is not None:
            scouted = self.scout(relit(batch, "wide"))
            loss = loss + label_loss(scouted, batch["wide"], self.class_weights)
        return loss

    def validation_step(self, batch: Sample) -> None:
        close = batch["close"]
        loss = label_loss(self.network(_planes(close["view"])), close, self.class_weights)
        self.log("val_loss", loss, prog_bar=True, batch_size=len(close["view"]))

    def configure_optimizers(self) -> Any:
        groups: dict[tuple[float, float], list[nn.Parameter]] = {}
        for name, parameter in self.named_parameters():
            decay = 0.05 if parameter.ndim > 1 and not re.search("token|pos_embed", name) else 0
            groups.setdefault((self._learning_rate(name), decay), []).append(parameter)
        optimiser = torch.optim.AdamW(
            [{"params": p, "lr": rate, "weight_decay": d} for (rate, d), p in groups.items()],
            fused=True,
        )
        steps = self.trainer.estimated_stepping_batches

        def share(step: int) -> float:
            return min(1, (step + 1) / (0.06 * steps)) * (1 + math.cos(math.pi * step / steps)) / 2

        schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, share)
        return [optimiser], [{"scheduler": schedule, "interval": "step"}]

    def _learning_rate(self, name: str) -> float:
        if ".trunk." not in name:
            return self.stage.learning_rate
        layers = getattr(self.network.trunk, "layers", None)
        if layers is None or ".body.norm." in name:
            return self.stage.backbone_learning_rate
        # A transformer's early layers hold what it knows of the world; they change least.
        block = re.search(r"blocks\.(\d+)", name)
        above = layers[-1] - (int(block[1]) if block else -1)
        return float(self.stage.backbone_learning_rate * LAYER_DECAY**above)


class Recovery(Lesson):
    """A slimmed network learns to read any view as its teacher, the network that it was."""

    def __init__(
        self, network: Network, stage: Stage, class_weights: Tensor, *, teacher: Network
    ) -> None:
        super().__init__(network, stage, class_weights, teacher=teacher)
        # The layers before the first narrowed one are right as they are, and the slowest to train.
        for weight, original in zip(network.parameters(), teacher.parameters(), strict=True):
            if weight.shape != original.shape:
                break
            weight.requires_grad_(False)

    def training_step(self, batch: Sample) -> Tensor:
        loss = self._distance(as_screened(batch))
        self.log("train_loss", loss, prog_bar=True, on_step=False, on_epoch=True, batch_size=1)
        return loss

    def validation_step(self, batch: Sample) -> None:
        views = in_usual_light(_planes(batch["close"]["view"]))
        self.log("val_loss", self._distance(views), prog_bar=True, batch_size=len(views))

    def _distance(self, views: Tensor) -> Tensor:
        with torch.no_grad():
            original = self.teachers[0](views)
        return copying_loss(self.network(views), original)


def as_screened(batch: Sample) -> Tensor:
    """A batch's one kind of view, each in a light of its own that screening has evened out."""
    (kind,) = batch
    return in_usual_light(relit(batch, kind))


def relit(batch: Sample, kind: str = "close") -> Tensor:
    """A batch's views as a network takes them, each in a light of its own."""
    return relight(_planes(batch[kind]["view"]))


def _planes(views: Tensor) -> Tensor:
    return views.permute(0, 3, 1, 2).float()


def _blend_some(versions: list[Tensor], known: Sample) -> None:
    """Fade some views into others. Only the teacher can judge them, so their labels are dropped."""
    views = versions[0]
    count = int(len(views) * BLENDED_SHARE)
    ramp = torch.linspace(-1, 1, views.shape[-1], device=views.device)
    across, down, offset = torch.randn(3, count, 1, 1, 1, device=views.device)
    share = (6 * (across * ramp + down * ramp[:, None]) + 2 * offset).sigmoid()
    others = slice(count, 2 * count)
    for name in ("conditions", "label", "checks"):
        known[name][:count] = UNKNOWN
    known["trust"][:count] = 0
    known["legible"][:count] |= known["legible"][others].clone()
    for views in versions:
        views[:count] = torch.lerp(views[:count], views[others], share)
