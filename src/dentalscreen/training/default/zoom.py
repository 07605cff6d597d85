"""A square view of a photo that is the same however the phone was held and the room was lit."""

import torch
from torch import Tensor

USUAL_LIGHT = 188.0, 150.0, 136.0
# The least and most that the whole view, and then its red or blue alone, is multiplied by.
EXPOSURES, CASTS = (0.75, 2.5), (0.75, 1.33)


def zoom(photo: Tensor, frame: Tensor, side: int) -> Tensor:
    """The `frame` of uint8 [height, width, 3], stretched to float [1, 3, side, side].

    Picking whole rows of bytes is several times quicker in ONNX Runtime than its own resizing.
    """
    (columns, rows), (column_shares, row_shares) = _pairs(frame, side)
    strips = photo.flatten(1)[rows.t().flatten()].t()
    picked = strips[3 * columns + torch.arange(3, device=photo.device).view(3, 1, 1)]
    narrowed = (column_shares[:, None] @ picked.float()).view(3 * side, 2, side)
    blended: Tensor = (narrowed * row_shares.t()).sum(1)
    return blended.view(1, 3, side, side).transpose(2, 3)


def _pairs(frame: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """The two old columns, and rows, that each new one blends, and their shares: [2, count, 2].

    They lie further apart the more the photo shrinks.
    """
    start, end = frame.view(2, 2, 1, 1).unbind()
    step = (end - start) / count
    centres = (torch.arange(count // 2, device=frame.device)[:, None] + 0.5) * step
    pairs = (centres + centres.new_tensor([-1, 1]) * (step / 4).clamp(min=0.5)).floor()
    nearness = (pairs + 0.5 - centres).abs().flip(2)
    shares = nearness / nearness.sum(2, keepdim=True)
    # Counting from both ends picks the same rows of a mirror image.
    inward = torch.minimum(pairs.clamp(min=0), end - start - 1)
    places = torch.cat([start + inward, end - 1 - inward.flip(1)], 1).long()
    return places, torch.cat([shares, shares.flip(1)], 1)


def pooled(planes: Tensor, factor: int) -> Tensor:
    """Square planes [channels, n, n], shrunk. ONNX Runtime pools few channels slowly."""
    side = int(planes.shape[-1])
    rows = planes.reshape(-1, factor, side).mean(1)
    return rows.view(-1, factor).mean(1).view(-1, side // factor, side // factor)


def in_usual_light(view: Tensor) -> Tensor:
    """The view at the exposure and white balance of most photos of teeth."""
    # The fourth power lets the lit teeth and gums count for more than the dark of the mouth.
    light = view.square().square().mean((2, 3), keepdim=True).pow(0.25) + 1
    gains = view.new_tensor(USUAL_LIGHT).view(1, 3, 1, 1) / light
    green = gains[:, 1:2]
    return (view * (green.clamp(*EXPOSURES) * (gains / green).clamp(*CASTS))).clamp(max=255)


def find_pose(view: Tensor) -> Tensor:
    """Whether to flip the rows, to flip the columns, and then to swap the two.

    All eight mirror images and quarter turns of a view come to one pose: the light lies low and
    to the right, and most edges stand upright, as those between teeth do.
    """
    green = pooled(view[:, 1], 4)[0]
    ramp = torch.linspace(-1, 1, int(green.shape[-1]), device=view.device)
    low, right = (green.mean(1) * ramp).sum(), (green.mean(0) * ramp).sum()
    level_edges = (green[1:] - green[:-1]).abs().sum()
    upright_edges = (green[:, 1:] - green[:, :-1]).abs().sum()
    return torch.stack([low < 0, right < 0, level_edges > upright_edges]).long()


def posed(planes: Tensor, pose: Tensor) -> Tensor:
    """Bring square planes [1, channels, n, n] to a pose."""
    places = torch.arange(int(planes.shape[-1]), device=planes.device)
    orders = torch.stack([places, places.flip(0)])
    swapped = (
        planes.index_select(2, orders[pose[0]]).transpose(2, 3).index_select(2, orders[pose[1]])
    )
    return torch.cat([swapped.transpose(2, 3), swapped]).index_select(0, pose[2:])


def unposed(planes: Tensor, pose: Tensor) -> Tensor:
    """The inverse of `posed`."""
    return posed(
        planes, torch.cat([torch.where(pose[2] > 0, pose[:2].flip(0), pose[:2]), pose[2:]])
    )
