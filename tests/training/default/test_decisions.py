"""From what the networks saw to what a health worker is told."""

from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from dentalscreen.datasets import Dataset, Example
from dentalscreen.screening import CONDITIONS, HEALTHY
from dentalscreen.training.default.calibration import calibrate
from dentalscreen.training.default.framing import MOST_STRETCH, frame_teeth
from dentalscreen.training.default.graph import Evidence, ScreeningGraph
from dentalscreen.training.default.photo_check import RETAKE_ADVICE
from dentalscreen.training.default.settings import Backbone
from dentalscreen.training.default.strangeness import Strangeness
from dentalscreen.training.regions import find_regions

CLASSES = (*CONDITIONS, HEALTHY)
SMALL = Backbone(name="test_resnet", size=64, width=8)
LOGITS = st.floats(-20, 20, width=32)


def new_graph():
    return ScreeningGraph(SMALL, SMALL, CLASSES, pretrained=False)


@pytest.fixture(scope="module")
def graph():
    return new_graph()


def evidence(graph, **changes):
    usable = {
        "size": [640, 480],
        "frame": [100, 100, 500, 400],
        "maps": np.full((4, 8, 8), 0.5),
        "conditions": [-5] * 3,
        "classes": [0] * 4,
        "shows_teeth": [4, 4],
        "blurred": -4,
        "light": [180, 0.3, 0],
        "summary": graph.strangeness.centre.tolist(),
    }
    return Evidence(**{name: torch.tensor(v).float() for name, v in (usable | changes).items()})


@given(st.lists(LOGITS, min_size=3, max_size=3), st.lists(LOGITS, min_size=4, max_size=4))
def test_the_label_and_the_boxes_agree_with_the_conditions(graph, conditions, classes):
    outputs = graph.decide(evidence(graph, conditions=conditions, classes=classes))

    present = [name for name, flag in zip(CONDITIONS, outputs["present"], strict=True) if flag]
    assert CLASSES[outputs["label"]] in (present or [HEALTHY])
    assert torch.equal(outputs["box_scores"][:, 0] > 0, outputs["present"])


def test_without_a_healthy_class_something_is_always_present():
    graph = ScreeningGraph(SMALL, SMALL, ("chipped", "worn", "stained"), pretrained=False)
    outputs = graph.decide(evidence(graph, classes=[0, 1, 0]))
    assert (outputs["label"], outputs["present"].tolist()) == (1, [False, True, False])


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({}, None),
        ({"size": [100, 80]}, "small"),
        ({"light": [40, 0.3, 0], "shows_teeth": [-4, -4]}, "dark"),
        ({"light": [2, 0, 0]}, "dark"),
        ({"light": [50, 0, 0]}, "no_colour"),
        ({"blurred": 1}, "blurred"),
        ({"shows_teeth": [-1, 4]}, "no_teeth"),
        ({"shows_teeth": [4, -1]}, "no_teeth"),
        ({"maps": np.zeros((4, 8, 8))}, "no_teeth"),
        ({"frame": [0, 0, 60, 40]}, "far"),
        ({"light": [255, 0.1, 0.9]}, "bright"),
    ],
)
def test_a_refusal_names_its_cause(graph, changes, cause):
    assert [None, *RETAKE_ADVICE][graph.decide(evidence(graph, **changes))["retake"]] == cause


def test_calibration_finds_the_line_between_scores_that_are_all_too_high():
    graph, random = new_graph(), np.random.default_rng(0)
    has_caries = [True, False] * 100
    examples = [
        Example(f"{n}", Path(), "caries" if flag else HEALTHY, {"caries": flag}, teeth=True)
        for n, flag in enumerate(has_caries)
    ]
    seen = [
        evidence(graph, conditions=[random.normal(4 + 4 * flag), -5, -5]) for flag in has_caries
    ]
    calibrate(graph, Dataset("val", CLASSES, CONDITIONS, tuple(examples)), seen)

    def caries(score):
        outputs = graph.decide(evidence(graph, conditions=[score, -5, -5]))
        return tuple(bool(outputs[name][0]) for name in ("present", "strong"))

    assert [caries(5), caries(9)] == [(False, False), (True, True)]
    assert graph.decide(evidence(graph, conditions=[6, -5, -5]))["uncertain"]
    assert graph.slopes[1:].tolist() == [1, 1]  # Nothing was known of the other two.


def test_a_view_is_strange_when_it_varies_in_a_way_that_teeth_never_do():
    random = torch.Generator().manual_seed(0)
    usual = torch.randn(700, 20, generator=random) @ torch.randn(20, 300, generator=random)
    strangeness = Strangeness(300)
    strangeness.fit(list(usual[:600]))

    shuffled = usual[600:, torch.randperm(300, generator=random)]
    sure = torch.tensor([4.0, 4.0])
    assert max(strangeness(view, sure) for view in usual[600:]) < min(
        strangeness(view, sure) for view in shuffled
    )


@given(st.integers(0, 22), st.integers(0, 22), st.integers(2, 24), st.integers(2, 24))
def test_the_frame_holds_the_teeth_and_stays_in_the_photo(left, top, width, height):
    teeth, size = torch.zeros(24, 24), torch.tensor([960.0, 960.0])
    teeth[top : top + height, left : left + width] = 1
    frame = frame_teeth(teeth, size)

    rows, columns = teeth.nonzero().T * 40
    assert 0 <= frame[0] <= columns.min() and columns.max() + 40 <= frame[2] <= 960
    assert 0 <= frame[1] <= rows.min() and rows.max() + 40 <= frame[3] <= 960
    sides = frame[2:] - frame[:2]
    assert sides.max() <= min(MOST_STRETCH * (sides.min() + 2), 1.2 * 40 * max(width, height) + 40)


def test_with_no_teeth_the_frame_is_the_whole_photo():
    assert frame_teeth(torch.zeros(24, 24), torch.tensor([64.0, 48.0])).tolist() == [0, 0, 64, 48]


def test_each_patch_gets_one_box_and_the_best_comes_first():
    maps = torch.zeros(1, 20, 20)
    maps[0, 2:6, 12:18], maps[0, 12:16, 2:6] = 0.7, 0.9
    boxes, scores = find_regions(maps, torch.tensor([True]))

    assert scores[0].tolist() == pytest.approx([0.9, 0.7, 0, 0, 0, 0], abs=0.01)
    assert (boxes[0, :2] * 20).round().tolist() == [[2, 12, 6, 16], [12, 2, 18, 6]]


def test_a_box_is_centred_on_the_peak_and_covers_the_patch():
    maps = torch.zeros(1, 40, 40)
    maps[0, 10:13, 12:25], maps[0, 10:21, 12:15] = 0.8, 0.8
    maps[0, 10:13, 18:21] = 0.9
    left, top, right, bottom = find_regions(maps, torch.tensor([True]))[0][0, 0] * 40

    assert ((left + right) / 2, (top + bottom) / 2) == pytest.approx((19.5, 11.5), abs=0.3)
    assert left <= 12.01 and right >= 24 and bottom >= 20
