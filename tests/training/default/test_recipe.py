"""The whole recipe, with tiny networks on drawings."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image

from dentalscreen import Screener
from dentalscreen.datasets import load_dataset
from dentalscreen.errors import InputError
from dentalscreen.photos import decode
from dentalscreen.screening import Model
from dentalscreen.training import fit
from dentalscreen.training.default import QUICK, SLIM, SLIM_SCOUT, Settings, train
from dentalscreen.training.default.graph import ScreeningGraph
from dentalscreen.training.default.lesson import Lesson
from dentalscreen.training.default.settings import Backbone, Slimming, Stage
from dentalscreen.training.export import read_weights, write_model
from dentalscreen.training.options import TrainOptions

STAGE = Stage(epochs=3, batch_size=32, learning_rate=5e-3, backbone_learning_rate=2e-3)
TINY = Settings(
    name="tiny",
    teaching=replace(STAGE, epochs=1),
    student=STAGE,
    scout=Backbone(name="mobilenetv4_conv_small_035", size=64, width=8),
    examiner=Backbone(name="test_efficientnet", size=64, width=8),
    teacher=Backbone(name="test_vit", size=64, width=8),
    pretrained=False,
    slimmings=(
        Slimming(network="scout", share=0.5, recovery=replace(STAGE, epochs=1)),
        Slimming(network="examiner", share=0.9, recovery=replace(STAGE, epochs=1)),
    ),
)


@pytest.fixture(scope="module")
def dataset(corpus):
    return load_dataset(corpus)


@pytest.fixture(scope="module")
def trained(dataset, tmp_path_factory):
    out = tmp_path_factory.mktemp("tiny") / "tiny.onnx"
    train(without_test_photos(dataset), TrainOptions(out=out), TINY)
    return out


def without_test_photos(dataset):
    """Were a test photo opened, these paths would fail."""
    hidden = [replace(e, path=e.path.parent) if e.split == "test" else e for e in dataset.examples]
    return replace(dataset, examples=tuple(hidden))


def stages(model):
    return [(row["stage"], row["epoch"]) for row in Model(model).metadata.training.history]


def test_every_stage_runs_and_the_file_screens(trained, dataset):
    assert stages(trained) == [
        ("teacher, first look", 1),
        ("teacher", 1),
        *(("student", epoch) for epoch in (1, 2, 3)),
        ("slim scout", 1),
        ("slim examiner", 1),
    ]
    screener = Screener(trained)
    assert screener.model.has_photo_check
    assert screener.model.metadata.training.photos == {"train": 30, "val": 15}
    assert screener.screen(dataset.examples[0].path).status in ("ok", "retake")


def test_an_interrupted_run_resumes_where_it_stopped(dataset, tmp_path, monkeypatch):
    monkeypatch.setattr(fit, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    started, start_epoch = [], Lesson.on_train_epoch_start

    def watched(lesson):
        started.append((lesson.scout is not None, lesson.current_epoch))
        if len(started) == 5:
            raise OSError("the power went")
        start_epoch(lesson)

    monkeypatch.setattr(Lesson, "on_train_epoch_start", watched)
    options = TrainOptions(out=tmp_path / "m.onnx")
    with pytest.raises(OSError, match="power"):
        train(dataset, options, TINY)
    train(dataset, options, TINY)

    assert started[4:] == [(True, 2), (True, 2), (False, 0), (False, 0)]
    assert stages(options.out)[2:5] == [("student", 1), ("student", 2), ("student", 3)]


def test_adapting_learns_but_keeps_the_scout_and_the_classes(trained, dataset, tmp_path):
    two_classes = replace(
        dataset,
        classes=("caries", "healthy"),
        conditions=("caries",),
        examples=tuple(e for e in dataset.examples if e.label in ("caries", "healthy")),
    )
    options = TrainOptions(out=tmp_path / "m.onnx", start_from=trained, epochs=2)
    train(two_classes, options, QUICK)

    before, after = read_weights(trained), read_weights(options.out)
    changed = {name.split(".")[0] for name in before if not torch.equal(before[name], after[name])}
    assert "examiner" in changed and "scout" not in changed
    earlier, adapted = Model(trained).metadata, Model(options.out).metadata
    assert adapted.classes == earlier.classes
    assert adapted.training.sources == earlier.training.sources
    assert set(adapted.training.fingerprints) >= set(earlier.training.fingerprints)


def test_a_model_can_be_adapted_to_classes_of_ones_own(trained, dataset, tmp_path):
    names = {"caries": "chipped", "healthy": "healthy"}
    examples = tuple(
        replace(e, label=names[e.label], conditions={"chipped": e.label == "caries"})
        for e in dataset.examples
        if e.label in names
    )
    own = replace(
        dataset, classes=tuple(names.values()), conditions=("chipped",), examples=examples
    )
    train(own, TrainOptions(out=tmp_path / "m.onnx", start_from=trained, epochs=1), QUICK)

    outputs = Model(tmp_path / "m.onnx").run(decode(examples[0].path).pixels)
    assert (outputs["class_probabilities"].shape, outputs["boxes"].shape[0]) == ((2,), 1)


@pytest.mark.parametrize(
    ("settings", "network", "other"),
    [(SLIM, "examiner", "scout"), (SLIM_SCOUT, "scout", "examiner")],
)
def test_slimming_shrinks_one_network(trained, dataset, tmp_path, settings, network, other):
    slimmed = tmp_path / "slim.onnx"
    train(dataset, TrainOptions(out=slimmed, start_from=trained, epochs=1), settings)

    assert stages(slimmed) == [(f"slim {network}", 1)]
    assert slimmed.stat().st_size < trained.stat().st_size
    before, after = read_weights(trained), read_weights(slimmed)
    assert all(torch.equal(before[name], after[name]) for name in after if name.startswith(other))
    loaded = ScreeningGraph.load(slimmed).state_dict()
    assert all(torch.equal(loaded[name], weight) for name, weight in after.items())


def test_a_resumed_run_drops_the_same_channels(trained, dataset):
    # The stages before slimming are only loaded this time, and so draw no random numbers.
    first = trained.read_bytes()
    train(without_test_photos(dataset), TrainOptions(out=trained), TINY)
    assert trained.read_bytes() == first


def test_slimming_refuses_data_with_other_classes(trained, dataset, tmp_path):
    other = replace(dataset, classes=("chipped", *dataset.classes))
    with pytest.raises(InputError, match="Slimming keeps a model's classes"):
        train(other, TrainOptions(out=tmp_path / "m.onnx", start_from=trained), SLIM)


def test_training_spreads_over_two_processes(trained, corpus, tmp_path):
    out = tmp_path / "m.onnx"
    options = ["--from", trained, "--out", out, "--epochs", "2", "--devices", "2"]
    command = [sys.executable, "-m", "dentalscreen", "train", corpus, *options]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout

    assert stages(out) == [("student", 1), ("student", 2)]
    assert printed.count(f"Model: {out}") == 1


@pytest.mark.parametrize("turn", [*Image.Transpose])
def test_the_shipped_model_answers_alike_however_the_phone_is_held(default_model, turn):
    photo, screener = Image.open("examples/caries.jpg"), Screener(default_model)
    upright, turned = screener.screen(photo), screener.screen(photo.transpose(turn))

    for name, condition in upright.conditions.items():
        assert turned.conditions[name].probability == pytest.approx(
            condition.probability, abs=0.005
        )
    marked = Image.new("1", photo.size)
    marked.paste(1, upright.conditions["caries"].regions[0].box)
    box = marked.transpose(turn).getbbox()
    assert turned.conditions["caries"].regions[0].box == pytest.approx(box, abs=2)


def test_the_shipped_file_is_what_this_code_makes_of_its_weights(default_model, dataset, tmp_path):
    graph, shipped = ScreeningGraph.load(default_model), Model(default_model)
    write_model(graph, shipped.metadata, tmp_path / "again.onnx")

    before, after = read_weights(default_model), read_weights(tmp_path / "again.onnx")
    assert before.keys() == after.keys()
    assert all(torch.equal(before[name], after[name]) for name in before)
    for example in dataset.examples[::12]:
        pixels = decode(example.path).pixels
        with torch.no_grad():
            expected = graph(torch.tensor(pixels))
        for name, value in shipped.run(pixels).items():
            assert np.allclose(value, expected[name].numpy(), atol=0.02), (example.file, name)
