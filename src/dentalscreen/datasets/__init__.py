"""Labelled sets of photos: loading, copies, leak-free splits and fingerprints."""

from dentalscreen.datasets.dataset import SPLITS, TOOTH, Dataset, Example, Outline
from dentalscreen.datasets.fingerprints import KnownPhotos, fingerprint
from dentalscreen.datasets.groups import with_groups
from dentalscreen.datasets.loading import load_dataset
from dentalscreen.datasets.names import split_name
from dentalscreen.datasets.splits import folds, with_splits

__all__ = [
    "SPLITS",
    "TOOTH",
    "Dataset",
    "Example",
    "KnownPhotos",
    "Outline",
    "fingerprint",
    "folds",
    "load_dataset",
    "split_name",
    "with_groups",
    "with_splits",
]
