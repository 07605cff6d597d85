"""Which part of a photo to look at closely, given a map of its teeth."""

import torch
from torch import Tensor
from torch.nn import functional

MARGIN = 0.08
MOST_STRETCH = 2.2
"""The view is stretched to a square, but its sides differ by no more than this factor."""
STRAY_SHARE = 0.002


def frame_teeth(teeth: Tensor, size: Tensor) -> Tensor:
    """Left, top, right, bottom in pixels, for a map [n, n] of a photo of `size` (width, height).

    With no teeth in the map, it is the whole photo.
    """
    fine = functional.interpolate(teeth[None, None], 96, mode="bilinear")[0, 0]
    mass = (fine - 0.25).clamp(min=0) + 1e-7
    profiles = torch.stack([mass.sum(0), mass.sum(1)])
    share = profiles.cumsum(1) / profiles.sum(1, keepdim=True)
    # Ramps, not steps: a faint change in the photo then moves the frame only faintly.
    start = (1 - share / (2 * STRAY_SHARE)).clamp(min=0).mean(1) * size
    end = size - (1 - (1 - share) / (2 * STRAY_SHARE)).clamp(min=0).mean(1) * size + size / 96

    sides = end - start
    sides = sides + 2 * MARGIN * sides.mean()
    sides = torch.minimum(torch.maximum(sides, sides.amax(0) / MOST_STRETCH), size)
    corner = torch.minimum(((start + end - sides) / 2).clamp(min=0), size - sides)
    return torch.cat([corner.floor(), torch.minimum((corner + sides).ceil(), size)])
