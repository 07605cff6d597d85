"""The one decoding function that screening, surveys and training share."""

import os
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image

from dentalscreen.photos.colour import in_srgb, opaque_8_bit
from dentalscreen.photos.finding import PhotoFile, read_file
from dentalscreen.photos.formats import JPEG_END, UnreadablePhoto, check_file_size, open_image

PhotoSource = str | os.PathLike[str] | bytes | PhotoFile | Image.Image | NDArray[Any]

_TURN_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_ON_ITS_SIDE = (5, 6, 7, 8)

# Threads take turns with images this large, so that memory does not grow with the cores.
_HUGE_PIXELS = 40_000_000
_huge_image_lock = Lock()

# Halving is almost free, but resizing takes as long as the model. This many pixels a side will do.
_ENOUGH = 768

# Once glibc has freed a block this large, it reuses smaller ones instead of giving them back.
# Otherwise each large photo starts on fresh pages, which costs up to a tenth of its time.
bytes(30_000_000)


@dataclass(frozen=True, eq=False)
class Photo:
    """An upright sRGB photo, perhaps shrunk."""

    image: Image.Image
    size: tuple[int, int]
    """Width and height of the upright original."""

    @cached_property
    def pixels(self) -> NDArray[np.uint8]:
        """Read-only, height × width × 3."""
        return np.asarray(self.image)

    def shrunk(self, max_side: int) -> "Photo":
        """This photo within `max_side`, by the rule that `decode` follows."""
        if max(self.image.size) <= max_side:
            return self
        factor = _reduction(self.image.size, max_side)
        return Photo(_shrink(self.image, factor, max_side), self.size)


def decode(source: PhotoSource, *, max_side: int | None = None) -> Photo:
    """Decode a path, a file's bytes, a PIL image or a uint8 grey, RGB or RGBA array.

    A photo whose longer side exceeds `max_side` is shrunk to between half of that and all of it,
    to the same size in every format. Raises `UnreadablePhoto`.
    """
    if isinstance(source, np.ndarray):
        source = _image_from_array(source)
    elif isinstance(source, PhotoFile):
        source = source.read()
    elif isinstance(source, str | os.PathLike):
        source = read_file(source)
    elif not isinstance(source, bytes | bytearray | memoryview | Image.Image):
        raise TypeError(f"expected a path, bytes, a PIL image or an array, not {type(source)}")
    try:
        if isinstance(source, Image.Image):
            return _normalise(source, max_side, may_draft=False)
        return _normalise(_open_complete(bytes(source)), max_side, may_draft=True)
    except (UnreadablePhoto, MemoryError):
        raise
    except Exception as error:  # Each codec reports damage with exception types of its own.
        raise UnreadablePhoto(
            f"The file is cut off or damaged ({str(error).strip()}). Copy it from the camera again."
        ) from error


def _open_complete(data: bytes) -> Image.Image:
    check_file_size(len(data))
    stream = BytesIO(data)
    image = open_image(stream)
    is_jpeg = image.format in ("JPEG", "MPO")
    # An interrupted copy can leave a file's tail as zeros, which these codecs take for pixels.
    if (is_jpeg and data.rfind(JPEG_END, stream.tell()) < 0) or (
        image.format in ("WEBP", "HEIF", "AVIF") and data.endswith(bytes(4096))
    ):
        raise EOFError("its end is missing")
    if is_jpeg:  # In one call, so that the thread does not queue for the GIL after every 64 kB.
        image.decodermaxblock = len(data)
    return image


def _image_from_array(array: NDArray[Any]) -> Image.Image:
    if array.dtype != np.uint8 or array.ndim < 2 or array.shape[2:] not in ((), (3,), (4,)):
        raise UnreadablePhoto(
            f"The array is {array.dtype} of shape {array.shape}. "
            "Give uint8 RGB values of shape (height, width, 3)."
        )
    return Image.fromarray(array)


def _normalise(image: Image.Image, max_side: int | None, *, may_draft: bool) -> Photo:
    width, height = image.size
    if width * height == 0:
        raise UnreadablePhoto("The image has no pixels. Take the photo again.")
    max_side = max_side or max(width, height)
    factor = _reduction(image.size, max_side)
    if may_draft and factor > 1 and (draft := image.draft(None, _draft_size(image, factor))):
        factor //= round(width / draft[1][2])

    with _huge_image_lock if image.width * image.height > _HUGE_PIXELS else nullcontext():
        image.load()
        small = _shrink(opaque_8_bit(image), factor, max_side)
    small = in_srgb(small, image.info)

    # Read after loading, because by then the TIFF and HEIF plug-ins have turned the image.
    orientation = orientation_of(image)
    if orientation in _TURN_UPRIGHT:
        small = small.transpose(_TURN_UPRIGHT[orientation])
    if small is image:  # It is the caller's, or a format plug-in's that relies on its `info`.
        small = image.copy()
    small.info = {}
    return Photo(small, (height, width) if orientation in _ON_ITS_SIDE else (width, height))


def _reduction(size: tuple[int, int], max_side: int) -> int:
    """The power of two to shrink by first.

    JPEG can decode straight to a half, a quarter or an eighth, which averages blocks of pixels
    just as `Image.reduce` does. Powers of two are therefore both fast and alike in all formats.
    """
    factor, least = 1, min(0.75 * max_side, _ENOUGH)
    while max(size) / factor > max_side and max(size) / (2 * factor) >= least:
        factor *= 2
    return factor


def _draft_size(image: Image.Image, factor: int) -> tuple[int, int]:
    return max(1, image.width // factor), max(1, image.height // factor)


def _shrink(image: Image.Image, factor: int, max_side: int) -> Image.Image:
    if factor > 1:
        image = image.reduce(factor)
    scale = max_side / max(image.size)
    if scale >= 1:
        return image
    size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
    return image.resize(size, Image.Resampling.BICUBIC)


def orientation_of(image: Image.Image) -> int:
    """The EXIF orientation, 1 to 8."""
    try:
        orientation = int(image.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # Broken metadata leaves the picture itself usable.
        return 1
    return orientation if orientation in _TURN_UPRIGHT else 1
