"""Split a data set so that no person and no photograph is on two sides."""

import logging
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from random import Random
from typing import TypeVar

from dentalscreen.datasets.dataset import SPLITS, Dataset, Example, gathered
from dentalscreen.datasets.groups import with_groups
from dentalscreen.errors import InputError

_SHARES = {"train": 0.7, "val": 0.15, "test": 0.15}
_TRAINING_SHARES = {"train": 0.8, "val": 0.2}

_Part = TypeVar("_Part", str, int)
_Unit = list[Example]
"""Examples that must stay together."""

_log = logging.getLogger(__name__)


def with_splits(dataset: Dataset, *, seed: int = 0) -> Dataset:
    """Put every example in `train`, `val` or `test`, whole groups at a time.

    Given splits are kept, and `val` is taken out of `train` if there is none. A group that
    crosses them moves to its most held-out split, so a given test photo is not trained on.
    If that would take over half of a class's training photos, the data is split afresh.
    """
    dataset = with_groups(dataset)
    groups, random = _groups(dataset), Random(seed)
    splits = _given_splits(groups)
    if not splits:
        splits = _deal(groups, _SHARES, random)
    elif "val" not in splits.values():
        training = [group for group in groups if splits[group[0].file] == "train"]
        splits |= _deal(training, _TRAINING_SHARES, random)
    if not {"train", "val"} <= set(splits.values()):
        raise InputError(
            f"{dataset.name} has too few distinct photographs or people outside test "
            "to fill both train and val. `dentalscreen audit` shows which files are copies."
        )
    return _assigned(dataset, splits)


def folds(dataset: Dataset, k: int, *, seed: int = 0, by_file: bool = False) -> list[Dataset]:
    """Cross-validation: each example is `test` in one fold; the rest is split 80/20.

    Given splits are ignored. `by_file` deals files instead of groups, which leaks copies into
    training. The examples still carry their groups, so that the leak can be measured.
    """
    if k < 2:
        raise InputError(f"Cross-validation needs at least 2 folds, not {k}.")
    dataset = with_groups(dataset)
    units = [[example] for example in dataset.examples] if by_file else _groups(dataset)
    if len(units) <= k:
        raise InputError(
            f"{dataset.name} has {len(units)} distinct photographs or people: "
            f"too few for {k} folds."
        )
    random = Random(seed)
    fold_of = _deal(units, dict.fromkeys(range(k), 1 / k), random)
    result = []
    for fold in range(k):
        rest = [unit for unit in units if fold_of[unit[0].file] != fold]
        splits = dict.fromkeys(fold_of, "test") | _deal(rest, _TRAINING_SHARES, random)
        result.append(_assigned(dataset, splits))
    return result


def _groups(dataset: Dataset) -> list[_Unit]:
    examples = sorted(dataset.examples, key=lambda example: example.file)
    return gathered(examples, (example.group for example in examples))


def _assigned(dataset: Dataset, splits: Mapping[str, str]) -> Dataset:
    examples = tuple(replace(e, split=splits[e.file]) for e in dataset.examples)
    return replace(dataset, examples=examples)


def _given_splits(groups: Sequence[_Unit]) -> dict[str, str]:
    """Each file's split once leaks are closed. Empty if none is given or worth keeping."""
    examples = [example for group in groups for example in group]
    if not any(example.split for example in examples):
        return {}
    splits: dict[str, str] = {}
    for group in groups:
        split = max((example.split or "train" for example in group), key=SPLITS.index)
        splits |= {example.file: split for example in group}

    moved = [e for e in examples if e.split and e.split != splits[e.file]]
    training = Counter(e.label for e in examples if e.split == "train")
    lost = Counter(e.label for e in moved if e.split == "train")
    if any(lost[label] > count / 2 for label, count in training.items()):
        _log.warning(
            "Most training photos of a class share a photograph or a person with val or test, "
            "so the given split is not used and the data is split afresh."
        )
        return {}
    if moved:
        _log.warning(
            "%d photos share a photograph or a person with val or test, and were moved there.",
            len(moved),
        )
    return splits


def _deal(
    units: Sequence[_Unit], shares: Mapping[_Part, float], random: Random
) -> dict[str, _Part]:
    """Each file's part: a unit goes where its class is furthest below its share."""
    in_stratum: Counter[tuple[Hashable, _Part]] = Counter()
    in_all: Counter[_Part] = Counter()
    parts: dict[str, _Part] = {}
    # Large units go first, so that small ones can even things out.
    for unit in sorted(units, key=lambda unit: -len(unit) * random.uniform(0.5, 1.5)):
        stratum = Counter(map(_stratum, unit)).most_common(1)[0][0]
        # A class's first unit goes to the largest part, so a rare class is always learnt.
        _, _, _, part = min(
            (in_stratum[stratum, part] / share, -share, in_all[part], part)
            for part, share in shares.items()
        )
        in_stratum[stratum, part] += len(unit)
        in_all[part] += len(unit)
        parts |= {example.file: part for example in unit}
    return parts


def _stratum(example: Example) -> Hashable:
    return example.label or (example.teeth, frozenset(example.conditions.items()))
