"""The recipes by name, and what surrounds any of them."""

import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path

from dentalscreen.datasets import Dataset
from dentalscreen.errors import InputError
from dentalscreen.screening import Model
from dentalscreen.training import default, paper
from dentalscreen.training.fit import is_main_process
from dentalscreen.training.options import TrainOptions

Recipe = Callable[[Dataset, TrainOptions], None]
"""Learns from a data set's `train` and `val` splits and writes `options.out`."""

RECIPES: dict[str, Recipe] = {
    "default": partial(default.train, settings=default.DEFAULT),
    "quick": partial(default.train, settings=default.QUICK),
    "slim": partial(default.train, settings=default.SLIM),
    "slim-scout": partial(default.train, settings=default.SLIM_SCOUT),
    "paper": partial(paper.train, settings=paper.PAPER),
    "paper-cached": partial(paper.train, settings=paper.PAPER_CACHED),
}
_LEARN_EACH_CONDITION = ("default", "quick")


def choose_recipe(name: str | None, start_from: Path | None) -> str:
    """Check a recipe's name or, without one, pick the recipe that suits the starting model."""
    start = Model(start_from).metadata if start_from else None
    if name is None and start:
        return "paper" if start.architecture.get("name") == paper.ARCHITECTURE else "quick"
    if name is None:
        return "default"
    if name not in RECIPES:
        raise InputError(f"There is no recipe '{name}'. Choose from: {', '.join(RECIPES)}.")
    return name


def train_model(recipe: str, dataset: Dataset, options: TrainOptions) -> None:
    """Run a recipe, then remove the checkpoints that are no longer needed."""
    if recipe in _LEARN_EACH_CONDITION:
        _require_photos_without(dataset)
    RECIPES[recipe](dataset, options)
    if not is_main_process():
        return
    for run in {checkpoint.parent for checkpoint in options.checkpoints.glob("*/*.ckpt")}:
        shutil.rmtree(run)
    if options.checkpoints.is_dir() and not any(options.checkpoints.iterdir()):
        options.checkpoints.rmdir()


def _require_photos_without(dataset: Dataset) -> None:
    """Otherwise a model learns to find the condition everywhere, and its sensitivity is perfect."""
    examples = dataset.subset("train").examples
    absent = {name for e in examples for name, present in e.conditions.items() if not present}
    if lacking := [name for name in dataset.conditions if name not in absent]:
        raise InputError(
            f"No training photo is known to be free of {', '.join(lacking)}. Add a class named "
            "healthy, or a sheet with 0 in each condition's column, or use --recipe paper."
        )
