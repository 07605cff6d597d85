"""The paper's class-adaptive augmentation, on a whole batch at once."""

import torch
from torch import Tensor


def augment(planes: Tensor, strong: Tensor, random: torch.Generator) -> Tensor:
    """Mirror half of the photos [n, 3, h, w] of 0–255 and change their light.

    Where `strong` [n], brightness moves by 15–40% either way and contrast by ×0.7–1.4.
    Elsewhere brightness moves by up to 15%.
    """
    draws = torch.rand(4, len(planes), 1, 1, 1, generator=random, device=planes.device)
    mirror, direction, amount, contrast = draws
    strong = strong.view(-1, 1, 1, 1)
    amount = torch.where(strong, 0.15 + 0.25 * amount, 0.15 * amount)
    brightness = 1 + torch.where(direction < 0.5, -amount, amount)
    contrast = torch.where(strong, 0.7 + 0.7 * contrast, 1.0)

    planes = (torch.where(mirror < 0.5, planes.flip(3), planes) * brightness).clamp(max=255)
    mean = planes.mean((2, 3), keepdim=True)
    return ((planes - mean) * contrast + mean).clamp(0, 255)
