"""Dropping channels, and making up for them."""

import torch
from timm.models._efficientnet_blocks import InvertedResidual, SqueezeExcite
from torch import nn

from dentalscreen.training.default.slimming import load_slimmed, slim, untouched_weights


def network():
    return nn.Sequential(
        InvertedResidual(8, 8, exp_ratio=2),
        InvertedResidual(8, 12, exp_ratio=16, se_layer=SqueezeExcite),
    ).eval()


@torch.no_grad()
def test_channels_that_repeat_others_go_without_changing_the_output():
    torch.manual_seed(0)
    twinned, views = network(), torch.randn(5, 8, 8, 16, 16)
    for name, weight in twinned[1].named_parameters():
        if name.startswith(("conv_pw.", "conv_dw.", "se.conv_expand.")):
            weight[1::2] = weight[::2]
    before = twinned(views[0])
    slim(twinned, views[1:])

    assert [len(block.conv_dw.weight) for block in twinned] == [16, 64]
    assert (twinned(views[0]) - before).abs().max() < 0.02 * before.std()


def test_a_full_network_takes_the_shape_of_slimmed_weights():
    slimmed, fresh, views = network(), network(), torch.randn(2, 4, 8, 16, 16)
    slim(slimmed, views)
    load_slimmed(fresh, slimmed.state_dict())

    assert torch.equal(fresh(views[0]), slimmed(views[0]))


def test_only_weights_before_the_first_wide_block_are_untouched():
    assert {name[0] for name in untouched_weights(network())} == {"0"}
