"""One picture, saved in the ways that cameras and editors save it."""

import struct
import zlib
from io import BytesIO

import numpy as np
from PIL import ExifTags, Image, ImageCms

from tests.support.drawings import encoded


def exif_with(orientation=1):
    """EXIF as a phone writes it, with a maker and a place."""
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    exif[ExifTags.Base.Make] = "SecretPhone"
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitude] = (12.0, 34.0, 56.0)
    return exif.tobytes()


def display_p3_profile() -> bytes:
    """The sRGB profile with Display P3's primaries in place of its own."""
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    for tag, xyz in {
        b"rXYZ": (0.51512, 0.24120, -0.00105),
        b"gXYZ": (0.29198, 0.69225, 0.04189),
        b"bXYZ": (0.15710, 0.06657, 0.78407),
    }.items():
        (offset,) = struct.unpack_from(">I", profile, profile.index(tag) + 4)
        struct.pack_into(">3i", profile, offset + 8, *(round(value * 65536) for value in xyz))
    return bytes(profile)


def in_display_p3(image):
    p3 = ImageCms.ImageCmsProfile(BytesIO(display_p3_profile()))
    return ImageCms.profileToProfile(image, ImageCms.createProfile("sRGB"), p3)


def png(width, height, rows=b"", *, depth=8, colour_type=2) -> bytes:
    """Pillow cannot write 16-bit colour, or a header without its pixels."""

    def chunk(kind, body):
        return len(body).to_bytes(4) + kind + body + zlib.crc32(kind + body).to_bytes(4)

    header = struct.pack(">IIBBBBB", width, height, depth, colour_type, 0, 0, 0)
    chunks = chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows, 1)) + chunk(b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + chunks


def _png_16_bit(image):
    rows = (np.asarray(image, np.uint16) * 257).astype(">u2")
    return png(*image.size, b"".join(b"\0" + row.tobytes() for row in rows), depth=16)


def _in_256_colours(image):
    return image.quantize(method=Image.Quantize.MEDIANCUT)


def _on_its_side(image, file_format, **options):
    turned = image.transpose(Image.Transpose.ROTATE_90)
    return encoded(turned, file_format, exif=exif_with(orientation=6), **options)


_QUICK_HEIC = {"quality": 75, "enc_params": {"preset": "ultrafast"}}

SAVERS = {
    "jpeg": encoded,
    "jpeg progressive": lambda image: encoded(image, progressive=True),
    "jpeg cmyk": lambda image: encoded(image.convert("CMYK")),
    "jpeg turned": lambda image: _on_its_side(image, "JPEG"),
    "jpeg p3": lambda image: encoded(in_display_p3(image), icc_profile=display_p3_profile()),
    "mpo": lambda image: encoded(image, "MPO", save_all=True, append_images=[image.rotate(180)]),
    "png": lambda image: encoded(image, "PNG", compress_level=1),
    "png alpha": lambda image: encoded(image.convert("RGBA"), "PNG", compress_level=1),
    "png palette": lambda image: encoded(_in_256_colours(image), "PNG", compress_level=1),
    "png 16-bit": _png_16_bit,
    "png turned": lambda image: _on_its_side(image, "PNG", compress_level=1),
    "webp": lambda image: encoded(image, "WEBP", method=0),
    "webp turned": lambda image: _on_its_side(image, "WEBP", method=0),
    "avif": lambda image: encoded(image, "AVIF", speed=10),
    "avif turned": lambda image: _on_its_side(image, "AVIF", speed=10),
    "heic turned": lambda image: _on_its_side(image, "HEIF", **_QUICK_HEIC),
    "heic p3": lambda image: encoded(
        in_display_p3(image), "HEIF", icc_profile=display_p3_profile(), **_QUICK_HEIC
    ),
    "heic p3 without a profile": lambda image: encoded(
        in_display_p3(image), "HEIF", icc_profile=None, color_primaries=12, **_QUICK_HEIC
    ),
    "tiff turned": lambda image: _on_its_side(image, "TIFF", quality=None),
    "bmp": lambda image: encoded(image, "BMP"),
}
