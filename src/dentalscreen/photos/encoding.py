"""JPEG copies of a decoded photo. They are upright, in sRGB, and carry no metadata."""

from io import BytesIO

from dentalscreen.photos.decoding import Photo

PREVIEW_SIDE = 1536


def encode_preview(photo: Photo, *, max_side: int = PREVIEW_SIDE) -> bytes:
    """A small copy for reports and review. At the default size the model's decode serves as is."""
    return encode_jpeg(photo.shrunk(max_side), quality=80, subsampling="4:2:0")


def encode_jpeg(photo: Photo, *, quality: int, subsampling: str) -> bytes:
    output = BytesIO()
    photo.image.save(output, "JPEG", quality=quality, subsampling=subsampling)
    return output.getvalue()
