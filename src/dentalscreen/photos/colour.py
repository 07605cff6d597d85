"""Bring any pixel format and colour profile to 8-bit sRGB."""

from collections.abc import Mapping
from functools import lru_cache
from io import BytesIO
from typing import Any

import numpy as np
from PIL import Image, ImageCms

_NCLX_DISPLAY_P3 = 12
_LINEAR_P3_TO_SRGB = np.array(
    [[1.22494, -0.22494, 0], [-0.04206, 1.04206, 0], [-0.01964, -0.07864, 1.09827]], np.float32
)


def opaque_8_bit(image: Image.Image) -> Image.Image:
    """The image in L, RGB or CMYK mode. Transparent parts are white, as viewers show them."""
    if image.mode in ("I", "F") or image.mode.startswith("I;16"):
        # Pillow's own conversion clips at 255, which turns a 16-bit photo white.
        white = 1 if image.mode == "F" else 65535
        levels = np.asarray(image, np.float32) * (255 / white)
        return Image.fromarray(levels.round().clip(0, 255).astype(np.uint8))
    if image.has_transparency_data:
        layer = image.convert("RGBA")
        page = Image.new("RGB", image.size, "white")
        page.paste(layer, mask=layer)
        return page
    return image if image.mode in ("L", "RGB", "CMYK") else image.convert("RGB")


def in_srgb(image: Image.Image, info: Mapping[Any, Any]) -> Image.Image:
    """Apply the colour profile that the file's `info` gives, and return an RGB image."""
    if profile := info.get("icc_profile"):
        if transform := _transform_to_srgb(profile, image.mode):
            return transform.apply(image)
    elif info.get("nclx_profile", {}).get("color_primaries") == _NCLX_DISPLAY_P3:
        return _display_p3_to_srgb(image.convert("RGB"))
    return image if image.mode == "RGB" else image.convert("RGB")


@lru_cache(maxsize=16)
def _transform_to_srgb(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None for a profile that changes nothing, or is broken: viewers ignore those too."""
    try:
        transform = ImageCms.buildTransform(
            BytesIO(profile), ImageCms.createProfile("sRGB"), mode, "RGB"
        )
    except ImageCms.PyCMSError:
        return None
    colours = np.indices((6, 6, 6), np.uint8).reshape(3, 6, 36).transpose(1, 2, 0) * 51
    probe = Image.fromarray(colours).convert(mode)
    change = np.asarray(transform.apply(probe), int) - np.asarray(probe.convert("RGB"))
    return transform if np.abs(change).max() > 1 else None


def _display_p3_to_srgb(image: Image.Image) -> Image.Image:
    """For HEIC files that name their primaries instead of embedding a profile."""
    levels = np.linspace(0, 1, 256, dtype=np.float32)
    to_linear = np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)
    steps = 4095
    to_level = np.interp(np.linspace(0, 1, steps + 1), to_linear, np.arange(256)).round()
    linear = to_linear[np.asarray(image)] @ _LINEAR_P3_TO_SRGB.T
    return Image.fromarray(
        to_level.astype(np.uint8)[(linear.clip(0, 1) * steps + 0.5).astype(np.uint16)]
    )
