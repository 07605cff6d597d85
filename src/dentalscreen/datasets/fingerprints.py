"""Recognise the photos that a model was trained on, from 12 bytes each."""

import base64
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from dentalscreen import photos
from dentalscreen.datasets.dataset import Example

_SIDE = 32
_FREQUENCIES = 10
_BYTES = 12
_MOST_DIFFERING_BITS = 10
_COSINES = np.cos(np.pi / _SIDE * np.outer(np.arange(_FREQUENCIES), np.arange(_SIDE) + 0.5))


def fingerprint(example: Example) -> str:
    """A perceptual hash in 16 characters. Compare fingerprints with `KnownPhotos`.

    Model files store these, so the way they are computed must not change.
    Raises `photos.UnreadablePhoto`.
    """
    return base64.urlsafe_b64encode(_hash(_thumbnail(example)).tobytes()).decode()


class KnownPhotos:
    """`example in KnownPhotos(fingerprints)`: is it one of the fingerprinted photos?

    It may have been re-encoded, resized, mirrored or turned by quarters, but not cropped.
    """

    def __init__(self, fingerprints: Iterable[str]) -> None:
        hashes = b"".join(map(base64.urlsafe_b64decode, fingerprints))
        self._words = np.frombuffer(hashes, np.uint32).reshape(-1, _BYTES // 4).T.copy()

    def __contains__(self, example: Example) -> bool:
        if not self._words.size:
            return False
        try:
            thumbnail = _thumbnail(example)
        except photos.UnreadablePhoto:
            return False
        poses = [np.rot90(side, turns) for side in (thumbnail, thumbnail.T) for turns in range(4)]
        words = np.stack([_hash(pose).view(np.uint32) for pose in poses])
        differing = np.bitwise_count(words[:, :, None] ^ self._words).sum(axis=1, dtype=np.uint8)
        return bool(differing.min() <= _MOST_DIFFERING_BITS)


def _thumbnail(example: Example) -> NDArray[np.float32]:
    grey = Image.fromarray(photos.decode(example.path, max_side=256).pixels).convert("F")
    return np.asarray(grey.resize((_SIDE, _SIDE), Image.Resampling.LANCZOS))


def _hash(thumbnail: NDArray[np.float32]) -> NDArray[np.uint8]:
    """The signs of the lowest cosine frequencies, leaving out the mean brightness."""
    spectrum = _COSINES @ thumbnail @ _COSINES.T
    return np.packbits(spectrum.ravel()[1 : 1 + 8 * _BYTES] > 0)
