"""Compare a model's regions and teeth map with what was marked on the photo."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from dentalscreen.datasets.dataset import Outline

_GRID = 512  # Fine enough for a lesion of a few pixels in a 640 px photo.


def centre_is_marked(box: NDArray[Any], marks: Sequence[Outline]) -> bool:
    """Whether the centre of a box, in fractions of the photo's sides, lies on any of the marks."""
    x, y = ((box[:2] + box[2:]) / 2 * _GRID).astype(int).clip(0, _GRID - 1)
    return bool(_mask(marks)[y, x])


def teeth_dice(teeth_map: NDArray[Any], view: NDArray[Any], teeth: Sequence[Outline]) -> float:
    """Dice over the whole photo, so teeth outside the model's `view` count as missed."""
    left, top, right, bottom = view.tolist()
    x_scale, y_scale = teeth_map.shape[1] / (right - left), teeth_map.shape[0] / (bottom - top)
    photo_on_map = (-left * x_scale, -top * y_scale, (1 - left) * x_scale, (1 - top) * y_scale)
    spread = Image.fromarray(teeth_map.astype(np.float32)).transform(
        (_GRID, _GRID), Image.Transform.EXTENT, photo_on_map, Image.Resampling.BILINEAR
    )
    found, marked = np.asarray(spread) >= 0.5, _mask(teeth)
    return float(2 * (found & marked).sum() / max(found.sum() + marked.sum(), 1))


def _mask(marks: Sequence[Outline]) -> NDArray[np.bool_]:
    mask = Image.new("1", (_GRID, _GRID))
    draw = ImageDraw.Draw(mask)
    for mark in marks:
        for polygon in mark.polygons:
            draw.polygon([value * _GRID for value in polygon], fill=1)
        if not mark.polygons:
            draw.rectangle([value * _GRID for value in mark.box], fill=1)
    return np.asarray(mask)
