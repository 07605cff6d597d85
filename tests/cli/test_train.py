"""`train` around a recipe that writes the fixture model and notes what it was given."""

import csv
import json

import pytest
from typer.testing import CliRunner

from dentalscreen.cli.main import app
from dentalscreen.training.export import training_record
from dentalscreen.training.fit import run_folder
from dentalscreen.training.recipes import RECIPES
from tests.support import write_model


@pytest.fixture
def lessons(monkeypatch):
    """The data set of each training run."""
    given = []

    def recipe(dataset, options):
        given.append(dataset)
        (folder := run_folder(dataset, options)).mkdir(parents=True)
        (folder / "stage.ckpt").touch()
        history = [{"stage": "only", "epoch": 1, "train_loss": 1.0, "val_loss": 2.0}]
        record = training_record(dataset, recipe="rules", seed=options.seed, history=history)
        write_model(options.out, training=record)

    for name in ("default", "quick"):
        monkeypatch.setitem(RECIPES, name, recipe)
    return given


@pytest.fixture
def copied(corpus, tmp_path):
    """A sheet of 12 mouths, each of which is there three times."""
    with (corpus / "labels.csv").open() as sheet:
        rows = [row for row in csv.DictReader(sheet) if row["label"] and row["split"] == "test"]
    lines = ["file,label,group"]
    for row in rows:
        for copy in "abc":
            (tmp_path / f"{row['group']}{copy}.jpg").write_bytes(
                (corpus / row["file"]).read_bytes()
            )
            lines.append(f"{row['group']}{copy}.jpg,{row['label']},{row['group']}")
    (tmp_path / "copies.csv").write_text("\n".join(lines))
    return tmp_path / "copies.csv"


def train(data, out, *options, status=0):
    result = CliRunner().invoke(app, ["train", str(data), "--out", str(out), *map(str, options)])
    assert result.exit_code == status, result.output + repr(result.exception)
    return result.output


def report(out):
    return json.loads((out.with_suffix(".report") / "evaluation.json").read_text())


def groups(dataset, *splits):
    return {example.group for example in dataset.examples if example.split in splits}


def test_a_model_is_tested_and_its_checkpoints_are_removed(corpus, tmp_path, lessons):
    (tmp_path / "m.run").mkdir()
    (tmp_path / "m.run" / "notes.txt").write_text("mine")

    output = train(corpus, tmp_path / "m.onnx")

    assert "the test split: 15 photos" in output
    assert report(tmp_path / "m.onnx")["models"][0]["training"]["photos"] == {
        "train": 30,
        "val": 15,
    }
    assert [path.name for path in (tmp_path / "m.run").iterdir()] == ["notes.txt"]


def test_adapting_prints_figures_before_and_after(corpus, tmp_path, lessons):
    confused = write_model(
        tmp_path / "old.onnx", classes=["calculus", "caries", "discoloration", "healthy"]
    )

    output = train(corpus, tmp_path / "m.onnx", "--from", confused)

    comparison = output[output.index("Before and after") :].splitlines()
    row = next(line for line in comparison if line.startswith("Balanced accuracy")).split()
    assert (row[2], row[5]) == ("0.500", "1.000")


def test_a_source_that_is_left_out_is_only_tested(corpus, tmp_path, lessons):
    train(corpus, tmp_path / "m.onnx", "--leave-out", "north")

    assert {e.split for e in lessons[0].examples if e.source == "north"} == {"test"}
    assert sum(report(tmp_path / "m.onnx")["photos"].values()) == 24
    assert report(tmp_path / "m.onnx")["protocol"] == "the left-out source north"


def rewritten(sheet, change):
    """The sheet with `change` applied to each row; `None` drops the row."""
    with sheet.open() as file:
        rows = list(filter(None, map(change, csv.DictReader(file))))
    sheet.write_text("\n".join(",".join(row) for row in [rows[0], *(r.values() for r in rows)]))
    return sheet


def test_leaving_out_the_only_source_of_a_class_is_refused(copied, tmp_path, lessons):
    rewritten(copied, lambda row: row | {"source": row["label"]})

    output = train(copied, tmp_path / "m.onnx", "--leave-out", "caries", status=2)

    assert "no photo of caries is left" in output


