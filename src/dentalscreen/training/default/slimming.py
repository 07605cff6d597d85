"""Make a trained network quicker, by dropping channels that the others can stand in for."""

from collections.abc import Iterable, Mapping
from itertools import takewhile
from typing import Any

import torch
from torch import Tensor, nn

Block = Any
"""One of timm's inverted residuals, which widens, filters each channel and narrows again."""

KEPT_SHARE = 0.5
NARROWEST = 100
"""Blocks with fewer channels come early, and have little to spare."""
CHANNEL_STEP = 8
"""ONNX Runtime works on this many channels at once."""


@torch.no_grad()
def slim(network: nn.Module, batches: Iterable[Tensor]) -> None:
    """Narrow each wide block, so that its output on these views changes as little as it can."""
    blocks = [block for block in _blocks(network).values() if _is_wide(block)]
    filtered, narrowed = ([_Moments() for _ in blocks] for _ in range(2))
    hooks = [b.se.register_forward_pre_hook(m) for b, m in zip(blocks, filtered, strict=True)]
    hooks += [
        b.conv_pwl.register_forward_pre_hook(m) for b, m in zip(blocks, narrowed, strict=True)
    ]
    network.eval()
    for views in batches:
        network(views)
    for hook in hooks:
        hook.remove()

    for block, before_gate, after_gate in zip(blocks, filtered, narrowed, strict=True):
        kept = _most_needed(block, after_gate)
        block.bn3.running_mean -= _refit(block.conv_pwl, kept, after_gate)
        if gate := getattr(block.se, "conv_reduce", None):
            gate.bias += _refit(gate, kept, before_gate)
        _keep(block, kept)


def load_slimmed(network: nn.Module, weights: Mapping[str, Tensor], *, strict: bool = True) -> None:
    """Load weights whose blocks may be narrower than the network's."""
    for name, block in _blocks(network).items():
        _keep(block, torch.arange(len(weights[f"{name}.conv_dw.weight"])))
    network.load_state_dict(weights, strict=strict)


def untouched_weights(network: nn.Module) -> list[str]:
    """The names of those that come before the first block that `slim` would narrow."""
    wide = tuple(f"{name}." for name, block in _blocks(network).items() if _is_wide(block))
    names = [name for name, _ in network.named_parameters()]
    return list(takewhile(lambda name: not name.startswith(wide), names)) if wide else []


class _Moments:
    """A hook that gathers the mean and covariance of the channels that a layer is given."""

    def __init__(self) -> None:
        self.count, self.total, self.products = 0, torch.zeros(()), torch.zeros(())

    def __call__(self, _: nn.Module, given: tuple[Tensor]) -> None:
        cells = given[0].permute(0, 2, 3, 1).flatten(0, 2)
        self.count += len(cells)
        self.total = self.total + cells.sum(0).double()
        self.products = self.products + (cells.T @ cells).double()

    @property
    def mean(self) -> Tensor:
        return self.total / self.count

    @property
    def covariance(self) -> Tensor:
        """With a little added on the diagonal, because some channels never vary."""
        exact = self.products / self.count - self.mean.outer(self.mean)
        return exact + torch.diag(1e-3 * exact.diag() + 1e-6 * exact.diag().mean() + 1e-12)


def _most_needed(block: Block, moments: _Moments) -> Tensor:
    """Drop one channel at a time: that whose part in the output the rest can best make up."""
    scale = block.bn3.weight / (block.bn3.running_var + block.bn3.eps).sqrt()
    weights = (block.conv_pwl.weight.flatten(1) * scale[:, None]).double()
    precision = moments.covariance.inverse()
    kept = torch.ones(len(precision), dtype=torch.bool)
    for _ in range(len(kept) - round(len(kept) * KEPT_SHARE / CHANNEL_STEP) * CHANNEL_STEP):
        drop = torch.where(kept, weights.square().sum(0) / precision.diag(), torch.inf).argmin()
        stand_ins = precision[drop] / precision[drop, drop]
        weights -= weights[:, drop].outer(stand_ins)
        precision -= precision[:, drop].outer(stand_ins)
        kept[drop] = False
    return kept.nonzero()[:, 0]


def _refit(layer: nn.Conv2d, kept: Tensor, moments: _Moments) -> Tensor:
    """Fit a 1×1 layer to its kept inputs by least squares. Returns what its mean output loses."""
    old, covariance = layer.weight.flatten(1).double(), moments.covariance[kept]
    new = torch.linalg.solve(covariance[:, kept], covariance @ old.T).T
    layer.weight[:, kept, 0, 0] = new.float()
    lost: Tensor = old @ moments.mean - new @ moments.mean[kept]
    return lost.float()


def _keep(block: Block, kept: Tensor) -> None:
    by_output = ("conv_pw.", "bn1.", "conv_dw.", "bn2.", "se.conv_expand.")
    for name, tensor in block.state_dict(keep_vars=True).items():
        if name.startswith(by_output) and tensor.ndim:
            tensor.data = tensor.data[kept]
        elif name in ("conv_pwl.weight", "se.conv_reduce.weight"):
            tensor.data = tensor.data[:, kept]
    block.conv_dw.groups = len(kept)


def _blocks(network: nn.Module) -> dict[str, Block]:
    modules = network.named_modules()
    return {n: m for n, m in modules if hasattr(m, "conv_dw") and hasattr(m, "conv_pwl")}


def _is_wide(block: Block) -> bool:
    return bool(block.conv_dw.groups >= NARROWEST)
