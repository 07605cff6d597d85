"""Run one stage of training: resumable, with progress, on whatever hardware there is."""

import hashlib
import logging
import time
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import lightning
import torch
from lightning.pytorch.callbacks import TQDMProgressBar

from dentalscreen.datasets.dataset import Dataset
from dentalscreen.errors import InputError
from dentalscreen.training.options import TrainOptions

SECONDS_BETWEEN_CHECKPOINTS = 60

History = list[dict[str, float | str]]


def run_folder(dataset: Dataset, options: TrainOptions, *settings: object) -> Path:
    """Where this run keeps checkpoints. Other data or settings never resume from them."""
    if missing := [e.file for e in dataset.examples if not e.path.exists()]:
        raise InputError(f"{len(missing)} listed photos are missing, the first being {missing[0]}.")
    photos = [
        (e.file, e.path.stat().st_size, e.split, e.label, e.conditions, e.teeth, e.outlines)
        for e in dataset.examples
    ]
    start = options.start_from and hashlib.sha256(options.start_from.read_bytes()).hexdigest()
    run = repr((photos, dataset.classes, options.seed, options.epochs, start, settings))
    return options.checkpoints / hashlib.sha256(run.encode()).hexdigest()[:12]


class Recorder(lightning.Callback):
    """Keeps each epoch's logged figures, and a checkpoint to resume from."""

    def __init__(self, stage: str, checkpoint: Path) -> None:
        self.stage = stage
        self.checkpoint = checkpoint
        self.history: History = []
        self.saved_at = time.monotonic()

    def on_train_epoch_end(self, trainer: lightning.Trainer, _: lightning.LightningModule) -> None:
        figures = {name: float(value) for name, value in trainer.callback_metrics.items()}
        self.history.append({"stage": self.stage, "epoch": trainer.current_epoch + 1, **figures})
        due = time.monotonic() - self.saved_at > SECONDS_BETWEEN_CHECKPOINTS
        if trainer.strategy.broadcast(due):
            trainer.save_checkpoint(self.checkpoint)
            self.saved_at = time.monotonic()

    def state_dict(self) -> dict[str, Any]:
        return {"history": self.history}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.history = state_dict["history"]


def fit(
    module: lightning.LightningModule,
    train_batches: Iterable[Any],
    val_batches: Iterable[Any],
    *,
    stage: str,
    epochs: int,
    folder: Path,
    devices: int = 1,
    callbacks: Sequence[lightning.Callback] = (),
) -> History:
    """Train `module` in place and return a row for each epoch. A finished stage is only loaded."""
    finished, checkpoint = folder / f"{stage}.done.ckpt", folder / f"{stage}.ckpt"
    if finished.exists():
        saved = torch.load(finished, map_location="cpu", weights_only=True)
        module.load_state_dict(saved["weights"])
        return list(saved["history"])

    folder.mkdir(parents=True, exist_ok=True)
    logging.getLogger("lightning.pytorch").setLevel(logging.WARNING)
    recorder = Recorder(stage, checkpoint)
    on_gpu = torch.cuda.is_available()
    trainer = lightning.Trainer(
        accelerator="gpu" if on_gpu else "cpu",
        devices=devices,
        strategy="ddp_find_unused_parameters_true" if devices > 1 else "auto",
        precision=_precision() if on_gpu else "32-true",
        max_epochs=epochs,
        callbacks=[*callbacks, recorder, _StageBar(stage, epochs)],
        use_distributed_sampler=False,
        num_sanity_val_steps=0,
        enable_checkpointing=False,
        enable_model_summary=False,
        logger=False,
    )
    with warnings.catch_warnings():
        # Advice meant for whoever writes the training loop, not for whoever runs it.
        warnings.filterwarnings("ignore", module="lightning")
        trainer.fit(
            module,
            train_batches,
            val_batches,
            ckpt_path=checkpoint if checkpoint.exists() else None,
            weights_only=True,
        )
    if trainer.is_global_zero:
        torch.save({"weights": module.state_dict(), "history": recorder.history}, checkpoint)
        checkpoint.replace(finished)
    trainer.strategy.barrier()
    return recorder.history


def is_main_process() -> bool:
    """Whether this is the one process, of several devices' processes, that writes results."""
    return not torch.distributed.is_initialized() or torch.distributed.get_rank() == 0


def _precision() -> Any:
    return "bf16-mixed" if torch.cuda.is_bf16_supported(including_emulation=False) else "16-mixed"


class _StageBar(TQDMProgressBar):
    def __init__(self, stage: str, epochs: int) -> None:
        super().__init__()
        self.title = f"{stage}, epoch {{}} of {epochs}"

    def on_train_epoch_start(self, trainer: lightning.Trainer, *_: Any) -> None:
        super().on_train_epoch_start(trainer)
        self.train_progress_bar.set_description(self.title.format(trainer.current_epoch + 1))
