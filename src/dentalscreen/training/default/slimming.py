"""Make a trained network quicker, by dropping channels that the others can stand in for."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from typing import Any

import torch
from torch import Tensor, nn

from dentalscreen.training.default.network import Network, Reading

CHANNEL_STEP = 8
"""ONNX Runtime works on this many channels at once."""
MAP_WEIGHT = 8
"""Most of a map is plainly empty or plainly full, so its errors are small on average."""

# In each kind of timm block: the 1×1 layer that alone reads the wide channels, the batch norm
# after it, and the layers that make those channels.
_KINDS = (
    ("conv_pwl", "bn3", ("conv_pw.", "bn1.", "conv_dw.", "bn2.", "se.conv_expand.")),
    ("pw_proj.conv", "pw_proj.bn", ("pw_exp.", "dw_mid.")),
    ("1.conv", "1.bn1", ("0.",)),
)


def slim(network: Network, batches: Iterable[Tensor], share: float) -> None:
    """Keep `share` of the blocks' arithmetic: the part that the readings of these views need."""
    blocks = list(_blocks(network.eval()))
    with ExitStack() as hooks:
        for block in blocks:
            block.watch(hooks)
        for views in batches:
            _random_mix(network(views.requires_grad_())).backward(inputs=[views])

    with torch.no_grad():
        orders, harms = zip(*(block.least_needed_first() for block in blocks), strict=True)
        steps = [
            (harm / block.step_cost, index)
            for index, block in enumerate(blocks)
            for harm in harms[index]
        ]
        to_save = (1 - share) * sum(block.cost for block in blocks)
        dropped = [0] * len(blocks)
        for _, index in sorted(steps):
            if to_save > 0:
                to_save -= blocks[index].step_cost
                dropped[index] += CHANNEL_STEP
        for block, order, count in zip(blocks, orders, dropped, strict=True):
            block.keep(order[count:].sort().values)


def load_slimmed(network: nn.Module, weights: Mapping[str, Tensor], *, strict: bool = True) -> None:
    """Load weights whose blocks may be narrower than the network's."""
    for block in _blocks(network):
        block.narrow(torch.arange(weights[f"{block.reader_name}.weight"].shape[1]))
    network.load_state_dict(weights, strict=strict)


def _random_mix(reading: Reading) -> Tensor:
    """Over many draws, its gradient shows how much a change inside moves the reading."""
    maps, summary = MAP_WEIGHT * reading.maps.sigmoid(), reading.summary
    parts = maps, reading.conditions, reading.classes, reading.checks, summary / summary.std()
    mixes = [(p * torch.randn_like(p)).sum() / p[0].numel() ** 0.5 for p in parts if p.numel()]
    return torch.stack(mixes).sum()


class _Moments:
    """The mean and covariance of channels, over every cell of every view."""

    def __init__(self) -> None:
        self.count, self.total, self.products = 0, torch.zeros(()), torch.zeros(())

    def add(self, planes: Tensor) -> None:
        cells = planes.detach().permute(0, 2, 3, 1).flatten(0, 2)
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


class _Block:
    """Layers that widen to channels which nothing outside them sees."""

    def __init__(
        self, name: str, module: nn.Module, reader: str, norm: str, makers: tuple[str, ...]
    ) -> None:
        layers: dict[str, Any] = dict(module.named_modules())
        self.reader_name = f"{name}.{reader}"
        self.reader, self.norm = layers[reader], layers[norm]
        self.squeeze, self.gate = layers.get("se"), layers.get("se.conv_reduce")
        self.makers = [layer for n, layer in layers.items() if f"{n}.".startswith(makers)]
        self.read, self.gated, self.gradients = _Moments(), _Moments(), _Moments()
        self.multiplications: dict[nn.Module, int] = {}

    @property
    def cost(self) -> int:
        return sum(self.multiplications.values())

    @property
    def step_cost(self) -> float:
        return float(self.cost * CHANNEL_STEP / self.reader.weight.shape[1])

    def watch(self, hooks: ExitStack) -> None:
        """Until `hooks` closes, measure what passes through, forward and back."""

        def count(layer: Any, _: Any, output: Tensor) -> None:
            self.multiplications[layer] = layer.weight.numel() * output[0, 0].numel()

        def read(_: Any, given: tuple[Tensor], output: Tensor) -> None:
            self.read.add(given[0])
            output.register_hook(self.gradients.add)

        hooks.enter_context(self.reader.register_forward_hook(read))
        for layer in (self.reader, *self.makers):
            if isinstance(layer, nn.Conv2d):
                hooks.enter_context(layer.register_forward_hook(count))
        if self.squeeze and self.gate:
            hook = self.squeeze.register_forward_pre_hook(lambda _, given: self.gated.add(given[0]))
            hooks.enter_context(hook)

    def least_needed_first(self) -> tuple[Tensor, list[float]]:
        """The channels in the order to drop them, and the harm of each step but the last.

        A channel's harm is the part of its influence on the reading that the rest cannot make up.
        """
        values, directions = torch.linalg.eigh(self.gradients.products)
        influence = (directions * values.clamp(min=0).sqrt()).T
        weights = influence @ self.reader.weight.flatten(1).double()
        precision = self.read.covariance.inverse()
        harms = torch.zeros(len(precision), dtype=torch.float64)
        order: list[int] = []
        for turn in range(len(harms)):
            harm = weights.square().sum(0) / precision.diag()
            harm[order] = torch.inf
            drop = int(harm.argmin())
            stand_ins = precision[drop] / precision[drop, drop]
            weights -= weights[:, drop].outer(stand_ins)
            precision -= precision[:, drop].outer(stand_ins)
            harms[turn] = harm[drop]
            order.append(drop)
        steps = harms.view(-1, CHANNEL_STEP).sum(1)[:-1]
        return torch.tensor(order), steps.cummax(0).values.tolist()

    def keep(self, kept: Tensor) -> None:
        """Narrow to these channels, which take over the work of the rest."""
        self.norm.running_mean -= _refit(self.reader, kept, self.read)
        if self.gate:
            self.gate.bias += _refit(self.gate, kept, self.gated)
        self.narrow(kept)

    def narrow(self, kept: Tensor) -> None:
        for layer in self.makers:
            for tensor in (*layer.parameters(recurse=False), *layer.buffers(recurse=False)):
                tensor.data = tensor.data[kept] if tensor.ndim else tensor.data
            if getattr(layer, "groups", 1) > 1:
                layer.groups = len(kept)
        for layer in filter(None, (self.reader, self.gate)):
            layer.weight.data = layer.weight.data[:, kept]


def _refit(layer: nn.Conv2d, kept: Tensor, moments: _Moments) -> Tensor:
    """Fit a 1×1 layer to its kept inputs by least squares. Returns what its mean output loses."""
    old, covariance = layer.weight.flatten(1).double(), moments.covariance[kept]
    new = torch.linalg.solve(covariance[:, kept], covariance @ old.T).T
    layer.weight[:, kept, 0, 0] = new.float()
    lost: Tensor = old @ moments.mean - new @ moments.mean[kept]
    return lost.float()


def _blocks(network: nn.Module) -> Iterator[_Block]:
    for name, module in network.named_modules():
        inside = dict(module.named_modules())
        for reader, norm, makers in _KINDS:
            if reader in inside and norm in inside:
                yield _Block(name, module, reader, norm, makers)
