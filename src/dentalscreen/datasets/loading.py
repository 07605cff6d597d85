"""Open a data set, however it is kept."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from dentalscreen.datasets.dataset import Dataset, Example
from dentalscreen.datasets.folders import read_folders
from dentalscreen.datasets.label_sheet import GROUPS_FILE, read_groups, read_label_sheet
from dentalscreen.datasets.names import class_order
from dentalscreen.errors import InputError
from dentalscreen.screening.result import CONDITIONS, HEALTHY

_SHEET_NAMES = ("labels.csv", "labels.xlsx")


def load_dataset(path: str | os.PathLike[str]) -> Dataset:
    """Read class folders, a sheet, or a folder with a `labels.csv`. No photo is decoded.

    Groups and splits are as the data gives them; `with_splits` and `folds` make them safe.
    """
    path = Path(path)
    if not path.exists():
        raise InputError(f"{path} does not exist. Give a folder of class folders, or a sheet.")
    if path.suffix.lower() == ".zip":
        raise InputError(f"Unpack {path} and give the folder.")
    sheet = next((s for s in (path, *(path / n for n in _SHEET_NAMES)) if s.is_file()), None)
    examples = read_label_sheet(sheet) if sheet else read_folders(path)
    if not examples:
        raise InputError(f"There are no photos in {sheet or path}.")
    groups_file = (sheet.parent if sheet else path) / GROUPS_FILE
    if groups_file.is_file() and not all(example.group for example in examples):
        groups = read_groups(groups_file)
        examples = [replace(e, group=e.group or groups.get(e.file)) for e in examples]

    classes = _classes(examples)
    conditions = tuple(name for name in classes if name != HEALTHY)
    exclusive = [] if HEALTHY in classes else _own_classes_never_absent(examples, classes)
    named = sheet.parent if sheet and sheet.name in _SHEET_NAMES else path
    return Dataset(
        name=named.resolve().name,
        classes=classes,
        conditions=conditions,
        examples=tuple(_with_label_implied(e, conditions, exclusive) for e in examples),
    )


def _classes(examples: Sequence[Example]) -> tuple[str, ...]:
    """The labels, and the screened conditions that only occur beside another."""
    labels = {example.label for example in examples if example.label}
    present = {name for e in examples for name, value in e.conditions.items() if value}
    return class_order(labels | (present & set(CONDITIONS)))


def _own_classes_never_absent(examples: Sequence[Example], classes: Sequence[str]) -> list[str]:
    """With no healthy photos to tell them from, such classes can only exclude one another."""
    absent = {name for e in examples for name, value in e.conditions.items() if not value}
    return [name for name in classes if name not in (*CONDITIONS, *absent)]


def _with_label_implied(
    example: Example, conditions: Sequence[str], exclusive: Sequence[str]
) -> Example:
    if example.label is None:
        return example
    if example.label == HEALTHY:
        implied = dict.fromkeys(conditions, False)
    else:
        implied = dict.fromkeys(exclusive, False) | {example.label: True}
    return replace(example, conditions={**implied, **example.conditions})
