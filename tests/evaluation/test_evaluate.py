"""Whole evaluations of the fixture model on drawings."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageOps

from dentalscreen.datasets import fingerprint, load_dataset
from dentalscreen.errors import InputError
from dentalscreen.evaluation import Evaluation, evaluate, write_report
from dentalscreen.evaluation.robustness import CHANGES
from dentalscreen.screening import TrainingRecord
from tests.support import write_model


@pytest.fixture(scope="module")
def dataset(corpus):
    return load_dataset(corpus)


def pick(dataset, label, split="test"):
    return [example for example in dataset.subset(split).examples if example.label == label]


def having(dataset, *examples):
    return replace(dataset, examples=examples)


def model_trained_on(examples, path):
    prints = [fingerprint(example) for example in examples]
    record = TrainingRecord(recipe="rules", data="drawn", seed=0, photos={}, fingerprints=prints)
    return write_model(path, training=record)


def test_the_test_split_is_measured_by_default(dataset, model_file):
    result = evaluate(dataset, model_file)

    assert sum(result.photos.values()) == 15
    assert result.with_check.labels.balanced_accuracy.value == 1
    assert result.with_check.conditions["caries"].region_on_lesion.value == 1
    assert result.sources["south"].conditions["caries"].auc.photos == 8
    assert (result.refusals.with_teeth.value, result.refusals.not_teeth.value) == (0, 1)
    assert 0.6 < result.teeth_dice.value < 1
    assert result.robustness is None


def test_a_missed_photo_with_two_conditions_is_among_the_worst_errors(
    dataset, model_file, tmp_path
):
    missed, right, _ = pick(dataset, "healthy")
    conditions = {"caries": True, "calculus": True, "discoloration": False}
    data = having(dataset, replace(missed, label=None, conditions=conditions), right)

    page = write_report(evaluate(data, model_file), data, tmp_path)

    assert "caries and calculus, called <b>healthy</b>" in page.read_text()


def test_a_model_without_a_check_is_scored_with_and_without_the_default_one(
    dataset, model_file, tmp_path, monkeypatch
):
    monkeypatch.setattr("dentalscreen.screening.screener.DEFAULT_MODEL", model_file)
    whole, shrunk, _ = pick(dataset, "healthy")
    Image.open(shrunk.path).resize((80, 60)).save(tmp_path / "small.png")
    data = having(dataset, whole, replace(shrunk, path=tmp_path / "small.png"))

    result = evaluate(data, write_model(tmp_path / "plain.onnx", photo_check=False))

    assert result.with_check.labels.accuracy.value == 0.5
    assert result.without_check.labels.accuracy.value == 1
    assert result.refusals.causes == {"small": 1}


def test_photos_that_were_trained_on_are_pointed_out(dataset, tmp_path):
    learnt, same_person_learnt, *_ = pick(dataset, "caries", "train")
    new, same_person, copy = pick(dataset, "calculus")
    ImageOps.mirror(Image.open(learnt.path)).save(tmp_path / "copy.png")
    data = having(
        dataset,
        same_person_learnt,
        new,
        replace(same_person, group=same_person_learnt.group),
        replace(copy, path=tmp_path / "copy.png"),
    )

    result = evaluate(data, model_trained_on([learnt, same_person_learnt], tmp_path / "m.onnx"))

    assert [photo.trained_on for photo in result.predictions] == [False, True, True]
    assert "2 of these 3 photos (66.7%)" in result.warnings[0]


def test_photos_without_teeth_are_told_apart_by_kind(dataset, tmp_path):
    names = ["xray-1.jpg", "xray-2.jpg", "eye_07.jpg", "eye_08.jpg"]
    photos = [
        pick(dataset, None, "train")[0],
        *pick(dataset, "healthy")[:2],
        pick(dataset, None)[0],
    ]
    examples = [replace(e, file=n, teeth=False) for e, n in zip(photos, names, strict=True)]

    model = model_trained_on(examples[:1], tmp_path / "m.onnx")
    refusals = evaluate(having(dataset, *examples), model).refusals

    by_kind = {kind: figure.value for kind, figure in refusals.not_teeth_by_kind.items()}
    assert by_kind == {"eye": 0.5, "xray": 0}
    assert refusals.not_teeth_of_new_kinds.value == 0.5


def test_robustness_screens_changed_photos(dataset, model_file):
    data = having(dataset, *pick(dataset, "caries")[:2], *pick(dataset, "healthy")[:2])

    robustness = evaluate(data, model_file, robustness=True).robustness

    assert robustness.same_label["mirrored"].value == 1
    assert robustness.same_label["warmed"].value == 0  # The fixture goes by colour alone.
    assert robustness.called_healthy["blurred"].value == 0
    assert robustness.refused["darkened"].value == 1


def test_the_changes_have_the_stated_sizes():
    photo = Image.new("RGB", (550, 400), (0, 0, 255))

    assert CHANGES["thumbnail"](photo).size == (275, 200)
    assert CHANGES["turned"](photo).size == (400, 550)
    assert (np.asarray(CHANGES["quarter_frame"](photo)) == (0, 0, 255)).all(axis=2).mean() == 0.25


def test_what_is_left_out_is_said(dataset, model_file, tmp_path):
    (tmp_path / "empty.jpg").touch()
    good, broken, foreign = pick(dataset, "caries")
    broken, foreign = replace(broken, path=tmp_path / "empty.jpg"), replace(foreign, label="ulcer")

    result = evaluate(having(dataset, good, broken, foreign), model_file)

    assert list(result.unreadable) == [broken.file]
    assert result.with_check.labels.accuracy.photos == 1
    assert any("no class ulcer" in warning for warning in result.warnings)
    assert any("could not be read" in warning for warning in result.warnings)


def test_a_wrong_split_or_unrelated_classes_are_refused(dataset, model_file):
    with pytest.raises(InputError, match="test, train, val, all"):
        evaluate(dataset, model_file, split="holdout")
    cats = replace(having(dataset, *pick(dataset, "caries")), classes=("cat",), conditions=("cat",))
    with pytest.raises(InputError, match="no name in common"):
        evaluate(cats, model_file)


def test_the_report_is_self_contained_and_shows_names_as_text(dataset, model_file, tmp_path, page):
    hostile = "<img src=x onerror=alert(1)>$\\frac$"
    wrong, *healthy = pick(dataset, "healthy")
    wrong = replace(wrong, file=hostile, source=hostile, label="caries")
    data = having(dataset, wrong, *healthy, *pick(dataset, "caries"))
    result = evaluate(data, model_file)

    requests = []
    page.on("request", lambda request: requests.append(request.url))
    address = write_report(result, data, tmp_path).as_uri()
    page.goto(address)

    assert [url for url in requests if not url.startswith("data:")] == [address]
    assert page.locator(".errors figcaption").inner_text().endswith(hostile)
    assert page.locator(".plots img").count() == 4
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    saved = Evaluation.model_validate_json((tmp_path / "evaluation.json").read_bytes())
    assert saved.with_check == result.with_check
