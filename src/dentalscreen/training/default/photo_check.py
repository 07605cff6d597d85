"""Whether a photo can be judged at all. A refusal is always safer than a false all-clear."""

import torch
from torch import Tensor

from dentalscreen.training.default.network import MAP_STRIDE
from dentalscreen.training.default.zoom import pooled

RETAKE_ADVICE = {
    "small": "The photo is too small to judge. Send the original, not a thumbnail.",
    "dark": "The photo is too dark. Face a window or turn on the flash, and take it again.",
    "no_colour": "This has no colour: it may be an X-ray or a black-and-white picture. "
    "Take an ordinary colour photo of the teeth.",
    "blurred": "The photo is too blurred. Hold still, tap the teeth to focus, and take it again.",
    "no_teeth": "No teeth were found. Pull the lips back, fill the frame with the teeth, "
    "and take it again.",
    "far": "The teeth are too small in the photo. Move closer and take it again.",
    "bright": "The teeth are washed out by glare. Move the light back and take it again.",
}

SMALLEST_PHOTO = 128
SMALLEST_VIEW = 72
LEAST_TEETH = 0.02
DARKEST = 62
LEAST_COLOUR = 0.015
BURNT_OUT, MOST_BURNT_OUT = 248, 0.75


def measure_light(view: Tensor, teeth: Tensor) -> Tensor:
    """Brightness of the teeth, colourfulness of the view, and the share of teeth burnt out."""
    cells = pooled(view[0], MAP_STRIDE)
    brightest, dimmest = cells.amax(0), cells.amin(0)
    weights = (teeth + 1e-3) / (teeth + 1e-3).sum()
    return torch.stack(
        [
            (brightest * weights).sum(),
            (brightest - dimmest).mean() / (brightest.mean() + 1),
            ((dimmest > BURNT_OUT).float() * weights).sum(),
        ]
    )


def retake_cause(
    *, size: Tensor, frame: Tensor, light: Tensor, teeth: Tensor, no_teeth: Tensor, blurred: Tensor
) -> Tensor:
    """0 for a usable photo, or else the number of the first cause in `RETAKE_ADVICE` that holds."""
    brightness, colour, burnt_out = light[0], light[1], light[2]
    no_colour = (colour < LEAST_COLOUR) & (brightness > DARKEST / 2)
    causes = {
        "small": size.amax(0) < SMALLEST_PHOTO,
        "dark": (brightness < DARKEST) & ~no_colour,
        "no_colour": no_colour,
        "blurred": blurred,
        "no_teeth": no_teeth | (teeth.mean() < LEAST_TEETH),
        "far": (frame[2:] - frame[:2]).amax(0) < SMALLEST_VIEW,
        "bright": burnt_out > MOST_BURNT_OUT,
    }
    holds = torch.stack([causes[name].float() for name in RETAKE_ADVICE])
    return torch.cat([holds.new_full([1], 0.5), holds]).argmax(0)
