"""The view that the networks get, whatever way the phone was held."""

import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn import functional

from dentalscreen.training.default.zoom import (
    find_pose,
    in_usual_light,
    pooled,
    posed,
    unposed,
    zoom,
)

POSES = st.lists(st.integers(0, 1), min_size=3, max_size=3).map(torch.tensor)


def noise(height, width):
    return torch.tensor(np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8))


def whole(photo):
    return zoom(photo, torch.tensor([0.0, 0, photo.shape[1], photo.shape[0]]), 32)


@given(st.integers(1, 64), st.integers(1, 64))
def test_a_frame_of_up_to_twice_the_view_is_stretched_bilinearly(width, height):
    photo = noise(120, 150)
    view = zoom(photo, torch.tensor([20.0, 10, 20 + width, 10 + height]), 32)

    inside = photo[10 : 10 + height, 20 : 20 + width].permute(2, 0, 1)[None].float()
    assert torch.allclose(view, functional.interpolate(inside, 32, mode="bilinear"), atol=0.01)


@given(st.integers(65, 256))
def test_a_larger_frame_keeps_everything_in_its_place(width):
    ramp = torch.arange(width, dtype=torch.uint8).view(1, -1, 1).expand(8, -1, 3)

    places = (torch.arange(32) + 0.5) * width / 32 - 0.5
    assert torch.allclose(whole(ramp)[0, 0, 0], places, atol=0.01)


@given(st.integers(8, 300), st.integers(8, 300), st.integers(0, 3), st.booleans())
def test_mirror_images_and_quarter_turns_give_one_view(height, width, turns, mirrored):
    photo = noise(height, width)
    other = torch.rot90(photo.flip(1) if mirrored else photo, turns)

    first, second = (posed(view, find_pose(view)) for view in map(whole, (photo, other)))
    assert torch.allclose(first, second, atol=0.01)


@given(POSES)
def test_a_pose_can_be_undone(pose):
    view = whole(noise(40, 40))
    assert torch.equal(unposed(posed(view, pose), pose), view)


@given(st.sampled_from([1, 2, 4, 8]))
def test_pooling_averages_each_square(factor):
    view = whole(noise(40, 40))[0]
    assert torch.allclose(pooled(view, factor), functional.avg_pool2d(view, factor), atol=0.01)


def test_dim_warm_light_is_undone_but_a_black_one_stays_dark():
    view = whole(noise(64, 64))
    lamp = torch.tensor([0.75, 0.7, 0.6]).view(1, 3, 1, 1)
    view = view * torch.tensor([1, 0.8, 0.7]).view(1, 3, 1, 1)
    assert torch.allclose(in_usual_light(view * lamp), in_usual_light(view), atol=2)
    assert in_usual_light(view * 0.05).max() < 40
