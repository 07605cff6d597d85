"""Boxes around the hot spots of a map, in operations that can live in the ONNX graph."""

import torch
from torch import Tensor
from torch.nn import functional

MOST_REGIONS = 6
EDGE_OF_PEAK = 0.5
"""A region reaches as far as the map stays above this share of its highest value."""


def find_regions(maps: Tensor, present: Tensor) -> tuple[Tensor, Tensor]:
    """Boxes [C, R, 4] as fractions of the square maps [C, n, n], and scores [C, R], best first.

    Maps run from 0 to 1. Unused rows, and all rows of a condition that is not `present`, score 0.
    """
    side = int(maps.shape[-1])
    inside = (maps >= EDGE_OF_PEAK * maps.amax((1, 2), keepdim=True)).float()
    # A slight slope makes every value different, so that a flat top has one peak.
    slope = torch.linspace(1, 0.999, side * side, device=maps.device).view(side, side)
    heights = (maps.clamp(min=1e-6) * slope * inside).unsqueeze(0)

    # Each peak's height floods the patch that it stands in, and so names that patch.
    flooded = heights
    for _ in range(side):
        flooded = functional.max_pool2d(flooded, 3, 1, 1) * inside
    peaks = heights * (heights >= flooded).float()
    scores = peaks[0].flatten(1).topk(MOST_REGIONS).values
    patches = (flooded[0].unsqueeze(1) == scores[:, :, None, None]).float()

    left, right = _extent(patches.amax(2), side)
    top, bottom = _extent(patches.amax(3), side)
    return torch.stack([left, top, right, bottom], 2), scores * present.float().unsqueeze(1)


def _extent(covered: Tensor, side: int) -> tuple[Tensor, Tensor]:
    ends = torch.arange(1, side + 1, device=covered.device).float() / side
    return 1 - (covered * (1 + 1 / side - ends)).amax(2), (covered * ends).amax(2)
