"""Random views of training photos, with what is known of each view.

A close view is what the examiner sees after the zoom. A wide view is a whole photo, for the scout.
"""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from dentalscreen.datasets.dataset import Dataset
from dentalscreen.training.default import damage
from dentalscreen.training.default.decoys import decoy
from dentalscreen.training.default.library import FULL, Pixels, TrainingPhoto
from dentalscreen.training.default.network import MAP_STRIDE

Sample = dict[str, Any]
Matrix = NDArray[np.float64]

UNKNOWN = -1
# Blur as a share of the view's side: sharp enough up to the first, useless from the second.
SHARP, USELESS = 0.0055, 0.0115
# Even a sharp photo is soft by about half a pixel, which tells once it is enlarged.
PIXEL_SOFTNESS = 0.5


def plain_view(photo: TrainingPhoto, dataset: Dataset, size: int) -> Sample:
    """The close view that screening would take, unaltered."""
    placement = _placement(photo.frame, photo.size)
    view = _warp(photo, photo.pixels(), placement, size, cv2.BORDER_REPLICATE)
    return view | _labels(photo, dataset, view, whole=True, blurred=0)


def close_view(photo: TrainingPhoto, dataset: Dataset, size: int, rng: Generator) -> Sample:
    """A damaged view and, as `clean`, the same view undamaged, for a teacher to judge."""
    photo, pixels = _pixels_or_decoy(photo, 0.05, rng)
    whole = rng.random() < 0.76
    frame = photo.frame if rng.random() < 0.85 else np.array([0, 0, *photo.size])
    sides = np.tile(frame[2:] - frame[:2], 2)
    frame = frame + sides * rng.uniform(-0.04, 0.08, 4) * [-1, -1, 1, 1]
    if not whole:
        kept = sides[:2] * rng.uniform(0.45, 0.9) * rng.uniform(0.85, 1.1, 2)
        corner = frame[:2] + (sides[:2] - kept) * rng.random(2)
        frame = np.concatenate([corner, corner + kept])

    side = float(np.sqrt(np.prod(frame[2:] - frame[:2])))
    clean = pixels = damage.shrink(pixels, min(1, rng.uniform(1, 1.4) * size / side))
    side *= len(pixels) / photo.size[1]
    sigma = 0.0
    if rng.random() < 0.14:
        sigma = side * np.exp(rng.uniform(np.log(0.002), np.log(0.04)))
        pixels = damage.blur(pixels, sigma, rng)
    seen = rng.uniform(85, 260) if rng.random() < 0.4 else side
    if seen < side:
        pixels = damage.shrink(pixels, seen / side)
    if rng.random() < 0.5:
        pixels = damage.compress(pixels, rng)
    softness = np.hypot(sigma / side, PIXEL_SOFTNESS / min(seen, side))
    blurred = float(np.clip((softness - SHARP) / (USELESS - SHARP), 0, 1))

    placement = _placement(frame, photo.size, _tilt(rng)) @ _turn(rng)
    border, backdrop = rng.choice(damage.BORDERS), _backdrop(size, rng)
    view = _warp(photo, pixels, placement, size, border, backdrop)
    view["clean"] = _take(clean, placement, size, border, backdrop)
    return view | _labels(photo, dataset, view, whole=whole, blurred=blurred)


def wide_view(
    photo: TrainingPhoto, scenes: Sequence[TrainingPhoto], size: int, rng: Generator
) -> Sample:
    """The photo, often small and off centre in some other scene."""
    photo, pixels = _pixels_or_decoy(photo, 0.12, rng)
    zoom_out = np.exp(rng.uniform(0, 1.3)) if rng.random() < 0.45 else rng.uniform(0.8, 1.05)
    sides = np.array(photo.size) * zoom_out * np.exp(rng.uniform(-0.12, 0.12, 2))
    corner = (photo.size - sides) * rng.random(2)
    pixels = damage.shrink(pixels, min(1, rng.uniform(0.8, 1.3) * size / np.sqrt(sides.prod())))

    backdrop = _backdrop(size, rng)
    kind = rng.random()
    if zoom_out > 1.05 and kind < 0.4 and scenes:
        backdrop = np.asarray(
            cv2.resize(scenes[int(rng.integers(len(scenes)))].pixels(), (size, size))
        )
    elif zoom_out > 1.05 and kind < 0.55:
        smear = cv2.resize(pixels, (int(rng.integers(3, 9)),) * 2, interpolation=cv2.INTER_AREA)
        backdrop = np.asarray(cv2.resize(smear, (size, size), interpolation=cv2.INTER_CUBIC))
    border = cv2.BORDER_REPLICATE if kind > 0.8 else cv2.BORDER_CONSTANT
    frame = np.concatenate([corner, corner + sides])
    placement = _placement(frame, photo.size, _tilt(rng)) @ _turn(rng)
    view = _warp(photo, pixels, placement, size, border, backdrop)
    if rng.random() < 0.1:
        view["view"] = damage.blur(view["view"], rng.uniform(0.5, 3) / zoom_out, rng)
    teeth = np.array([_shows_teeth(photo, view, whole=True), UNKNOWN], np.float32)
    masks, trust = view["masks"].max(0, keepdims=True), view["trust"][:1]
    return {"view": view["view"], "masks": masks, "trust": trust, "checks": teeth}


