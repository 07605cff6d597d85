"""Batches of views, made ahead by worker processes so that training never waits."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from math import ceil
from typing import Any

import cv2
import numpy as np
import torch
from torch.utils.data import DataLoader, IterableDataset, default_collate, get_worker_info

from dentalscreen.datasets.dataset import Dataset
from dentalscreen.photos import cores
from dentalscreen.training.default.library import TrainingPhoto, sampling_shares
from dentalscreen.training.default.views import Sample, close_view, plain_view, wide_view


@dataclass
class RandomViews(IterableDataset[Sample]):
    """An endless supply of close views, of wide ones or of both: those that are given a size."""

    photos: Sequence[TrainingPhoto]
    dataset: Dataset
    close_size: int | None = None
    wide_size: int | None = None

    def __iter__(self) -> Iterator[Sample]:
        worker = get_worker_info()
        rank = torch.distributed.get_rank() if torch.distributed.is_initialized() else 0
        rng = np.random.default_rng([worker.seed, rank] if worker else 0)
        shares = sampling_shares([photo.example for photo in self.photos])
        scenes = [photo for photo in self.photos if photo.example.teeth is False]
        while True:
            for turn, index in enumerate(rng.choice(len(self.photos), 1024, p=shares)):
                photo = self.photos[index]
                sample = {}
                if self.close_size:
                    sample["close"] = close_view(photo, self.dataset, self.close_size, rng)
                # Finding teeth is the easier lesson, so the scout gets half as many views.
                if self.wide_size and (turn % 2 == 0 or not sample):
                    sample["wide"] = wide_view(photo, scenes, self.wide_size, rng)
                yield sample


class Epochs:
    """Cuts the endless supply into epochs without emptying the workers' queues between them."""

    def __init__(self, views: RandomViews, batch_size: int, devices: int) -> None:
        self.steps = ceil(len(views.photos) / batch_size / devices)
        own_cores = cores() // devices
        on_gpu = torch.cuda.is_available()
        self.loader = DataLoader(
            views,
            batch_size,
            num_workers=max(1, min(14, own_cores - 2 if on_gpu else own_cores // 4)),
            collate_fn=_collate,
            pin_memory=on_gpu,
        )
        self.batches: Iterator[Any] | None = None

    def __len__(self) -> int:
        return self.steps

    def __iter__(self) -> Iterator[Any]:
        if self.batches is None:
            # OpenCV's thread pool does not survive a fork: workers would hang on its locks.
            cv2.setNumThreads(1)
            self.batches = iter(self.loader)
        return islice(self.batches, self.steps)

    def close(self) -> None:
        """Stop the workers."""
        self.batches = None


def first_batches(views: RandomViews, count: int) -> Iterator[Sample]:
    """About `count` views, made in this process, and the same ones in every process."""
    return islice(DataLoader(views, 8, collate_fn=_collate), ceil(count / 8))


def plain_batches(
    photos: Sequence[TrainingPhoto], dataset: Dataset, size: int, batch_size: int
) -> DataLoader[Any]:
    """Unaltered close views of at most 512 photos, enough to draw a validation curve."""
    chosen = photos[:: ceil(len(photos) / 512)]
    batches = [
        _collate([{"close": plain_view(p, dataset, size)} for p in chosen[at : at + batch_size]])
        for at in range(0, len(chosen), batch_size)
    ]
    return DataLoader(batches, batch_size=None)  # type: ignore[arg-type]


def _collate(samples: list[Sample]) -> Sample:
    return {kind: default_collate([s[kind] for s in samples if kind in s]) for kind in samples[0]}
