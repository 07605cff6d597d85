import csv
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from dentalscreen.cli.main import app

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def screen(model_file, tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path / "photos")
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(app, ["screen", "--model", str(model_file), *words])


def test_the_table_says_what_where_and_how_sure(screen):
    run = screen("photos")
    rows = {line.split()[0]: " ".join(line.split()[1:]) for line in run.stdout.splitlines() if line}
    assert run.exit_code == 0
    assert rows["Photo"] == "Caries Calculus Discoloration Result"
    assert rows["photos/caries.jpg"].startswith("95% 1% 1% caries at x=27")
    assert rows["photos/clean.jpg"] == "1% 1% 1% nothing seen"
    assert rows["photos/closed-lips.jpg"].startswith("- - - retake: No teeth")
    assert rows["5"] == "photos: 1 caries, 1 calculus, 1 discoloration, 1 nothing seen, 1 retake."
    assert "hidden decay were not checked" in run.stdout
    assert "healthy" not in run.stdout


@pytest.mark.parametrize("options", [[], ["--out", "survey"]])
def test_json_is_the_python_result_and_nothing_else(screen, screener, options):
    run = screen("photos", "--json", *options)
    expected = [result.model_dump(mode="json") for result in screener.screen_many("photos")]
    assert [json.loads(line) for line in run.stdout.splitlines()] == expected


@pytest.mark.parametrize("options", [[], ["--json"], ["--out", "survey"]])
def test_an_unreadable_file_gives_status_1_and_the_batch_goes_on(screen, options):
    Path("photos/a.jpg").touch()
    run = screen("photos", *options)
    assert run.exit_code == 1
    assert "The file is empty" in run.stdout
    assert "discoloration.jpg" in run.stdout


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "Missing argument"),
        (["photos", "nowhere"], "nowhere does not exist"),
        (["photos/README.md"], "No photos"),
        (["photos", "--model", "photos/clean.jpg"], "not an ONNX model"),
        (["photos", "--people", "folders"], "Add --out"),
    ],
)
def test_a_wrong_call_gives_status_2(screen, words, cause):
    run = screen(*words)
    assert (run.exit_code, run.stdout) == (2, "")
    assert cause in run.stderr


def test_a_survey_inside_the_photo_folder_is_not_screened_again(screen):
    for _ in range(2):
        assert screen("photos", "--out", "photos/survey").exit_code == 0
    with Path("photos/survey/photos.csv").open(encoding="utf-8-sig") as sheet:
        assert len(list(csv.DictReader(sheet))) == 5
    assert "caries.jpg" in Path("photos/survey/report.html").read_text(encoding="utf-8")
    assert len(screen("photos", "--json").stdout.splitlines()) == 5


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_gets_a_progress_bar_that_stays_out_of_the_json(model_file):
    terminal, program_end = os.openpty()
    run = subprocess.run(
        [sys.executable, "-m", "dentalscreen", "screen", EXAMPLES, "--json", "--model", model_file],
        stdout=subprocess.PIPE,
        stderr=program_end,
        env=os.environ | {"TERM": "xterm", "COLUMNS": "50"},
        check=True,
    )
    os.close(program_end)
    assert b"Screening" in os.read(terminal, 10_000)
    os.close(terminal)
    assert len([json.loads(line) for line in run.stdout.splitlines()]) == 5