def _pixels_or_decoy(
    photo: TrainingPhoto, share: float, rng: Generator
) -> tuple[TrainingPhoto, Pixels]:
    if rng.random() < (0.35 if photo.example.teeth is False else share):
        return decoy(photo, photo.pixels(), rng)
    return photo, photo.pixels()


def _labels(
    photo: TrainingPhoto, dataset: Dataset, view: Sample, *, whole: bool, blurred: float
) -> Sample:
    example = photo.example
    legible = blurred < 0.6 and example.teeth is not False
    conditions = np.full(len(dataset.conditions), UNKNOWN, np.float32)
    for index, name in enumerate(dataset.conditions):
        present = example.conditions.get(name)
        # Part of a photo may have lost the lesion. Only its mask can tell.
        cells = view["masks"][1 + index].sum()
        if present and not whole and cells <= 2:
            present = False if cells == 0 and photo.masks[1 + index].any() else None
        if legible and present is not None:
            conditions[index] = present
    label = dataset.classes.index(example.label) if example.label and legible and whole else UNKNOWN
    if not legible:
        view["trust"][1:] = 0
    checks = np.array([_shows_teeth(photo, view, whole=whole), blurred], np.float32)
    return {"conditions": conditions, "label": label, "checks": checks, "legible": legible}


def _shows_teeth(photo: TrainingPhoto, view: Sample, *, whole: bool) -> int:
    teeth = photo.example.teeth
    if teeth is None or (teeth and not whole and view["masks"][0].mean() < 0.05):
        return UNKNOWN
    return teeth


def _tilt(rng: Generator) -> float:
    return float(rng.choice([0, rng.normal(0, 0.15), rng.uniform(-0.8, 0.8)], p=[0.4, 0.45, 0.15]))


def _turn(rng: Generator) -> Matrix:
    """A mirror image and a quarter turn, at random."""
    turn = np.diag([*rng.choice([-1.0, 1.0], 2), 1])
    return turn[[1, 0, 2]] if rng.random() < 0.5 else turn


def _backdrop(size: int, rng: Generator) -> Pixels:
    colours = [(0,) * 3, (255,) * 3, (128,) * 3, rng.integers(0, 256, 3), (205, 155, 130)]
    return np.tile(np.array(colours[rng.integers(len(colours))], np.uint8), (size, size, 1))


def _placement(frame: NDArray[Any], size: tuple[int, int], tilt: float = 0) -> Matrix:
    """From a view's coordinates to the photo's, both running from -0.5 to 0.5."""
    (width, height), (x, y) = frame[2:] - frame[:2], (frame[:2] + frame[2:]) / 2
    cos, sin = np.cos(tilt), np.sin(tilt)
    sides = np.diag([np.hypot(width * cos, height * sin), np.hypot(width * sin, height * cos), 1])
    rotation = np.array([[cos, -sin, x - size[0] / 2], [sin, cos, y - size[1] / 2], [0, 0, 1]])
    return np.asarray(np.diag([1 / size[0], 1 / size[1], 1]) @ rotation @ sides)


def _warp(
    photo: TrainingPhoto,
    pixels: Pixels,
    placement: Matrix,
    size: int,
    border: int,
    backdrop: Pixels | None = None,
) -> Sample:
    def cells(layers: Pixels, mode: int) -> NDArray[np.float32]:
        side = size // MAP_STRIDE
        fine = (_take(layer, placement, 2 * side, mode) for layer in layers)
        coarse = [cv2.resize(layer, (side, side), interpolation=cv2.INTER_AREA) for layer in fine]
        return np.stack(coarse) / np.float32(FULL)

    # Teeth that a border mirrors are still teeth; those that it smears are not.
    masks = cells(photo.masks, border if border == cv2.BORDER_REFLECT else cv2.BORDER_CONSTANT)
    masks[1:] = np.minimum(1, 2 * masks[1:])  # A lesion may be smaller than a cell.
    return {
        "view": _take(pixels, placement, size, border, backdrop),
        "masks": masks,
        "trust": cells(photo.trust, cv2.BORDER_REFLECT),
    }


def _take(
    image: Pixels, placement: Matrix, side: int, border: int, backdrop: Pixels | None = None
) -> Pixels:
    matrix = _to_pixels(*image.shape[1::-1]) @ placement @ np.linalg.inv(_to_pixels(side, side))
    canvas = None
    if backdrop is not None and border == cv2.BORDER_CONSTANT:
        canvas, border = backdrop.copy(), cv2.BORDER_TRANSPARENT
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpAffine(image, matrix[:2], (side, side), canvas, flags, border))


def _to_pixels(width: int, height: int) -> Matrix:
    return np.array([[width, 0, (width - 1) / 2], [0, height, (height - 1) / 2], [0, 0, 1]])
