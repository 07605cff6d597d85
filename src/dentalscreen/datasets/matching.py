"""Decide whether two files show the same photograph."""

import hashlib
from dataclasses import dataclass
from typing import Any, Self

import cv2
import numpy as np
from numpy.typing import NDArray

from dentalscreen.photos import Photo

SIDE = 320
"""Photos are compared with their longer side at this length."""

_KEYPOINTS = 300
_THUMBNAIL_SCALE = 4
_DISTANCE_RATIO = 0.85
_ENOUGH = ((12, 0.35), (8, 0.7))
"""Agreeing keypoints and correlation of detail: more of one makes up for less of the other."""
_FEWEST_KEYPOINTS = min(keypoints for keypoints, _ in _ENOUGH)
_SMALLEST_OVERLAP = 0.25
_FEWEST_PIXELS = 100
_WINDOW = (9, 9)
_BLANK = 0.5

MIRRORED = np.arange(128).reshape(4, 4, 8)[::-1, :, -np.arange(8)].ravel()
"""Reorders a SIFT descriptor into that of the mirror image: rows and directions reverse."""


@dataclass(frozen=True, eq=False)
class Sketch:
    """What is kept of a photo to compare it: about 45 kB."""

    digest: bytes
    points: NDArray[np.float32]
    """Keypoints, strongest first."""
    sift: NDArray[np.uint8]
    thumbnail: NDArray[Any]

    @classmethod
    def of(cls, photo: Photo) -> Self:
        grey = _resized(cv2.cvtColor(photo.pixels, cv2.COLOR_RGB2GRAY), SIDE)
        grey = cv2.normalize(grey, grey, 0, 255, cv2.NORM_MINMAX)
        detector = cv2.SIFT.create(_KEYPOINTS, contrastThreshold=0.02)
        keypoints, sift = detector.detectAndCompute(grey, None)
        order = np.argsort([-keypoint.response for keypoint in keypoints])[:_KEYPOINTS]
        return cls(
            hashlib.sha256(repr(photo.size).encode() + photo.pixels.tobytes()).digest(),
            np.array([keypoints[i].pt for i in order], np.float32).reshape(-1, 2),
            np.array([sift[i] for i in order], np.uint8).reshape(-1, 128),
            _resized(grey, SIDE // _THUMBNAIL_SCALE),
        )

    def descriptors(self) -> NDArray[np.float32]:
        """RootSIFT: unit vectors, a row for each keypoint."""
        sift = self.sift.astype(np.float32)
        roots: NDArray[np.float32] = np.sqrt(sift / sift.sum(axis=1, keepdims=True).clip(min=1))
        return roots


def same_photograph(a: Sketch, b: Sketch) -> bool:
    """Keypoints agree on one affine map, and the pictures look alike where it overlays them."""
    if min(len(a.points), len(b.points)) < _FEWEST_KEYPOINTS:
        return False
    ours, theirs = a.descriptors(), b.descriptors()
    for descriptors in (ours, ours[:, MIRRORED]):
        in_a, in_b = _matches(descriptors, theirs)
        if len(in_a) < _FEWEST_KEYPOINTS:
            continue
        affine, inliers = cv2.estimateAffine2D(a.points[in_a], b.points[in_b], maxIters=300)
        if affine is None:
            continue
        # SIFT repeats a point for each of its directions; count it once.
        agreeing = len(np.unique(a.points[in_a][inliers.ravel() > 0].round(), axis=0))
        likeness = _likeness(a, b, affine)
        if any(agreeing >= keypoints and likeness >= least for keypoints, least in _ENOUGH):
            return True
    return False


def _resized(grey: NDArray[Any], side: int) -> NDArray[Any]:
    scale = side / max(grey.shape)
    height, width = (max(1, round(length * scale)) for length in grey.shape)
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    return cv2.resize(grey, (width, height), interpolation=method)


def _matches(
    ours: NDArray[np.float32], theirs: NDArray[np.float32]
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Rows that are each other's nearest, and clearly nearer than the next."""
    distances = 1 - ours @ theirs.T  # Half the squared distance between unit vectors.
    rows, nearest = np.arange(len(ours)), distances.argmin(axis=1)
    mutual = distances.argmin(axis=0)[nearest] == rows
    best = distances[rows, nearest]
    distances[rows, nearest] = np.inf
    kept = mutual & (best < _DISTANCE_RATIO**2 * distances.min(axis=1))
    return rows[kept], nearest[kept]


def _likeness(a: Sketch, b: Sketch, affine: NDArray[Any]) -> float:
    """The median local correlation of detail, which a shared logo or caption cannot carry."""
    centre = np.full(2, (_THUMBNAIL_SCALE - 1) / 2)
    shift = (affine[:, :2] @ centre + affine[:, 2] - centre) / _THUMBNAIL_SCALE
    overlaid = cv2.warpAffine(
        a.thumbnail.astype(np.float32),
        np.column_stack([affine[:, :2], shift]),
        b.thumbnail.shape[::-1],
        borderValue=(np.nan,),
    )
    ours, theirs = _detail(overlaid), _detail(b.thumbnail.astype(np.float32))
    overlap = np.isfinite(ours)
    smaller_area = min(b.thumbnail.size, a.thumbnail.size * abs(np.linalg.det(affine[:, :2])))
    if overlap.sum() < _SMALLEST_OVERLAP * smaller_area:
        return 0.0
    ours, theirs = np.where(overlap, ours, 0), np.where(overlap, theirs, 0)
    product, our_energy, their_energy = (
        cv2.blur(x * y, _WINDOW) for x, y in ((ours, theirs), (ours, ours), (theirs, theirs))
    )
    telling = overlap & (np.minimum(our_energy, their_energy) > _BLANK)
    if telling.sum() < _FEWEST_PIXELS:
        return 0.0
    energy = our_energy[telling] * their_energy[telling]
    return float(np.median(product[telling] / np.sqrt(energy)))


def _detail(grey: NDArray[Any]) -> NDArray[Any]:
    return cv2.Laplacian(cv2.GaussianBlur(grey, (3, 3), 0), -1)
