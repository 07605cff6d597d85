from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dentalscreen.datasets import SPLITS, Dataset, Example, folds, load_dataset, with_splits
from dentalscreen.errors import InputError
from tests.datasets.scenes import save, scene


def dataset_of(rows) -> Dataset:
    """Rows of label, group, person and split. The groups are named, so no file is opened."""
    examples = tuple(
        Example(f"{n}.jpg", Path(f"{n}.jpg"), label, group=f"g{group}", person=person, split=split)
        for n, (label, group, person, split) in enumerate(rows)
    )
    return Dataset("made up", ("caries", "healthy"), ("caries",), examples)


def singles(count, split=None, *, start=0):
    return [("healthy" if n % 4 else "caries", n, None, split) for n in range(start, start + count)]


def sizes(dataset):
    return Counter(example.split for example in dataset.examples)


tangled = st.lists(
    st.tuples(
        st.sampled_from(["caries", "healthy", None]),
        st.integers(0, 15),
        st.none() | st.sampled_from("abcde"),
        st.none() | st.sampled_from(SPLITS),
    ),
    max_size=60,
).map(lambda rows: dataset_of(rows + singles(12, start=100)))


@given(tangled, st.integers(0, 9), st.integers(2, 5))
def test_no_group_or_person_is_ever_on_two_sides(dataset, seed, k):
    folded = folds(dataset, k, seed=seed)
    for result in (with_splits(dataset, seed=seed), *folded):
        assert {"train", "val"} <= set(sizes(result)) <= set(SPLITS)
        sides = {}
        for before, after in zip(dataset.examples, result.examples, strict=True):
            for key in filter(None, (before.group, before.person)):
                assert sides.setdefault(key, after.split) == after.split
    tested = [example.file for fold in folded for example in fold.subset("test").examples]
    assert sorted(tested) == sorted(example.file for example in dataset.examples)
    assert all(fold.subset("test").examples for fold in folded)


def test_fresh_splits_keep_the_class_shares_and_follow_the_seed():
    dataset = dataset_of(singles(400))
    result = with_splits(dataset, seed=1)
    assert sizes(result) == {"train": 280, "val": 60, "test": 60}
    assert Counter(e.label for e in result.subset("test").examples) == {"healthy": 45, "caries": 15}
    assert result == with_splits(dataset, seed=1) != with_splits(dataset, seed=2)


def test_a_sound_given_split_is_kept():
    dataset = dataset_of(singles(5, "train") + singles(2, "val", start=5))
    assert with_splits(dataset) == dataset


def test_a_missing_val_comes_out_of_train():
    dataset = dataset_of(singles(100, "train") + singles(20, "test", start=100))
    result = with_splits(dataset)
    assert sizes(result) == {"train": 80, "val": 20, "test": 20}
    assert result.subset("test") == dataset.subset("test")


def test_a_split_that_leaks_throughout_is_replaced(caplog):
    result = with_splits(dataset_of(singles(80, "train") + singles(80, "test")))
    assert sizes(result)["train"] == 112
    assert "split afresh" in caplog.text


def test_a_copy_of_a_given_test_photo_is_found_and_not_trained_on(tmp_path, caplog):
    pictures = {f"train/caries/{n}.jpg": scene(n) for n in range(6)}
    save(tmp_path, pictures | {"test/caries/turned.jpg": scene(0).rotate(30)})
    tested = with_splits(load_dataset(tmp_path)).subset("test").examples
    assert {e.file for e in tested} == {"train/caries/0.jpg", "test/caries/turned.jpg"}
    assert "moved" in caplog.text


def test_folds_by_file_leak_and_still_show_the_groups():
    fold = folds(dataset_of(singles(10) * 9), 3, by_file=True)[0]
    trained, tested = ({e.group for e in fold.subset(s).examples} for s in ("train", "test"))
    assert len(trained & tested) >= 8


def test_too_few_groups_are_refused():
    dataset = dataset_of(singles(1) * 20)
    with pytest.raises(InputError, match="too few"):
        folds(dataset, 3)
    with pytest.raises(InputError, match="too few"):
        with_splits(dataset)
    with pytest.raises(InputError, match="at least 2"):
        folds(dataset, 1)
