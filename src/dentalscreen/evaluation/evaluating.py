"""Evaluate one model on one data set."""

import os

from dentalscreen.datasets import Dataset, with_groups
from dentalscreen.errors import InputError
from dentalscreen.evaluation.run import run_model
from dentalscreen.evaluation.scoring import Evaluation, score
from dentalscreen.screening import Model, Screener

ALL = "all"


def evaluate(
    dataset: Dataset,
    model: Model | str | os.PathLike[str] | None = None,
    *,
    split: str | None = None,
    robustness: bool = False,
) -> Evaluation:
    """Measure a model, by default the shipped one, on a split of a data set or on `"all"` of it.

    The default split is `test` if the data has one, and otherwise all of it. Pass the whole data
    set, not a subset: a copy in another split can show that a photo was trained on.
    """
    splits = sorted({example.split for example in dataset.examples if example.split})
    split = split or ("test" if "test" in splits else ALL)
    if split not in (*splits, ALL):
        raise InputError(
            f"{dataset.name} has no split '{split}'. Choose from: {', '.join([*splits, ALL])}."
        )
    screener = Screener(model)
    _require_shared_labels(dataset, screener.model.metadata.classes)
    run = run_model(
        with_groups(dataset), screener, split=None if split == ALL else split, robustness=robustness
    )
    protocol = "all photos" if split == ALL else f"the {split} split"
    return score([run], data=dataset.name, protocol=protocol)


def _require_shared_labels(dataset: Dataset, classes: list[str]) -> None:
    labelled = {*dataset.classes, *dataset.conditions}
    if labelled.isdisjoint(classes) and all(e.teeth is not False for e in dataset.examples):
        raise InputError(
            f"The model's classes ({', '.join(classes)}) and those of {dataset.name} "
            f"({', '.join(dataset.classes) or 'none'}) have no name in common. "
            "Rename the folders or labels to match the model."
        )
