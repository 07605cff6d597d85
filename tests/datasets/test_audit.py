import csv
import json

import pytest
from PIL import ImageOps
from typer.testing import CliRunner

from dentalscreen.cli.main import app
from dentalscreen.datasets import load_dataset
from dentalscreen.datasets.audit import audit_dataset
from tests.datasets.scenes import save, scene

MARKUP = "test/healthy/<img src=x onerror=alert(1)>.jpg"


def run(*arguments):
    return CliRunner().invoke(app, ["audit", *map(str, arguments)])


@pytest.fixture(scope="module")
def audited(tmp_path_factory):
    data, out = tmp_path_factory.mktemp("data"), tmp_path_factory.mktemp("out")
    pictures = {
        "train/caries/a.jpg": scene(0),
        "train/caries/a again.jpg": scene(0),
        "train/caries/b.jpg": scene(1),
        MARKUP: ImageOps.mirror(scene(1)),
        "test/healthy/c.jpg": scene(2),
        "train/healthy/broken.jpg": b"not a photo",
    }
    result = run(save(data, pictures), "--out", out)
    assert result.exit_code == 0, result.output
    return out, result.stdout


def test_groups_csv_has_every_file_and_joins_the_copies(audited):
    with (audited[0] / "groups.csv").open(newline="") as file:
        header, *rows = csv.reader(file)
    groups = dict(rows)
    assert header == ["file", "group"]
    assert (len(groups), len(set(groups.values()))) == (6, 4)
    assert groups["train/caries/b.jpg"] == groups[MARKUP]


def test_each_kind_of_flaw_is_named(audited):
    out, printed = audited
    audit = json.loads((out / "audit.json").read_text())
    assert [(c["conflict"], c["splits"], c["exact"]) for c in audit["copies"]] == [
        ("labelled caries and healthy", ["train", "test"], 0),
        (None, ["train"], 1),
    ]
    assert audit["leaks"][0]["files"] == {"train": ["train/caries/b.jpg"], "test": [MARKUP]}
    assert list(audit["unreadable"]) == ["train/healthy/broken.jpg"]
    assert "1 of 2 test files share a group with train" in printed
    assert "not measured" in printed


def test_the_report_shows_the_groups_and_names_stay_text(audited, page):
    page.goto((audited[0] / "audit.html").as_uri())
    widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
    assert len(widths) == 4
    assert all(widths)
    assert MARKUP in page.locator("section").first.text_content()


def test_a_sheet_is_checked_for_people_across_splits_and_disputed_conditions(tmp_path):
    save(tmp_path, {"a.jpg": scene(0), "b.jpg": scene(1), "c.jpg": scene(1)})
    (tmp_path / "labels.csv").write_text(
        "file,person,split,label,calculus\n"
        "a.jpg,1,test,healthy,\nb.jpg,1,train,caries,1\nc.jpg,2,train,caries,0\ngone.jpg,3,val,,\n"
    )
    audit = audit_dataset(load_dataset(tmp_path))
    assert [copies.conflict for copies in audit.conflicts] == ["calculus both present and absent"]
    assert (audit.leaked("test"), audit.leaked("val")) == (1, 0)
    assert list(audit.unreadable) == ["gone.jpg"]


@pytest.mark.parametrize(
    ("clue", "change", "quality"),
    [
        ("size", lambda image: image.resize((80, 60)), 90),
        ("shape", lambda image: image.resize((100, 100)), 90),
        ("compression", lambda image: image, 40),
        ("borders", lambda image: image.rotate(20), 90),
        (None, lambda image: image, 90),
    ],
)
def test_a_planted_shortcut_is_found_and_none_is_invented(tmp_path, clue, change, quality):
    for n in range(10):
        save(tmp_path, {f"healthy/{n}.jpg": scene(n, (100, 75))}, quality=90)
        save(tmp_path, {f"caries/{n}.jpg": change(scene(n + 10, (100, 75)))}, quality=quality)
    found = {s.clue for s in audit_dataset(load_dataset(tmp_path)).shortcuts if s.found}
    assert clue in found if clue else not found
    assert ("shape" in found) == (clue == "shape")


def test_groups_written_into_the_data_are_used_and_hold_no_formula(tmp_path):
    save(tmp_path, {"=1+1.jpg": scene(0), "b.jpg": scene(0)})
    assert run(tmp_path, "--out", tmp_path).exit_code == 0
    assert "\n./=1+1.jpg,g0001" in (tmp_path / "groups.csv").read_text()
    assert [example.group for example in load_dataset(tmp_path).examples] == ["g0001", "g0001"]


def test_a_sheet_of_labels_named_groups_csv_is_not_overwritten(tmp_path):
    labels = save(tmp_path, {"a.jpg": scene(0)}) / "groups.csv"
    labels.write_text("file,group,label\na.jpg,1,caries\n")
    assert run(labels, "--out", tmp_path).exit_code == 2
    assert "caries" in labels.read_text()
