"""Boxes around the hot spots of a map, in operations that can live in the ONNX graph."""

import torch
from torch import Tensor
from torch.nn import functional

MOST_REGIONS = 6
# A cell is in a region if it reaches these shares of the map's highest value and of the highest
# value nearby. The second keeps neighbouring lesions from merging into one box.
SHARE_OF_BEST, SHARE_OF_NEARBY = 0.5, 0.8


def find_regions(maps: Tensor, present: Tensor) -> tuple[Tensor, Tensor]:
    """Boxes [C, R, 4] as fractions of the square maps [C, n, n], and scores [C, R], best first.

    Maps run from 0 to 1. Unused rows, and all rows of a condition that is not `present`, score 0.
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

    left, right = _extent(patches.amax(2), side)
    top, bottom = _extent(patches.amax(3), side)
    return torch.stack([left, top, right, bottom], 2), scores * present.float().unsqueeze(1)


def _extent(covered: Tensor, side: int) -> tuple[Tensor, Tensor]:
    ends = torch.arange(1, side + 1, device=covered.device).float() / side
    return 1 - (covered * (1 + 1 / side - ends)).amax(2), (covered * ends).amax(2)
