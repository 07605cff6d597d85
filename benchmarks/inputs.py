"""Make benchmark inputs from the corpus's `test` photos, on which nothing was tuned."""

import csv
import random
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from io import BytesIO
from pathlib import Path
from shutil import rmtree
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
from PIL import Image, ImageOps

from dentalscreen.photos import decode
from tests.support.files import display_p3_profile, exif_with


@dataclass(frozen=True)
class Kind:
    name: str
    size: tuple[int, int]
    suffix: str
    options: dict[str, object]
    distinct: int
    """How many different pictures are encoded. Further files repeat them."""
    grain: int = 0
    """Sensor noise. Without it an enlarged photo is far smaller and quicker than a phone's."""


_12_MP = (4032, 3024)
SMALL = Kind("small", (640, 480), ".jpg", {"format": "JPEG", "quality": 90}, distinct=500)
LARGE = Kind("large", _12_MP, ".jpg", {"format": "JPEG", "quality": 90}, distinct=24, grain=8)
_TURNED_P3 = {"icc_profile": display_p3_profile(), "exif": exif_with(orientation=6)}
WIDE_COLOUR = replace(LARGE, name="wide-colour", options=LARGE.options | _TURNED_P3)
LARGER = replace(LARGE, name="larger", size=(4624, 3468))
FORWARDED = replace(SMALL, name="forwarded", size=(1280, 960), grain=4)
PNG = Kind("png", _12_MP, ".png", {"format": "PNG", "compress_level": 1}, distinct=2, grain=8)
_AS_IPHONES_DO = {"format": "HEIF", "tile_size": 512, "enc_params": {"preset": "ultrafast"}}
HEIC = Kind("heic", _12_MP, ".heic", {**_AS_IPHONES_DO, "quality": 42}, distinct=2, grain=8)


def photo_folder(corpus: Path, work: Path, kind: Kind, count: int) -> Path:
    """`count` files, five to a person's folder. No two are equal, so a survey skips none."""
    folder = work / f"{kind.name}-{count}"
    if not folder.exists():
        with _built_aside(folder) as draft, ProcessPoolExecutor() as pool:
            sources = _test_photos(corpus)[: min(count, kind.distinct)]
            list(pool.map(partial(_write_copies, kind, draft, count, sources), range(len(sources))))
    return folder


def zipped(folder: Path) -> Path:
    path = folder.with_suffix(".zip")
    if not path.exists():
        with (
            _built_aside(path) as draft,
            ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as zip_,
        ):
            for photo in sorted(folder.glob("*/*")):
                zip_.write(photo, photo.relative_to(folder))
    return path


def labelled_set(corpus: Path, work: Path, count: int) -> Path:
    """A sheet of `count` of the corpus's rows. Past the corpus's size, rows are cropped copies."""
    folder = work / f"labelled-{count}"
    if not folder.exists():
        rows = _shuffled_rows(corpus)
        rows = [rows[n % len(rows)] | {"round": n // len(rows)} for n in range(count)]
        with _built_aside(folder) as draft, ProcessPoolExecutor() as pool:
            draft.mkdir()
            rows = list(pool.map(partial(_copy_row, corpus, draft), rows, chunksize=50))
            with (draft / "labels.csv").open("w", newline="") as sheet:
                writer = csv.DictWriter(sheet, list(rows[0]))
                writer.writeheader()
                writer.writerows(rows)
    return folder


@contextmanager
def _built_aside(path: Path) -> Iterator[Path]:
    """So that an interrupted run leaves nothing that looks complete."""
    draft = path.with_name(f"{path.name}.partial")
    rmtree(draft, ignore_errors=True)
    draft.parent.mkdir(parents=True, exist_ok=True)
    yield draft
    draft.rename(path)


def _shuffled_rows(corpus: Path) -> list[dict]:
    with (corpus / "labels.csv").open(newline="") as sheet:
        rows = list(csv.DictReader(sheet))
    random.Random(0).shuffle(rows)
    return rows


def _test_photos(corpus: Path) -> list[Path]:
    rows = _shuffled_rows(corpus)
    return [corpus / row["file"] for row in rows if (row["split"], row["teeth"]) == ("test", "1")]


def _write_copies(kind: Kind, folder: Path, count: int, sources: list[Path], index: int) -> None:
    image = ImageOps.fit(decode(sources[index]).image, kind.size)
    if kind.grain:
        shape = (image.height, image.width, 1)
        noise = np.random.default_rng(index).integers(-kind.grain, kind.grain + 1, shape, np.int16)
        image = Image.fromarray((np.asarray(image) + noise).clip(0, 255).astype(np.uint8))
    output = BytesIO()
    image.save(output, **kind.options)
    for number in range(index, count, len(sources)):
        path = folder / f"{number // 5:05}" / f"{number:06}{kind.suffix}"
        path.parent.mkdir(parents=True, exist_ok=True)
        # An empty box is valid at the end of a HEIC file, and JPEG and PNG ignore their tails.
        path.write_bytes(output.getvalue() + b"\0\0\0\x0cfree" + number.to_bytes(4))


def _copy_row(corpus: Path, folder: Path, row: dict) -> dict:
    source, repeat = corpus / row["file"], row.pop("round")
    row["file"] = f"{repeat}-{row['file'].replace('/', '-')}"
    if repeat:
        image = decode(source).image
        ImageOps.crop(image, min(image.size) * repeat // 100).save(folder / row["file"], quality=90)
    else:
        (folder / row["file"]).write_bytes(source.read_bytes())
    return row
