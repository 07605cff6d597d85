"""Textured pictures that are unlike each other. Drawn mouths all share one layout."""

from pathlib import Path

import numpy as np
from PIL import Image


def scene(seed: int, size=(200, 150)) -> Image.Image:
    random = np.random.default_rng(seed)
    layers = [
        Image.fromarray(random.integers(256, size=(3 * n, 4 * n, 3), dtype=np.uint8))
        for n in (1, 3, 6, 12)
    ]
    mean = np.mean([layer.resize(size, Image.Resampling.BICUBIC) for layer in layers], axis=0)
    return Image.fromarray((2 * mean - 128).clip(0, 255).astype(np.uint8))


def save(folder: Path, pictures: dict[str, Image.Image | bytes], **options) -> Path:
    for name, picture in pictures.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(picture, bytes):
            (folder / name).write_bytes(picture)
        else:
            picture.save(folder / name, **options)
    return folder
