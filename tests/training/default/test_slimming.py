"""Dropping channels, and making up for them."""

import pytest
import torch
from torch import nn
from torch.utils.flop_counter import FlopCounterMode

from dentalscreen.training.default.network import Network
from dentalscreen.training.default.settings import Backbone
from dentalscreen.training.default.slimming import load_slimmed, slim

KINDS = ["mobilenetv3_small_100", "mobilenetv4_conv_small"]
VIEWS = 255 * torch.rand(6, 8, 3, 64, 64, generator=torch.Generator().manual_seed(0))


@torch.no_grad()
def network(name, twins=False):
    """Untrained, with batch norms that fit the views. Twins are wide channels in equal pairs."""
    torch.manual_seed(0)
    made = Network(Backbone(name=name, size=64, width=8), conditions=2, classes=3)
    for layer in made.modules():
        if isinstance(layer, nn.BatchNorm2d):
            layer.momentum = 1
        if twins and hasattr(layer, "conv_pwl"):
            for part, weight in layer.named_parameters():
                if part.startswith(("conv_pw.", "conv_dw.", "se.conv_expand.")):
                    weight[1::2] = weight[::2]
    made(VIEWS.flatten(0, 1))
    return made.eval()


def arithmetic(network):
    with FlopCounterMode(display=False) as counter:
        network(VIEWS[0])
    return counter.get_total_flops()


@pytest.mark.parametrize("twins", [True, False])
def test_only_channels_that_repeat_others_go_without_changing_the_maps(twins):
    slimmed = network(KINDS[0], twins=twins)
    before = slimmed(VIEWS[1]).maps
    slim(slimmed, VIEWS[1:].clone(), 0.6)

    assert ((slimmed(VIEWS[1]).maps - before).std() < 0.05 * before.std()) == twins


@pytest.mark.parametrize("name", KINDS)
def test_the_arithmetic_saved_is_in_step_with_the_share(name):
    full, saved = arithmetic(network(name)), []
    for share in (0.8, 0.6):
        slimmed = network(name)
        slim(slimmed, VIEWS[1:].clone(), share)
        saved.append(1 - arithmetic(slimmed) / full)

    assert 0.2 < saved[1] < 0.4
    assert saved[1] == pytest.approx(2 * saved[0], rel=0.2)


@pytest.mark.parametrize("name", KINDS)
def test_a_full_network_takes_the_shape_of_slimmed_weights(name):
    slimmed, fresh = network(name), network(name)
    slim(slimmed, VIEWS[1:].clone(), 0.5)
    load_slimmed(fresh, slimmed.state_dict())

    assert torch.equal(fresh(VIEWS[0]).maps, slimmed(VIEWS[0]).maps)
