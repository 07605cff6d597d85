"""One phase of training: its loss, its optimiser and when it stops."""

from typing import Any

import lightning
import numpy as np
import torch
from sklearn.utils.class_weight import compute_class_weight
from torch import Tensor
from torch.nn import functional

from dentalscreen.training.paper import settings
from dentalscreen.training.paper.network import Network

Batch = tuple[Tensor, Tensor]
"""What the network's frozen part made of some photos, and their classes."""


class Lesson(lightning.LightningModule):
    class_weights: Tensor

    def __init__(self, network: Network, phase: settings.Phase, labels: Tensor, seed: int) -> None:
        super().__init__()
        network.set_phase(fine_tunes=phase.fine_tunes)
        self.network, self.phase, self.seed = network, phase, seed
        classes = np.arange(network.output.out_features)
        weights = compute_class_weight("balanced", classes=classes, y=labels.numpy())
        self.register_buffer("class_weights", torch.tensor(weights, dtype=torch.float32))
        self.val_losses: list[float] = []
        self.best_weights: dict[str, Tensor] = {}

    def seed_for(self, *purpose: int) -> int:
        """Randomness depends on the epoch alone, so a resumed run equals an unbroken one."""
        entropy = [self.seed, self.phase.fine_tunes, *purpose]
        return int(np.random.SeedSequence(entropy).generate_state(1)[0])

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return torch.optim.Adam(
            self._learning().values(), lr=self.phase.learning_rate, eps=settings.ADAM_EPSILON
        )

    def on_train_epoch_start(self) -> None:
        torch.manual_seed(self.seed_for(self.current_epoch, self.global_rank, 1))
        self.log("learning_rate", self.trainer.optimizers[0].param_groups[0]["lr"])

    def training_step(self, batch: Batch, _: int) -> Tensor:
        return self._step("train", batch, self.class_weights[batch[1]])

    def validation_step(self, batch: Batch, _: int) -> Tensor:
        return self._step("val", batch, 1.0)  # Keras weighs classes in training only.

    def _step(self, split: str, batch: Batch, weights: Tensor | float) -> Tensor:
        features, labels = batch
        logits = self.network.after_frozen(features).float()
        loss = (functional.cross_entropy(logits, labels, reduction="none") * weights).mean()
        loss = loss + settings.L2 * self.network.hidden.weight.square().sum()
        accuracy = (logits.argmax(1) == labels).float().mean()
        figures = {f"{split}_loss": loss, f"{split}_accuracy": accuracy}
        self.log_dict(figures, on_step=False, on_epoch=True, batch_size=len(labels))
        return loss

    def on_validation_end(self) -> None:
        # Here, not in callbacks, so that an epoch's checkpoint already holds that epoch's decision.
        if not self.phase.fine_tunes:
            return
        loss = float(self.trainer.callback_metrics["val_loss"])
        self.val_losses.append(self.trainer.strategy.broadcast(loss))
        since_best = len(self.val_losses) - 1 - int(np.argmin(self.val_losses))
        if since_best == 0:
            self.best_weights = {name: w.detach().clone() for name, w in self._learning().items()}
        elif since_best >= settings.EPOCHS_BEFORE_STOPPING:
            self.trainer.should_stop = True
        elif since_best % settings.EPOCHS_BEFORE_SLOWING == 0:
            self.trainer.optimizers[0].param_groups[0]["lr"] *= settings.SLOWING_FACTOR

    def on_train_end(self) -> None:
        self.network.load_state_dict(self.best_weights, strict=False)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["plateau"] = (self.val_losses, self.best_weights)

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.val_losses, self.best_weights = checkpoint["plateau"]

    def _learning(self) -> dict[str, Tensor]:
        return {name: w for name, w in self.network.named_parameters() if w.requires_grad}