def test_conditions_cannot_be_learnt_without_photos_that_lack_them(copied, tmp_path, lessons):
    rewritten(copied, lambda row: row["label"] != "healthy" and row)

    assert "known to be free of caries" in train(copied, tmp_path / "m.onnx", status=2)
    assert not lessons


def test_photos_without_labels_are_refused(copied, tmp_path, lessons):
    rewritten(copied, lambda row: row | {"label": ""})

    assert "no class besides healthy" in train(copied, tmp_path / "m.onnx", status=2)


def test_extra_labels_are_not_reported_on_when_val_stands_in_for_test(copied, tmp_path, lessons):
    rewritten(copied, lambda row: row | {"split": "train"})
    extra = tmp_path / "extra.csv"
    extra.write_bytes(copied.read_bytes())
    rewritten(extra, lambda row: {"file": row["file"], "calculus": "0"})

    train(copied, tmp_path / "m.onnx", "--extra-labels", extra)

    assert all("calculus" in example.conditions for example in lessons[0].examples)
    predictions = json.loads((tmp_path / "m.report" / "predictions.json").read_text())
    decayed = [p["true_conditions"] for p in predictions if p["true_label"] == "caries"]
    assert decayed and all(known == {"caries": True} for known in decayed)


def test_accuracy_on_fewer_classes_is_not_compared(corpus, tmp_path, lessons):
    other = write_model(tmp_path / "old.onnx", classes=["caries", "plaque", "stain", "healthy"])

    output = train(corpus, tmp_path / "m.onnx", "--from", other)

    comparison = output[output.index("Before and after") :].splitlines()
    assert next(line for line in comparison if line.startswith("Accuracy")).split()[1] == "–"


def test_folds_test_every_photo_once_and_keep_copies_together(copied, tmp_path, lessons):
    output = train(copied, tmp_path / "m.onnx", "--folds", 3)

    predictions = json.loads((tmp_path / "m.report" / "predictions.json").read_text())
    assert len(predictions) == len({photo["file"] for photo in predictions}) == 36
    assert all(groups(fold, "test").isdisjoint(groups(fold, "train", "val")) for fold in lessons)
    assert report(tmp_path / "m.onnx")["trained_on"]["value"] == 0
    assert "Mean ± SD" in output and "Warning" not in output
    assert (tmp_path / "m.onnx").read_bytes() == (tmp_path / "m.folds/fold-1.onnx").read_bytes()


def test_a_split_by_file_states_its_leak(copied, tmp_path, lessons):
    output = train(copied, tmp_path / "m.onnx", "--folds", 3, "--split-by-file")

    leaked = sum(
        example.group in groups(fold, "train")
        for fold in lessons
        for example in fold.subset("test").examples
    )
    assert leaked > 18
    warning = f"For {leaked} of these 36 photos ({leaked / 36:.1%})"
    assert warning in output
    assert warning in (tmp_path / "m.report" / "evaluation.html").read_text()


def test_folds_run_singly_are_gathered_unless_the_settings_differ(copied, tmp_path, lessons):
    out = tmp_path / "m.onnx"
    train(copied, out, "--folds", 2, "--fold", 2)
    assert (len(lessons), out.exists()) == (1, False)

    train(copied, out, "--folds", 2)
    assert (len(lessons), len(report(out)["folds"])) == (2, 2)

    train(copied, out, "--folds", 2, "--fold", 2, "--epochs", 3)
    assert len(lessons) == 3


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--recipe", "fast"], "no recipe 'fast'"),
        (["--split-by-file"], "need --folds"),
        (["--folds", 3, "--fold", 4], "from 1 to 3"),
        (["--leave-out", "east"], "north, not-teeth, south"),
        (["--from", "missing.onnx"], "no model file"),
        (["--out", "labels.csv"], "ends in .onnx"),
    ],
)
def test_a_wrong_call_is_refused_before_training(corpus, tmp_path, lessons, options, cause):
    assert cause in train(corpus, tmp_path / "m.onnx", *options, status=2)
    assert not lessons


def test_the_starting_model_is_never_overwritten(corpus, model_file, lessons):
    assert "another name" in train(corpus, model_file, "--from", model_file, status=2)
