"""Fill a data set's unknown labels from a second sheet."""

from dataclasses import replace
from pathlib import Path

from dentalscreen.datasets.dataset import Dataset, Example
from dentalscreen.datasets.label_sheet import read_flags
from dentalscreen.errors import InputError
from dentalscreen.screening.result import HEALTHY


def with_extra_labels(dataset: Dataset, path: Path) -> Dataset:
    """The sheet has `file`, and 1, 0 or nothing under `teeth` and each condition.

    The data set's own labels always win, and its `test` photos are left as they are.
    """
    examples = {example.file: example for example in dataset.examples}
    for file, flags in read_flags(path, ["teeth", *dataset.conditions]).items():
        if file not in examples:
            raise InputError(f"{path.name} lists {file}, which is not in {dataset.name}.")
        if examples[file].split != "test":
            examples[file] = _filled(examples[file], flags, dataset)
    return replace(dataset, examples=tuple(examples.values()))


def _filled(example: Example, flags: dict[str, bool], dataset: Dataset) -> Example:
    teeth = flags.get("teeth") if example.teeth is None else example.teeth
    both = {**flags, **example.conditions}
    conditions = {name: both[name] for name in dataset.conditions if name in both}
    present = [name for name, flag in conditions.items() if flag]
    implied = present[0] if len(present) == 1 else None
    if not present and len(conditions) == len(dataset.conditions) and HEALTHY in dataset.classes:
        implied = HEALTHY
    label = example.label or (implied if teeth else None)
    return replace(example, teeth=teeth, conditions=conditions, label=label)
