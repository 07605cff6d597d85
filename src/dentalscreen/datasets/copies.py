"""Find the files that show the same photograph, without comparing all pairs.

Every keypoint looks up its nearest neighbours in one index and votes for their photos.
Only a photo's few best-voted partners are then compared with it.
"""

from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import DisjointSet
from threadpoolctl import threadpool_limits

from dentalscreen import photos
from dentalscreen.datasets.matching import MIRRORED, SIDE, Sketch, same_photograph

DECODE_SIDE = 2 * SIDE

_VOTING_KEYPOINTS = 150
_DIMENSIONS = 32
_PHOTOS_FOR_AXES = 200
_NEIGHBOURS = 10
_FEWEST_VOTES = 3
_PARTNERS = 12
_KD_TREES = 1


def find_copies(paths: Sequence[Path]) -> list[int]:
    """A number for each file, shared by its copies. An unreadable file is on its own."""
    return group_copies(list(photos.parallel_map(_sketch, paths)))


def group_copies(sketches: Sequence[Sketch | None]) -> list[int]:
    """As `find_copies`, for photos that were decoded at `DECODE_SIDE` and sketched."""
    groups = DisjointSet(range(len(sketches)))
    first_with: dict[bytes, int] = {}
    distinct = {}
    for index, sketch in enumerate(sketches):
        if sketch is None:
            continue
        first = first_with.setdefault(sketch.digest, index)
        groups.merge(first, index)
        if first == index and len(sketch.points):
            distinct[index] = sketch

    with threadpool_limits(1):  # The products are small, and each core already has a pair.
        _join_copies(distinct, groups, voters=distinct)
        # A crowd of close copies uses up its members' votes, so it votes again as one photo.
        one_of_each = {groups[index]: index for index in distinct}.values()
        if crowds := {i for i in one_of_each if groups.subset_size(i) > _NEIGHBOURS / 2}:
            _join_copies({i: distinct[i] for i in one_of_each}, groups, voters=crowds)
    return [groups[index] for index in range(len(sketches))]


def _sketch(path: Path) -> Sketch | None:
    try:
        return Sketch.of(photos.decode(path, max_side=DECODE_SIDE))
    except photos.UnreadablePhoto:
        return None


def _join_copies(
    sketches: Mapping[int, Sketch], groups: DisjointSet, *, voters: Container[int]
) -> None:
    def compare(pair: tuple[int, int]) -> tuple[int, int] | None:
        return pair if same_photograph(sketches[pair[0]], sketches[pair[1]]) else None

    undecided = (pair for pair in _candidates(sketches, voters) if not groups.connected(*pair))
    for pair in filter(None, photos.parallel_map(compare, undecided)):
        groups.merge(*pair)


def _candidates(
    sketches: Mapping[int, Sketch], voters: Container[int]
) -> Iterator[tuple[int, int]]:
    """Pairs of photos that have many similar keypoints, each pair once."""
    if len(sketches) <= _PARTNERS:
        yield from combinations(sketches, 2)
        return
    sample = list(sketches.values())[:: len(sketches) // _PHOTOS_FOR_AXES + 1]
    axes = np.linalg.eigh(np.cov(np.vstack([_either_way(s) for s in sample]).T))[1]
    main_axes = axes[:, -_DIMENSIONS:].astype(np.float32)
    keys = np.vstack([_either_way(sketch) @ main_axes for sketch in sketches.values()])
    counts = [min(len(sketch.points), _VOTING_KEYPOINTS) for sketch in sketches.values()]
    owners = np.repeat(list(sketches), counts)

    cv2.setRNGSeed(0)  # The trees are random, and the groups must not be.
    index = cv2.flann.Index(keys, {"algorithm": _KD_TREES, "trees": 2})
    proposed = set()
    for photo, queries in zip(sketches, np.split(keys, np.cumsum(counts)[:-1]), strict=True):
        if photo not in voters:
            continue
        neighbours, _ = index.knnSearch(queries, _NEIGHBOURS, params={"checks": 48})
        votes = Counter(
            other for row in owners[np.asarray(neighbours, int)].tolist() for other in set(row)
        )
        del votes[photo]
        for other, count in votes.most_common(_PARTNERS):
            pair = min(photo, other), max(photo, other)
            if count >= _FEWEST_VOTES and pair not in proposed:
                proposed.add(pair)
                yield pair


def _either_way(sketch: Sketch) -> NDArray[Any]:
    """The strongest keypoints' descriptors, in a form that mirroring does not change."""
    descriptors = sketch.descriptors()[:_VOTING_KEYPOINTS]
    half, mirrored = descriptors[:, :64], descriptors[:, MIRRORED[:64]]
    return np.hstack([half + mirrored, np.abs(half - mirrored)])
