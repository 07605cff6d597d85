import numpy as np
import pytest

from dentalscreen.datasets import Outline
from dentalscreen.evaluation.outlines import centre_is_marked, teeth_dice

TRIANGLE = Outline("caries", (0, 0, 0.8, 0.4), polygons=((0, 0, 0.8, 0, 0, 0.4),))


def around(x, y):
    return np.array([x - 0.05, y - 0.05, x + 0.05, y + 0.05])


def test_a_polygon_counts_rather_than_its_box():
    assert centre_is_marked(around(0.5, 0.1), [TRIANGLE])
    assert not centre_is_marked(around(0.7, 0.35), [TRIANGLE])
    assert centre_is_marked(around(0.7, 0.35), [Outline("caries", TRIANGLE.box)])


@pytest.mark.parametrize(
    ("teeth", "dice"),
    [((0.5, 0.2, 0.7, 0.4), 1), ((0.3, 0.2, 0.7, 0.4), 2 / 3), ((0.7, 0.2, 0.9, 0.4), 0)],
    ids=["the same", "half outside the view", "beside"],
)
def test_the_teeth_map_is_placed_by_its_view(teeth, dice):
    top_left_quarter = np.zeros((40, 80))
    top_left_quarter[:20, :40] = 1
    view = np.array([0.5, 0.2, 0.9, 0.6])

    found = teeth_dice(top_left_quarter, view, [Outline("tooth", teeth)])

    assert found == pytest.approx(dice, abs=0.02)
