import os
import sys
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from PIL import Image

from dentalscreen.errors import InputError
from dentalscreen.photos import UnreadablePhoto, archives, find_photos, parallel_map
from tests.support import encoded

PHOTO = encoded(Image.new("RGB", (8, 8)))
PHOTOS = {
    "a/b/Zoë 1.JPG": PHOTO,
    "a/empty.heic": b"",
    "a/no extension": PHOTO,
    "a/wrong.txt": PHOTO,
    "c.Png": PHOTO,
}
CLUTTER = {
    "._c.Png": b"\0\5\26\7",
    ".thumbnails/1.jpg": PHOTO,
    "__MACOSX/a/1.jpg": b"\0\5\26\7",
    "a/Thumbs.db": b"\xd0\xcf\x11\xe0",
    "a/blank.txt": b"",
    "weights.csv": b"BMI,age\n" + b"17,9\n" * 40,
}


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_folder(name, files):
    for inside, data in files.items():
        Path(name, inside).parent.mkdir(parents=True, exist_ok=True)
        Path(name, inside).write_bytes(data)


def write_zip(name, files):
    with ZipFile(name, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for inside, data in files.items():
            archive.writestr(inside, data)


def names(*paths, **options):
    return [photo.name for photo in find_photos(paths, **options)]


def refusal(path):
    (item,) = find_photos(path)
    with pytest.raises(UnreadablePhoto) as error:
        item.read()
    return str(error.value)


@pytest.mark.parametrize(("root", "write"), [("day", write_folder), ("day.ZIP", write_zip)])
def test_photos_are_listed_in_order_and_clutter_is_passed_over(root, write):
    write(root, CLUTTER | PHOTOS)
    found = find_photos(root)
    assert [photo.relative for photo in found] == list(PHOTOS)
    assert [photo.name for photo in found] == [f"{root}/{name}" for name in PHOTOS]
    assert found[0].read() == PHOTO


def test_archives_in_folders_are_opened_but_documents_are_not():
    Path("day").mkdir()
    write_zip("day/forms.zip", {"media/1.jpg": PHOTO})
    write_zip("day/people.xlsx", {"xl/media/logo.png": PHOTO})
    (photo,) = find_photos("day")
    assert (photo.name, photo.relative) == ("day/forms.zip/media/1.jpg", "forms.zip/media/1.jpg")


def test_overlapping_paths_and_looping_links_give_each_photo_once():
    write_folder("day", {"a/1.jpg": PHOTO})
    Path("day/a/back").symlink_to("..")
    assert names("day", "day/a", "day/a/1.jpg", Path("day").absolute()) == ["day/a/1.jpg"]


def test_an_excluded_folder_is_left_out():
    write_folder("day", {"1.jpg": PHOTO, "survey/1.jpg": PHOTO})
    assert names("day", exclude=[Path("day/survey").absolute()]) == ["day/1.jpg"]


def test_a_missing_path_is_an_error():
    with pytest.raises(InputError, match="nowhere does not exist"):
        find_photos("nowhere")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_name_in_an_old_encoding_is_still_text():
    write_folder("day", {os.fsdecode(b"Zo\xeb.jpg"): PHOTO})
    (photo,) = find_photos("day")
    assert (photo.name, photo.read()) == ("day/Zo\\xeb.jpg", PHOTO)


def test_names_from_macos_and_windows_archives_read_as_typed():
    write_zip("day.zip", {"a\\ZoXX.jpg": PHOTO})
    Path("day.zip").write_bytes(Path("day.zip").read_bytes().replace(b"ZoXX", "Zoë".encode()))
    assert names("day.zip") == ["day.zip/a/Zoë.jpg"]


def test_a_cut_off_archive_is_reported():
    write_zip("day.zip", PHOTOS)
    os.truncate("day.zip", 300)
    assert "cut off" in refusal("day.zip")


def test_an_archive_within_an_archive_is_reported():
    write_zip("day.zip", {"inner.zip": b"PK"})
    assert "inside another" in refusal("day.zip")


def test_an_archive_with_a_password_is_reported():
    write_zip("day.zip", {"1.jpg": PHOTO})
    data = bytearray(Path("day.zip").read_bytes())
    data[data.index(b"PK\1\2") + 8] |= 1
    Path("day.zip").write_bytes(data)
    assert "password" in refusal("day.zip")


def test_an_archive_that_unpacks_to_far_more_than_photos_do_is_refused():
    write_zip("day.zip", {f"{number}.jpg": bytes(10_000_000) for number in range(21)})
    assert "50 times its size" in refusal("day.zip")


def test_an_archive_with_too_many_files_is_refused(monkeypatch):
    monkeypatch.setattr(archives, "MAX_MEMBERS", 4)
    write_zip("day.zip", PHOTOS)
    assert "more than 4 files" in refusal("day.zip")


def test_threads_read_many_archives_at_once():
    Path("day").mkdir()
    contents = [f"{number}".encode() * 500 for number in range(200)]
    for person in range(20):
        write_zip(
            f"day/{person:02}.zip", {f"{n}.jpg": contents[10 * person + n] for n in range(10)}
        )
    read = parallel_map(lambda photo: photo.read(), find_photos("day"), workers=8)
    assert list(read) == contents
