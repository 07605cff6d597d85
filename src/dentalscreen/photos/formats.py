"""The image formats and sizes that are accepted."""

from typing import IO

import pillow_heif
from PIL import Image, ImageFile, UnidentifiedImageError

from dentalscreen.errors import InputError

MAX_PIXELS = 250_000_000
MAX_FILE_BYTES = 1_000_000_000

# Pillow would also hand PostScript to Ghostscript and try dozens of rare parsers.
FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "GIF", "AVIF", "HEIF", "TIFF")
EXTENSIONS = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".webp", ".bmp", ".gif"),
    *(".avif", ".heic", ".heif", ".hif", ".tif", ".tiff"),
)

JPEG_START, JPEG_END = b"\xff\xd8", b"\xff\xd9"

# An embedded thumbnail is never used: it can be stale, and is compressed much harder.
# Callers already have a thread a core; the library's own threads would only add memory.
pillow_heif.register_heif_opener(
    thumbnails=False, depth_images=False, aux_images=False, decode_threads=0
)
if Image.MAX_IMAGE_PIXELS is not None:  # Pillow's own limit refuses a 200-megapixel phone photo.
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)


class UnreadablePhoto(InputError):
    """A file cannot be decoded. The message gives the cause and what to do."""


def open_image(stream: IO[bytes]) -> ImageFile.ImageFile:
    """Read the header only, whatever the file's extension says."""
    too_large = UnreadablePhoto(
        f"The photo has more than {MAX_PIXELS // 10**6} megapixels. Save a smaller copy."
    )
    try:
        image = Image.open(stream, formats=FORMATS)
    except Image.DecompressionBombError:
        raise too_large from None
    except UnidentifiedImageError:
        raise UnreadablePhoto(
            "The file is cut off, damaged, or not a JPEG, HEIC, PNG, WebP, AVIF, TIFF, BMP or GIF "
            "photo. Copy it from the camera again."
        ) from None
    if image.width * image.height > MAX_PIXELS:
        raise too_large
    return image


def check_file_size(size: int) -> None:
    if size == 0:
        raise UnreadablePhoto("The file is empty. Copy it from the camera again.")
    if size > MAX_FILE_BYTES:
        raise UnreadablePhoto(
            f"The file is larger than {MAX_FILE_BYTES // 10**9} GB. Save a smaller copy."
        )
