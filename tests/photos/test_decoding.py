import re
from functools import cache
from io import BytesIO

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

from dentalscreen.photos import (
    MAX_FILE_BYTES,
    UnreadablePhoto,
    decode,
    encode_preview,
    strip_metadata,
)
from tests.support import draw_mouth, encoded
from tests.support.files import SAVERS, exif_with, png


@cache
def picture():
    return draw_mouth("caries", "calculus", size=(402, 301)).image


@cache
def saved(kind):
    return SAVERS[kind](picture())


def difference(one, other):
    assert one.size == other.size
    assert one.pixels.shape == other.pixels.shape
    return np.abs(one.pixels.astype(int) - other.pixels).mean()


@pytest.mark.parametrize("max_side", [None, 350, 201])
@pytest.mark.parametrize("kind", SAVERS)
def test_every_format_gives_the_same_picture(kind, max_side):
    photo = decode(saved(kind), max_side=max_side)
    assert photo.size == picture().size
    assert difference(photo, decode(picture(), max_side=max_side)) < 3


@given(st.integers(1, 900), st.integers(1, 900), st.integers(8, 400))
def test_jpeg_and_png_shrink_to_the_same_size_and_are_never_enlarged(width, height, max_side):
    image = Image.new("RGB", (width, height), "red")
    jpeg, lossless = (decode(encoded(image, f), max_side=max_side) for f in ("JPEG", "BMP"))
    assert difference(jpeg, lossless) < 1
    longer = max(width, height)
    assert min(longer, 0.75 * max_side) <= max(jpeg.image.size) <= min(longer, max_side)


@pytest.mark.parametrize(
    ("size", "decoded"),
    [
        ((1280, 960), (1280, 960)),
        ((1536, 1152), (1536, 1152)),
        ((1537, 1152), (769, 576)),
        ((2592, 1944), (1296, 972)),
        ((4032, 3024), (1008, 756)),
        ((3120, 4160), (780, 1040)),
        ((5712, 4284), (1428, 1071)),
    ],
)
@pytest.mark.parametrize("file_format", ["JPEG", "BMP"])
def test_for_the_default_model_a_photo_is_only_ever_halved(size, decoded, file_format):
    data = encoded(Image.new("L", size, 90), file_format)
    assert decode(data, max_side=1536).image.size == decoded


@pytest.mark.parametrize("orientation", range(10))
def test_orientation_agrees_with_pillow(orientation):
    data = encoded(picture(), exif=exif_with(orientation))
    upright = ImageOps.exif_transpose(Image.open(BytesIO(data)))
    assert decode(data).size == upright.size
    assert np.array_equal(decode(data).pixels, upright)


def test_sixteen_bit_grey_is_scaled_not_clipped():
    image = Image.fromarray(np.array([[0, 128 * 257, 65535]], np.uint16))
    for file_format in ("PNG", "TIFF"):
        data = encoded(image, file_format, quality=None)
        assert decode(data).pixels[0, :, 0].tolist() == [0, 128, 255]


def test_transparent_parts_are_white_whatever_lies_under_them():
    assert (decode(encoded(Image.new("RGBA", (4, 4), (9, 9, 9, 0)), "PNG")).pixels == 255).all()


def test_broken_profile_and_exif_do_not_stop_a_photo():
    data = encoded(picture(), icc_profile=b"nonsense", exif=b"Exif\0\0nonsense")
    assert difference(decode(data), decode(saved("jpeg"))) == 0


@pytest.mark.parametrize("kind", ["jpeg turned", "tiff turned", "heic turned"])
def test_the_callers_image_is_turned_upright_and_left_usable(kind):
    image = Image.open(BytesIO(saved(kind)))
    assert difference(decode(image, max_side=201), decode(saved(kind), max_side=201)) < 2
    assert max(image.size) == 402
    assert "exif" in image.info or image.format == "TIFF"


@pytest.mark.parametrize("shape", [(3, 40, 40), (40,), (1, 40, 40, 3), (0, 0, 3)])
def test_arrays_of_the_wrong_shape_are_refused(shape):
    with pytest.raises(UnreadablePhoto):
        decode(np.zeros(shape, np.uint8))


