"""Augmentation must never teach a wrong label."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from dentalscreen.datasets import TOOTH, Dataset, Example, Outline
from dentalscreen.screening import CONDITIONS, HEALTHY
from dentalscreen.training.default.library import load_photos
from dentalscreen.training.default.network import BLURRED, SHOWS_TEETH
from dentalscreen.training.default.views import UNKNOWN, close_view


def square(category, left, top, right, bottom):
    corners = (left, top, right, top, right, bottom, left, bottom)
    return Outline(category, (left, top, right, bottom), (corners,))


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    """Pure green teeth with a pure blue lesion, on red."""
    image = Image.new("RGB", (400, 300), (255, 0, 0))
    image.paste((0, 255, 0), (80, 90, 360, 210))
    image.paste((0, 0, 255), (80, 90, 140, 150))
    image.save(path := tmp_path_factory.mktemp("views") / "photo.png")
    outlines = (square(TOOTH, 0.2, 0.3, 0.9, 0.7), square("caries", 0.2, 0.3, 0.35, 0.5))
    known = {"caries": True, "calculus": False}
    example = Example("photo.png", path, "caries", known, True, split="train", outlines=outlines)
    return Dataset("one", (*CONDITIONS, HEALTHY), CONDITIONS, (example,))


def views(dataset):
    (photo,), random = load_photos(dataset, "train"), np.random.default_rng(0)
    return [close_view(photo, dataset, 128, random) for _ in range(300)]


def blue(view):
    return (view["clean"][..., 2] > 200) & (view["clean"][..., :2].max(2) < 20)


def test_masks_follow_the_photo(dataset):
    for view in views(dataset):
        cells = blue(view).reshape(16, 8, 16, 8).mean((1, 3))
        assert (cells[view["masks"][1] == 1] > 0.1).all()


def test_caries_is_taught_only_where_the_lesion_is_in_view(dataset):
    taught = [(view["conditions"][0], blue(view).any()) for view in views(dataset)]
    assert {flag for flag, _ in taught} == {1, 0, UNKNOWN}
    assert all(in_view for flag, in_view in taught if flag == 1)


def test_unknown_stays_unknown(dataset):
    for view in views(dataset):
        assert view["conditions"][2] == UNKNOWN
        assert view["checks"][SHOWS_TEETH] == 0 or not view["trust"][3].any()


def test_a_part_of_an_unmarked_photo_is_never_called_clear(dataset):
    unmarked = replace(dataset, examples=(replace(dataset.examples[0], outlines=()),))
    assert {view["conditions"][0] for view in views(unmarked)} == {1, UNKNOWN}


def test_a_view_that_cannot_be_judged_teaches_no_finding(dataset):
    useless = [
        v for v in views(dataset) if v["checks"][BLURRED] == 1 or not v["checks"][SHOWS_TEETH]
    ]
    assert len(useless) > 10
    for view in useless:
        assert view["label"] == UNKNOWN and (view["conditions"] == UNKNOWN).all()
