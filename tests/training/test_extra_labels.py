"""A second sheet of labels, as people save it."""

from pathlib import Path

import pytest

from dentalscreen.datasets import Dataset, Example
from dentalscreen.errors import InputError
from dentalscreen.training.extra_labels import with_extra_labels

CONDITIONS = ("caries", "discoloration", "gum disease")
DATASET = Dataset(
    name="clinic",
    classes=(*CONDITIONS, "healthy"),
    conditions=CONDITIONS,
    examples=(
        Example("a/1.jpg", Path(), split="train", conditions={"caries": True}),
        Example("a/2.jpg", Path(), split="test"),
    ),
)


def filled(tmp_path, text):
    (tmp_path / "extra.csv").write_text(text)
    return [e.conditions for e in with_extra_labels(DATASET, tmp_path / "extra.csv").examples]


def test_known_labels_and_test_photos_are_left_alone(tmp_path):
    text = "file,caries,discoloration\na/1.jpg,0,0\na/2.jpg,1,1"

    assert filled(tmp_path, text) == [{"caries": True, "discoloration": False}, {}]


def test_names_and_missing_values_are_read_as_in_the_main_sheet(tmp_path):
    text = "File;Teeth;Tooth discolouration;Gum disease\na\\1.jpg;NA;yes;no"

    assert filled(tmp_path, text)[0] == dict(zip(CONDITIONS, (True, True, False), strict=True))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file,label\na/1.jpg,caries", "no column named teeth or caries"),
        ("file,caries\na/1.jpg,1\na/1.jpg,0", "row 3: a/1.jpg is listed twice"),
        ("file,caries\nb.jpg,1", "b.jpg, which is not in clinic"),
        ("file,caries\na/1.jpg,maybe", "row 2: caries is 'maybe'"),
    ],
)
def test_a_sheet_that_cannot_be_used_is_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        filled(tmp_path, text)