def test_float_arrays_are_refused_rather_than_guessed_at():
    with pytest.raises(UnreadablePhoto, match="uint8"):
        decode(np.zeros((40, 40, 3), np.float32))


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("kind", [kind for kind in SAVERS if kind != "mpo"])
@pytest.mark.parametrize("share", [0.001, 0.3, 0.9])
def test_a_cut_off_file_is_unreadable(kind, share):
    data = saved(kind)
    with pytest.raises(UnreadablePhoto, match="cut off"):
        decode(data[: int(len(data) * share)], max_side=100)


@pytest.mark.parametrize(
    "kind",
    [
        "jpeg",
        "jpeg progressive",
        "mpo",
        "png",
        "webp turned",
        "heic turned",
        "avif turned",
    ],
)
def test_a_copy_that_stopped_and_left_zeros_is_unreadable(kind):
    data = saved(kind)
    with pytest.raises(UnreadablePhoto, match="cut off"):
        decode(data[: len(data) // 3].ljust(len(data), b"\0"))


@pytest.mark.filterwarnings("ignore")
@given(st.sampled_from(["jpeg turned", "png", "webp turned", "bmp"]), st.data())
def test_damage_never_raises_anything_else(kind, draw):
    data = bytearray(saved(kind))
    data[draw.draw(st.integers(0, 200))] = draw.draw(st.integers(0, 255))
    try:
        assert decode(bytes(data), max_side=64).pixels.shape[2] == 3
    except UnreadablePhoto as error:
        assert str(error).endswith(".")


def test_empty_missing_and_oversized_files_name_their_cause(tmp_path):
    path = tmp_path / "photo.jpg"
    with pytest.raises(UnreadablePhoto, match="cannot be opened"):
        decode(path)
    with path.open("wb") as file:
        with pytest.raises(UnreadablePhoto, match="empty"):
            decode(path)
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(UnreadablePhoto, match="larger than 1 GB"):
        decode(path)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [16_000, 100_000])
def test_too_many_pixels_are_refused_from_the_header(side):
    with pytest.raises(UnreadablePhoto, match="250 megapixels"):
        decode(png(side, side))


@pytest.mark.filterwarnings("error")
def test_a_200_megapixel_phone_photo_is_accepted():
    photo = decode(encoded(Image.new("L", (16320, 12240), 90)), max_side=1024)
    assert (photo.size, photo.image.size) == ((16320, 12240), (1020, 765))


@pytest.mark.parametrize("kind", SAVERS)
def test_copies_show_the_same_picture_and_hold_no_metadata(kind):
    original = decode(saved(kind))
    for copy in (strip_metadata(saved(kind)), encode_preview(original)):
        assert difference(decode(copy), original) < 2.5
        assert set(Image.open(BytesIO(copy)).getexif()) <= {0x0112}
        assert b"SecretPhone" not in copy


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_rows": 1}])
def test_a_stripped_jpeg_keeps_its_exact_pixels_and_loses_comments_and_trailers(options):
    data = encoded(picture(), exif=exif_with(8), comment=b"Secret", xmp=b"<Secret/>", **options)
    copy = strip_metadata(data + b"Secret video" + saved("jpeg turned"))
    assert b"Secret" not in copy
    assert difference(decode(copy), decode(data)) == 0


def test_public_test_files_decode_upright(shared_data):
    folder = shared_data / "formats"
    listed = re.findall(
        r"^\| (\S+) \|.*?\| (\d+) x (\d+) \|", (folder / "README.md").read_text(), re.MULTILINE
    )
    photos = {name: decode(next(folder.rglob(name)), max_side=256) for name, _, _ in listed}
    assert len(photos) == len(list(folder.glob("*/*")))
    assert {name: photo.size for name, photo in photos.items()} == {
        name: (int(width), int(height)) for name, width, height in listed
    }
    for number in range(2, 9):
        assert difference(photos[f"Landscape_{number}.jpg"], photos["Landscape_1.jpg"]) < 3
    assert difference(photos["pil_sample_cmyk.jpg"], photos["pil_sample_rgb.jpg"]) < 5
