"""Photos that look like a mouth, or like enamel, but show no teeth. Real ones are scarce."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from dentalscreen.training.default.library import FULL, MASK_SIDE, Pixels, TrainingPhoto

IVORY = np.array([225, 200, 165])


def decoy(photo: TrainingPhoto, pixels: Pixels, rng: Generator) -> tuple[TrainingPhoto, Pixels]:
    """What can be made of the photo without its teeth; the photo itself if nothing can."""
    if not photo.teeth_are_mapped:
        return photo, pixels
    teeth = photo.masks.max(0) > FULL * 0.2
    made = _closed_mouth(pixels, teeth, rng) if rng.random() < 0.5 else None
    if made is None:
        made = _patch(pixels, teeth, rng)
    if made is None:
        return photo, pixels
    if photo.example.teeth is False and rng.random() < 0.5:
        made = _like_enamel(made, rng)
    size = (made.shape[1], made.shape[0])
    return replace(
        photo,
        example=replace(photo.example, teeth=False),
        size=size,
        masks=np.zeros_like(photo.masks),
        trust=np.full_like(photo.trust, FULL),
        frame=np.array([0, 0, *size], np.float32),
    ), made


def _closed_mouth(pixels: Pixels, teeth: np.ndarray, rng: Generator) -> Pixels | None:
    """Cut out the band that holds the teeth. What is left looks like closed lips or bare gums."""
    rows = np.flatnonzero(teeth.any(1)) / MASK_SIDE
    if not len(rows) or rows[-1] - rows[0] > 0.6:
        return None
    height = len(pixels)
    top, bottom = int(max(0, rows[0] - 0.015) * height), int((rows[-1] + 0.025) * height)
    rest = np.concatenate([pixels[:top], pixels[bottom:]])
    parting = np.exp(-(((np.arange(len(rest)) - top) / (0.008 * height)) ** 2))
    return np.asarray(rest * (1 - rng.uniform(0.2, 0.8) * parting)[:, None, None], np.uint8)


def _patch(pixels: Pixels, teeth: np.ndarray, rng: Generator) -> Pixels | None:
    """A piece of tongue, gum, skin or anything else, clear of the teeth."""
    for _ in range(12):
        sides = rng.integers(MASK_SIDE // 5, MASK_SIDE * 3 // 5, 2)
        corner = rng.integers(0, MASK_SIDE - sides)
        (top, left), (bottom, right) = corner, corner + sides
        if not teeth[top:bottom, left:right].any():
            top, left, bottom, right = (
                np.concatenate([corner, corner + sides]) * (pixels.shape[:2] * 2) // MASK_SIDE
            )
            return np.ascontiguousarray(pixels[top : bottom + 1, left : right + 1])
    return None


def _like_enamel(pixels: Pixels, rng: Generator) -> Pixels:
    """Colour alone must not pass for teeth."""
    shade = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32)[..., None]
    colour = IVORY * rng.uniform(0.7, 1.05) * rng.uniform(0.9, 1.1) ** np.array([0, 0.5, 2])
    tinted = colour + (shade - shade.mean()) * rng.uniform(0, 0.8)
    return np.asarray(tinted.clip(0, 255), np.uint8)
