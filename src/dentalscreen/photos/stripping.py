"""A full-size copy of a photo that says nothing of where, when or with what it was taken."""

import re
from io import BytesIO

from PIL import ExifTags, Image

from dentalscreen.photos.decoding import decode, orientation_of
from dentalscreen.photos.encoding import encode_jpeg
from dentalscreen.photos.formats import JPEG_END, JPEG_START, open_image

_MARKER = re.compile(rb"\xff[\xc0-\xcf\xd9-\xfe]")
_APPLICATION_DATA_OR_COMMENT = (*range(0xE0, 0xF0), 0xFE)
# These say what the colours mean, so the picture would change without them.
_COLOUR_SEGMENTS = (b"ICC_PROFILE\0", b"Adobe")
_BARE_JFIF = b"\xff\xe0\0\x10JFIF\0\1\1\0\0\1\0\1\0\0"


def strip_metadata(data: bytes) -> bytes:
    """A JPEG of the same picture, given a file that `decode` accepts.

    A JPEG keeps its exact pixels, colour profile and orientation. It loses everything else,
    further frames and a motion photo's video included. Other formats are converted.
    """
    if not data.startswith(JPEG_START):
        return encode_jpeg(decode(data), quality=95, subsampling="4:4:4")
    image = open_image(BytesIO(data))
    kept = [JPEG_START, _BARE_JFIF if "jfif" in image.info else b"", _exif(orientation_of(image))]
    marker = _MARKER.search(data, len(JPEG_START))
    while marker and marker[0] != JPEG_END:
        start, kind = marker.start(), marker[0][1]
        end = start + 2 + int.from_bytes(data[start + 2 : start + 4])
        marker = _MARKER.search(data, end)
        if kind not in _APPLICATION_DATA_OR_COMMENT:
            # A scan's pixels follow its header, up to the next marker.
            kept.append(data[start : marker.start() if marker else None])
        elif data.startswith(_COLOUR_SEGMENTS, start + 4):
            kept.append(data[start:end])
    return b"".join([*kept, JPEG_END])


def _exif(orientation: int) -> bytes:
    if orientation == 1:
        return b""
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    payload = exif.tobytes()
    return b"\xff\xe1" + (len(payload) + 2).to_bytes(2) + payload
