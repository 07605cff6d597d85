"""Find photos and decode them, the same way for screening, surveys and training."""

from dentalscreen.photos.decoding import Photo, PhotoSource, decode
from dentalscreen.photos.encoding import PREVIEW_SIDE, encode_preview
from dentalscreen.photos.finding import PhotoFile, find_photos
from dentalscreen.photos.formats import MAX_FILE_BYTES, MAX_PIXELS, UnreadablePhoto
from dentalscreen.photos.parallel import cores, parallel_map
from dentalscreen.photos.stripping import strip_metadata

__all__ = [
    "MAX_FILE_BYTES",
    "MAX_PIXELS",
    "PREVIEW_SIDE",
    "Photo",
    "PhotoFile",
    "PhotoSource",
    "UnreadablePhoto",
    "cores",
    "decode",
    "encode_preview",
    "find_photos",
    "parallel_map",
    "strip_metadata",
]
