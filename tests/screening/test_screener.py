from functools import cache
from zipfile import ZipFile

import numpy as np
import onnx
import pytest
from PIL import Image, ImageFilter

from dentalscreen import Screener
from dentalscreen.errors import InputError
from dentalscreen.screening import CONDITIONS, describe
from tests.support import SLIGHT, TRACE, draw_mouth, draw_no_teeth, encoded, write_model
from tests.support.files import SAVERS

SPOILT = {
    "No teeth": lambda: draw_no_teeth().image,
    "blurred": lambda: draw_mouth().image.filter(ImageFilter.GaussianBlur(12)),
    "dark": lambda: draw_mouth().image.point(lambda level: level // 16),
    "small": lambda: draw_mouth().image.resize((48, 36)),
}


@cache
def decayed():
    return draw_mouth("caries", seed=1)


def assert_box_near(result, box, tolerance):
    (region,) = result.conditions["caries"].regions
    assert region.box == pytest.approx(box, abs=tolerance)


@pytest.mark.parametrize("finding", CONDITIONS)
def test_a_finding_is_labelled_and_boxed(screener, finding):
    result = screener.screen(draw_mouth(finding).image)
    assert (result.status, result.label, result.reason) == ("ok", finding, None)
    for name, condition in result.conditions.items():
        assert condition.present == condition.strong == bool(condition.regions) == (name == finding)
    assert describe(result) == f"Signs of {finding}."


def test_nothing_seen_is_not_worded_as_healthy(screener):
    result = screener.screen(draw_mouth().image)
    assert result.label == "healthy"
    assert describe(result) == "No caries, calculus or discoloration seen in this photo."


def test_weak_and_uncertain_findings_are_marked(screener):
    weak = screener.screen(draw_mouth("caries", extent=SLIGHT).image).conditions["caries"]
    assert (weak.present, weak.strong) == (True, False)
    trace = screener.screen(draw_mouth("caries", extent=TRACE).image)
    assert (trace.label, trace.uncertain) == ("healthy", True)
    assert "a dentist should look" in describe(trace)


@pytest.mark.parametrize("cause", SPOILT)
def test_a_refused_photo_has_advice_and_no_finding(screener, cause):
    result = screener.screen(SPOILT[cause]())
    assert (result.status, result.label, result.conditions) == ("retake", None, {})
    assert cause in result.reason


@pytest.mark.parametrize("kind", SAVERS)
def test_every_format_gets_the_same_result(screener, kind):
    result = screener.screen(SAVERS[kind](decayed().image))
    assert (result.label, result.size) == ("caries", (640, 480))
    assert_box_near(result, decayed().boxes["caries"][0], tolerance=12)


def test_boxes_are_in_pixels_of_the_upright_original(screener):
    large = decayed().image.resize((2560, 1920))
    result = screener.screen(SAVERS["jpeg turned"](large))
    assert result.size == (2560, 1920)
    assert_box_near(result, [4 * side for side in decayed().boxes["caries"][0]], tolerance=28)


def test_paths_bytes_images_and_arrays_agree(screener, tmp_path):
    path = tmp_path / "mouth.png"
    decayed().image.save(path)
    sources = [path, str(path), path.read_bytes(), Image.open(path), np.asarray(decayed().image)]
    results = list(screener.screen_many(sources))
    assert [result.file for result in results] == [str(path), str(path), None, None, None]
    assert all(result.conditions == results[0].conditions != {} for result in results)


def test_a_batch_takes_folders_and_archives_and_goes_on_past_bad_files(screener, tmp_path):
    with ZipFile(tmp_path / "b.zip", "w") as archive:
        archive.writestr("1.jpg", encoded(decayed().image))
    (tmp_path / "a.jpg").touch()
    results = screener.screen_many([tmp_path / "gone.jpg", tmp_path, tmp_path / "b.zip"])
    assert [result.status for result in results] == ["unreadable", "unreadable", "ok", "ok"]
    assert [result.label for result in screener.screen_many(str(tmp_path))] == [None, "caries"]


def test_a_model_may_have_other_classes_and_another_size(tmp_path):
    names = ["chip", "plaque", "stain"]
    model = write_model(
        tmp_path / "m.onnx", classes=[*names, "healthy"], conditions=names, input_size=320
    )
    result = Screener(model).screen(decayed().image)
    assert (result.label, list(result.conditions)) == ("chip", names)


def test_a_model_without_a_photo_check_runs_behind_the_default(default_model, tmp_path):
    screener = Screener(write_model(tmp_path / "m.onnx", photo_check=False))
    black = Image.new("RGB", (640, 480))
    assert screener.screen(black).status == "retake"
    assert screener.screen(black).reason == Screener().screen(black).reason


def test_a_model_that_outputs_nan_gives_no_all_clear(model_file, tmp_path):
    model = onnx.load(model_file)
    next(t for t in model.graph.initializer if t.name == "span").float_data[0] = np.nan
    onnx.save(model, tmp_path / "m.onnx")
    with pytest.raises(InputError, match="no valid probabilities"):
        Screener(tmp_path / "m.onnx").screen(decayed().image)


def test_unusable_model_files_name_the_cause(model_file, tmp_path):
    path = tmp_path / "m.onnx"
    with pytest.raises(InputError, match="no model file"):
        Screener(path)
    path.write_bytes(model_file.read_bytes()[:500])
    with pytest.raises(InputError, match="not an ONNX model"):
        Screener(path)
    foreign = onnx.load(model_file)
    del foreign.metadata_props[:]
    onnx.save(foreign, path)
    with pytest.raises(InputError, match="metadata is missing"):
        Screener(path)
    with pytest.raises(InputError, match="Install a later"):
        Screener(write_model(path, format_version=2))
    with pytest.raises(InputError, match="lacks these outputs: retake"):
        Screener(write_model(path, photo_check=False, retake_advice={"dark": "Use a torch."}))
