"""Photos are decoded once, kept on the training device, and fed as frozen features."""

import logging
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor

from dentalscreen.datasets import Example
from dentalscreen.files import replacing
from dentalscreen.photos import UnreadablePhoto, decode, parallel_map
from dentalscreen.training.paper.augmentation import augment
from dentalscreen.training.paper.lesson import Batch, Lesson
from dentalscreen.training.paper.settings import BATCH_SIZE
from dentalscreen.training.photo_input import resize, to_planes

_BATCHES_AT_ONCE_ON_GPU = 8

_log = logging.getLogger(__name__)


@dataclass
class Photos:
    examples: list[Example]
    pixels: Tensor
    """uint8 [n, side, side, 3]."""
    labels: Tensor

    def move_to(self, device: torch.device) -> None:
        self.pixels, self.labels = self.pixels.to(device), self.labels.to(device)


def load_photos(examples: Sequence[Example], classes: Sequence[str], size: int) -> Photos:
    """Shrink photos as the model's graph will. Unreadable ones are left out with a warning."""

    def load(example: Example) -> Tensor | None:
        try:
            pixels = decode(example.path, max_side=2 * size).pixels
        except UnreadablePhoto as error:
            _log.warning("Left out %s: %s", example.file, error)
            return None
        return resize(to_planes(torch.tensor(pixels)), size)[0].permute(1, 2, 0).round()

    kept: list[Example] = []
    pixels = torch.empty(len(examples), size, size, 3, dtype=torch.uint8)
    for example, photo in zip(examples, parallel_map(load, examples), strict=True):
        if photo is not None:
            pixels[len(kept)] = photo
            kept.append(example)
    labels = torch.tensor([classes.index(str(example.label)) for example in kept])
    return Photos(kept, pixels[: len(kept)], labels)


class _Batches:
    """The frozen layers see many batches at once, which fills a GPU and changes no result."""

    def __init__(self, photos: Photos, lesson: Lesson) -> None:
        self.photos, self.lesson = photos, lesson
        self.batches_at_once = _BATCHES_AT_ONCE_ON_GPU if torch.cuda.is_available() else 1

    def _chunks(self) -> Sequence[Tensor]:
        everything = torch.arange(len(self.photos.labels), device=self.lesson.device)
        return list(everything.split(self.batches_at_once * BATCH_SIZE))

    def _planes(self, indices: Tensor) -> Tensor:
        return self.photos.pixels[indices].permute(0, 3, 1, 2).float()

    def _frozen(self, planes: Tensor) -> Tensor:
        with torch.no_grad(), self.lesson.trainer.precision_plugin.forward_context():
            return self.lesson.network.frozen(planes.contiguous(memory_format=torch.channels_last))


class ValidationBatches(_Batches):
    """While only the head learns, these features are small and constant, so they are kept."""

    def __init__(self, photos: Photos, lesson: Lesson) -> None:
        super().__init__(photos, lesson)
        self.kept: list[Batch] = []

    def __len__(self) -> int:
        return math.ceil(len(self.photos.labels) / (self.batches_at_once * BATCH_SIZE))

    def __iter__(self) -> Iterator[Batch]:
        self.photos.move_to(self.lesson.device)
        batches = ((self._frozen(self._planes(i)), self.photos.labels[i]) for i in self._chunks())
        if self.lesson.phase.fine_tunes:
            yield from batches
        else:
            self.kept = self.kept or list(batches)
            yield from self.kept


class TrainingBatches(_Batches):
    """Shuffled and augmented anew each epoch. Several devices share each batch between them."""

    def __init__(self, photos: Photos, lesson: Lesson, *, strong_class: int, folder: Path) -> None:
        super().__init__(photos, lesson)
        self.strong_class, self.folder = strong_class, folder
        self.views: Tensor | None = None

    def __len__(self) -> int:
        devices = self.lesson.trainer.world_size
        return math.ceil(len(self.photos.labels) // devices / (BATCH_SIZE // devices))

    def __iter__(self) -> Iterator[Batch]:
        lesson, count = self.lesson, len(self.photos.labels)
        epoch, rank, devices = lesson.current_epoch, lesson.global_rank, lesson.trainer.world_size
        self.photos.move_to(lesson.device)
        if lesson.phase.cached_views and self.views is None:
            self.views = torch.stack([self._view(n) for n in range(lesson.phase.cached_views)])

        order = torch.randperm(count, generator=self._random(epoch, 0, 2), device=lesson.device)
        mine, size = order[: count - count % devices][rank::devices], BATCH_SIZE // devices
        random = self._random(epoch, rank, 3)
        for chunk in mine.split(self.batches_at_once * size):
            if self.views is None:
                features = self._augmented(chunk, random)
            else:
                features = self.views[(chunk + epoch) % len(self.views), chunk]
            yield from zip(features.split(size), self.photos.labels[chunk].split(size), strict=True)

    def _random(self, *purpose: int) -> torch.Generator:
        return torch.Generator(self.lesson.device).manual_seed(self.lesson.seed_for(*purpose))

    def _augmented(self, indices: Tensor, random: torch.Generator) -> Tensor:
        strong = self.photos.labels[indices] == self.strong_class
        return self._frozen(augment(self._planes(indices), strong, random))

    def _view(self, number: int) -> Tensor:
        """The frozen features of one augmented view of every photo, kept for a resumed run."""
        path = self.folder / f"view-{number}.pt"
        if path.exists():
            return torch.as_tensor(torch.load(path, self.lesson.device, weights_only=True))
        random = self._random(number, 0, 4)
        _log.warning("Caching view %d of each photo.", number + 1)
        features = torch.cat([self._augmented(chunk, random) for chunk in self._chunks()]).float()
        if self.lesson.trainer.is_global_zero:
            with replacing(path) as partial, partial.open("wb") as file:
                torch.save(features, file)
        return features
