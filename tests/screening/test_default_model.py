"""What the shipped model must do, whatever its weights."""

import csv
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageFilter

from dentalscreen import Screener
from dentalscreen.photos import decode
from tests.support import draw_mouth
from tests.support.files import SAVERS

EXAMPLES = Path(__file__).parents[2] / "examples"
HEAVY = {"torch", "timm", "lightning", "onnx", "cv2", "sklearn", "matplotlib", "fastapi"}


@pytest.fixture(scope="module")
def shipped(default_model):
    return Screener()


def run_command(*words, before=(), python_options=()):
    # The package has to turn telemetry off itself, not inherit that from this process.
    environment = {name: value for name, value in os.environ.items() if "TELEMETRY" not in name}
    command = [*before, sys.executable, *python_options, "-m", "dentalscreen", *words]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=True)


def imported_by(*words):
    lines = run_command(*words, python_options=["-X", "importtime"]).stderr.splitlines()
    return {line.rpartition("|")[2].strip() for line in lines}


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace to see native code's sockets")
def test_screening_opens_no_connection(default_model, tmp_path):
    log = tmp_path / "calls.txt"
    strace = ["strace", "--follow-forks", "--trace=%network,openat", "--output", log]
    run_command("screen", EXAMPLES, "--out", tmp_path / "survey", before=strace)
    calls = log.read_text()
    assert default_model.name in calls
    assert "AF_INET" not in calls


def test_screening_imports_only_the_base_install(default_model, tmp_path):
    modules = imported_by("screen", EXAMPLES, "--out", tmp_path / "survey")
    assert "onnxruntime" in modules
    assert not modules & HEAVY


def test_help_loads_no_model_code():
    modules = imported_by("--help")
    assert "typer" in modules
    assert not modules & {*HEAVY, "onnxruntime", "numpy", "PIL", "pydantic"}


def test_the_model_is_small_enough_to_ship(default_model):
    assert default_model.stat().st_size <= 25_000_000


@pytest.mark.parametrize(
    "make",
    [
        pytest.param(lambda: Image.new("RGB", (640, 480), "black"), id="black"),
        pytest.param(lambda: Image.new("RGB", (640, 480), "white"), id="white"),
        pytest.param(lambda: Image.new("RGB", (1, 1), "white"), id="one pixel"),
        pytest.param(lambda: Image.new("RGB", (3000, 2), "pink"), id="a line"),
        pytest.param(
            lambda: np.random.default_rng(0).integers(0, 256, (480, 640, 3), np.uint8), id="noise"
        ),
        pytest.param(lambda: draw_mouth().image.filter(ImageFilter.GaussianBlur(20)), id="blurred"),
        pytest.param(lambda: draw_mouth().image.point(lambda level: level // 20), id="dark"),
        pytest.param(lambda: draw_mouth().image.resize((32, 24)), id="tiny"),
    ],
)
def test_a_picture_that_cannot_be_judged_gets_no_all_clear(shipped, make):
    assert shipped.screen(make()).status == "retake"


def test_scenes_without_teeth_are_refused(shipped, shared_data):
    assert {result.status for result in shipped.screen_many(shared_data / "formats")} == {"retake"}


def test_a_real_photo_gets_the_same_result_in_every_format(shipped, shared_data):
    with (shared_data / "corpus" / "labels.csv").open() as sheet:
        rows = [
            row for row in csv.DictReader(sheet) if (row["split"], row["caries"]) == ("val", "1")
        ]
    photos = (decode(shared_data / "corpus" / row["file"]).image for row in rows)
    screened = ((photo, shipped.screen(photo)) for photo in photos)
    photo, expected = next(
        (photo, result)
        for photo, result in screened
        if result.label == "caries" and result.conditions["caries"].strong
    )
    for kind, save in SAVERS.items():
        result = shipped.screen(save(photo))
        assert (kind, result.label, result.size) == (kind, expected.label, expected.size)
        if kind == "png palette":  # With 256 colours it is no longer quite the same picture.
            continue
        lossless = kind.startswith(("png", "tiff", "bmp"))
        for name, condition in result.conditions.items():
            wanted = expected.conditions[name].probability
            assert condition.probability == pytest.approx(wanted, abs=0 if lossless else 0.15), kind


def test_tilted_photos_of_bad_teeth_are_not_taken_for_something_else(shipped, shared_data):
    # These files are tilted, cropped and smeared copies of severe cases.
    photos = sorted((shared_data / "paper" / "discoloration").iterdir())[::15]
    refused = [result.status != "ok" for result in shipped.screen_many(photos)]
    assert np.mean(refused) < 0.12
