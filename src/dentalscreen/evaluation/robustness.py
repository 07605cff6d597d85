"""Change a photo as cameras and people do, and see what happens to its label."""

import io
import zlib
from collections.abc import Callable, Sequence

import numpy as np
from PIL import Image, ImageEnhance, ImageFilter, ImageOps
from pydantic import BaseModel

from dentalscreen.evaluation.intervals import SEED, Estimate
from dentalscreen.evaluation.prediction import REFUSED, Prediction, balanced_share, share
from dentalscreen.screening.result import HEALTHY

Change = Callable[[Image.Image], Image.Image]

_LIGHT_SKIN, _DARK_SKIN = np.array([236, 192, 168]), np.array([92, 58, 42])


def _thumbnail(photo: Image.Image) -> Image.Image:
    small, saved = photo.copy(), io.BytesIO()
    small.thumbnail((275, 275))
    small.save(saved, "JPEG", quality=75)
    return Image.open(saved)


def _from_afar(photo: Image.Image) -> Image.Image:
    """Put the photo somewhere on mottled skin of twice its width and height."""
    random = np.random.default_rng([SEED, zlib.crc32(photo.tobytes())])
    tone = _DARK_SKIN + random.random() * (_LIGHT_SKIN - _DARK_SKIN)
    shades = random.uniform(0.7, 1.1, (4, 4, 1)).repeat(12, axis=0).repeat(12, axis=1)
    skin = (tone * shades + random.normal(0, 4, (48, 48, 3))).clip(0, 255).astype(np.uint8)
    frame = Image.fromarray(skin).filter(ImageFilter.GaussianBlur(2))
    frame = frame.resize((2 * photo.width, 2 * photo.height), Image.Resampling.BILINEAR)
    frame.paste(photo, (int(random.integers(photo.width)), int(random.integers(photo.height))))
    return frame


HARMLESS: dict[str, Change] = {
    "mirrored": ImageOps.mirror,
    "dimmed": lambda photo: ImageEnhance.Brightness(photo).enhance(0.7),
    "warmed": lambda photo: photo.convert("RGB", (1.1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0.85, 0)),
    "thumbnail": _thumbnail,
    "turned": lambda photo: photo.transpose(Image.Transpose.ROTATE_90),
    "tilted": lambda photo: photo.rotate(5, Image.Resampling.BICUBIC),
    "quarter_frame": _from_afar,
}
RUINOUS: dict[str, Change] = {
    "blurred": lambda photo: photo.filter(ImageFilter.GaussianBlur(0.02 * max(photo.size))),
    "darkened": lambda photo: ImageEnhance.Brightness(photo).enhance(0.08),
}
CHANGES = HARMLESS | RUINOUS


class Robustness(BaseModel, frozen=True):
    same_label: dict[str, Estimate | None]
    """Of the photos accepted unchanged, classes counting equally. A refusal is another label."""
    called_healthy: dict[str, Estimate | None]
    refused: dict[str, Estimate | None]


def score_robustness(predictions: Sequence[Prediction]) -> Robustness | None:
    """`None` if no photo was changed."""
    photos = [p for p in predictions if p.outcome_when]
    if not photos:
        return None

    def same_label(change: str) -> Estimate | None:
        accepted = (p for p in photos if not p.refusal)
        return balanced_share(accepted, lambda p: p.outcome_when[change] == p.label)

    def ending_as(outcome: str, change: str) -> Estimate | None:
        return share(photos, lambda p: p.outcome_when[change] == outcome)

    return Robustness(
        same_label={change: same_label(change) for change in HARMLESS},
        called_healthy={change: ending_as(HEALTHY, change) for change in RUINOUS},
        refused={change: ending_as(REFUSED, change) for change in CHANGES},
    )
