"""Boxes around the hot spots of a map, in operations that can live in the ONNX graph."""

import torch
from torch import Tensor
from torch.nn import functional

MOST_REGIONS = 6
# A cell is in a region if it reaches these shares of the map's highest value and of the highest
# value nearby. The second keeps neighbouring lesions from merging into one box.
SHARE_OF_BEST, SHARE_OF_NEARBY = 0.5, 0.8
PEAK_SHARPNESS = 64
"""A patch's peak is the mean place of its cells, each weighted by its height to this power."""


def find_regions(maps: Tensor, present: Tensor) -> tuple[Tensor, Tensor]:
    """Boxes [C, R, 4] as fractions of the square maps [C, n, n], and scores [C, R], best first.

    A box covers a patch and is centred on its peak. Maps run from 0 to 1. Unused rows, and all
    rows of a condition that is not `present`, score 0.
    """
    side = int(maps.shape[-1])
    maps = (maps + functional.avg_pool2d(maps.unsqueeze(0), 3, 1, 1)[0]) / 2
    nearby = functional.max_pool2d(maps.unsqueeze(0), 7, 1, 3)[0]
    best = maps.amax((1, 2), keepdim=True)
    inside = ((maps >= SHARE_OF_BEST * best) & (maps >= SHARE_OF_NEARBY * nearby)).float()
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

    # The middle of a curved or two-headed patch may be sound enamel.
    weights = patches * (heights / flooded.clamp(min=1e-7)).pow(PEAK_SHARPNESS)[0].unsqueeze(1)
    left, right = _extent(patches.amax(2), weights.sum(2), side)
    top, bottom = _extent(patches.amax(3), weights.sum(3), side)
    return torch.stack([left, top, right, bottom], 2), scores * present.float().unsqueeze(1)


def _extent(covered: Tensor, weights: Tensor, side: int) -> tuple[Tensor, Tensor]:
    ends = torch.arange(1, side + 1, device=covered.device).float() / side
    middles = ends - 0.5 / side
    peak = (weights * middles).sum(2) / weights.sum(2).clamp(min=1e-6)
    reach = (covered * (middles - peak.unsqueeze(2)).abs()).amax(2) + 0.5 / side
    return (peak - reach).clamp(min=0), (peak + reach).clamp(max=1)
