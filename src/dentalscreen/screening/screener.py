"""From a photo to a `Result`."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from dentalscreen.errors import InputError
from dentalscreen.photos import (
    Photo,
    PhotoFile,
    PhotoSource,
    UnreadablePhoto,
    decode,
    find_photos,
    parallel_map,
)
from dentalscreen.photos.finding import is_collection, printable
from dentalscreen.screening.model import DEFAULT_MODEL, Model, Outputs
from dentalscreen.screening.result import Condition, Region, Result


class Screener:
    """Screens photos with the default model or another. Threads can share one.

    >>> result = Screener().screen("examples/caries.jpg")
    >>> result.file, result.size
    ('examples/caries.jpg', (800, 600))
    """

    def __init__(self, model: Model | str | os.PathLike[str] | None = None) -> None:
        if not isinstance(model, Model):
            model = Model(DEFAULT_MODEL if model is None else model)
        self.model = model
        self.photo_check = model if model.has_photo_check else Model(DEFAULT_MODEL)
        """The model that decides on retakes."""
        self.max_side = max(model.metadata.input_size, self.photo_check.metadata.input_size)
        """The size to decode at for `screen_photo`."""

    def screen(self, source: PhotoSource, *, name: str | None = None) -> Result:
        """Screen a path, a file's bytes, a PIL image or a uint8 RGB array.

        A file that cannot be decoded gives an `unreadable` result, not an exception.
        `name` becomes the result's `file`; the default is the path, if there is one.
        """
        return self.screen_and_keep(source, name=name)[0]

    def screen_many(
        self, sources: Iterable[PhotoSource] | str | os.PathLike[str], *, workers: int | None = None
    ) -> Iterator[Result]:
        """Yield results in order, using every core and holding only a few photos at a time.

        A folder or ZIP archive stands for the photos in it.
        """
        if isinstance(sources, str | os.PathLike):
            sources = find_photos(sources)
        return parallel_map(self.screen, _expanded(sources), workers=workers)

    def screen_and_keep(
        self, source: PhotoSource, *, name: str | None = None
    ) -> tuple[Result, Photo | None]:
        """`screen`, along with the decoded photo, so that a preview needs no second decode."""
        name = name or _name_of(source)
        try:
            photo = decode(source, max_side=self.max_side)
        except UnreadablePhoto as error:
            return Result(file=name, status="unreadable", reason=str(error)), None
        return self.screen_photo(photo, name=name), photo

    def screen_photo(self, photo: Photo, *, name: str | None = None) -> Result:
        """Screen a photo that is already decoded, at `max_side` or at full size."""
        outputs = _run(self.photo_check, photo)
        if cause := int(outputs["retake"]):
            advice = list(self.photo_check.metadata.retake_advice.values())[cause - 1]
            return Result(file=name, status="retake", reason=advice, size=photo.size)
        if self.model is not self.photo_check:
            outputs = _run(self.model, photo)
        if not np.isfinite(outputs["probabilities"]).all():  # NaN would read as "not present".
            raise InputError(f"{self.model.path} gives no valid probabilities. Train it again.")
        metadata = self.model.metadata
        return Result(
            file=name,
            status="ok",
            label=metadata.classes[int(outputs["label"])],
            uncertain=bool(outputs["uncertain"]),
            conditions={
                condition: _condition(outputs, index, photo.size)
                for index, condition in enumerate(metadata.conditions)
            },
            size=photo.size,
        )


def _run(model: Model, photo: Photo) -> Outputs:
    return model.run(photo.shrunk(model.metadata.input_size).pixels)


def _condition(outputs: Outputs, index: int, size: tuple[int, int]) -> Condition:
    regions = [
        Region(box=_in_pixels(box, size), score=round(score, 4))
        for box, score in zip(
            outputs["boxes"][index].tolist(), outputs["box_scores"][index].tolist(), strict=True
        )
        if score > 0
    ]
    return Condition(
        probability=round(float(outputs["probabilities"][index]), 4),
        present=bool(outputs["present"][index]),
        strong=bool(outputs["strong"][index]),
        regions=regions,
    )


def _in_pixels(box: list[float], size: tuple[int, int]) -> tuple[int, int, int, int]:
    """Inside the photo, and at least a pixel each way."""
    width, height = size
    left = min(max(round(box[0] * width), 0), width - 1)
    top = min(max(round(box[1] * height), 0), height - 1)
    right = min(max(round(box[2] * width), left + 1), width)
    bottom = min(max(round(box[3] * height), top + 1), height)
    return left, top, right, bottom


def _name_of(source: PhotoSource) -> str | None:
    if isinstance(source, PhotoFile):
        return source.name
    return printable(source) if isinstance(source, str | os.PathLike) else None


def _expanded(sources: Iterable[PhotoSource]) -> Iterator[PhotoSource]:
    for source in sources:
        if isinstance(source, str | os.PathLike) and is_collection(Path(source)):
            yield from find_photos(source)
        else:
            yield source
