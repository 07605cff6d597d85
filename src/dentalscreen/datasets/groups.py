"""Keep the copies of a photograph, and the photos of a person, together."""

import logging
from collections.abc import Hashable, Sequence
from dataclasses import replace

from dentalscreen.datasets.dataset import Dataset

_log = logging.getLogger(__name__)


def with_groups(dataset: Dataset) -> Dataset:
    """Give every example a group. Copies are searched for unless the data names all groups."""
    examples = dataset.examples
    if all(example.group for example in examples):
        return (
            grouped(dataset, range(len(examples))) if any(e.person for e in examples) else dataset
        )

    from dentalscreen.datasets.copies import find_copies  # OpenCV is slow to import.

    _log.warning("Looking for copies among %d photos, to keep them together.", len(examples))
    return grouped(dataset, find_copies([example.path for example in examples]))


def grouped(dataset: Dataset, photographs: Sequence[int]) -> Dataset:
    """Join the examples that share a photograph, a person or a given group."""
    from scipy.cluster.hierarchy import DisjointSet

    sets = DisjointSet(range(len(dataset.examples)))
    first_with: dict[Hashable, int] = {}
    for index, (example, photograph) in enumerate(zip(dataset.examples, photographs, strict=True)):
        for key in (("copy", photograph), ("person", example.person), ("group", example.group)):
            if key[1] is not None:
                sets.merge(index, first_with.setdefault(key, index))

    roots = dict.fromkeys(sets[index] for index in range(len(dataset.examples)))
    names = {root: f"g{number:04}" for number, root in enumerate(roots, 1)}
    examples = tuple(replace(e, group=names[sets[i]]) for i, e in enumerate(dataset.examples))
    return replace(dataset, examples=examples)
