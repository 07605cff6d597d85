"""The whole recipe, on tiny drawings and without pretrained weights."""

from dataclasses import replace

import pytest
import torch

from dentalscreen.datasets import load_dataset
from dentalscreen.errors import InputError
from dentalscreen.photos import decode
from dentalscreen.screening import Model, Screener
from dentalscreen.training import paper
from dentalscreen.training.export import read_weights
from dentalscreen.training.options import TrainOptions
from dentalscreen.training.paper.batches import load_photos
from dentalscreen.training.paper.lesson import Lesson
from dentalscreen.training.paper.network import Network

TINY = replace(
    paper.PAPER,
    size=32,
    pretrained=False,
    head=replace(paper.PAPER.head, epochs=3, learning_rate=1e-3),
    fine_tuning=replace(paper.PAPER.fine_tuning, epochs=2),
)


@pytest.fixture(scope="module")
def dataset(corpus):
    return load_dataset(corpus)


@pytest.fixture(scope="module")
def trained(dataset, tmp_path_factory):
    out = tmp_path_factory.mktemp("paper") / "paper.onnx"
    paper.train(dataset, TrainOptions(out=out), TINY)
    return out


def history(path, stage):
    return [row for row in Model(path).metadata.training.history if row["stage"] == stage]


def test_only_the_layers_of_phase_two_change(trained):
    torch.manual_seed(0)
    start = Network(4, pretrained=False)
    start.set_phase(fine_tunes=True)
    weights = read_weights(trained)

    changed = {
        name
        for name, weight in start.state_dict().items()
        if weight.is_floating_point() and not torch.equal(weight, weights[f"network.{name}"])
    }

    assert {
        "backbone.layer3.1.bn3.weight",
        "backbone.layer4.2.bn3.bias",
        "hidden.weight",
    } <= changed
    assert changed <= {name for name, weight in start.named_parameters() if weight.requires_grad}
    assert (len(history(trained, "head")), len(history(trained, "fine-tuning"))) == (3, 2)


def test_the_model_file_gives_what_training_saw(dataset, trained):
    network = Network(4, pretrained=False).eval()
    weights = {name.removeprefix("network."): w for name, w in read_weights(trained).items()}
    network.load_state_dict(weights, strict=False)
    example, model = dataset.examples[0], Model(trained)
    planes = load_photos([example], dataset.classes, 32).pixels.permute(0, 3, 1, 2).float()

    outputs = model.run(decode(example.path, max_side=model.metadata.input_size).pixels)

    expected = network.after_frozen(network.frozen(planes)).softmax(1)[0]
    assert outputs["class_probabilities"] == pytest.approx(expected.tolist(), abs=1e-3)


def test_it_screens_behind_the_default_photo_check(dataset, trained, model_file, monkeypatch):
    monkeypatch.setattr("dentalscreen.screening.screener.DEFAULT_MODEL", model_file)
    screener = Screener(trained)

    mouth, no_teeth = (screener.screen(dataset.examples[n].path) for n in (0, -1))

    assert (mouth.status, no_teeth.status) == ("ok", "retake")
    for name, condition in mouth.conditions.items():
        assert condition.present == bool(condition.regions) == (name == mouth.label)


def test_an_interrupted_run_resumes_to_the_same_weights(dataset, trained, tmp_path, monkeypatch):
    monkeypatch.setattr("dentalscreen.training.fit.SECONDS_BETWEEN_CHECKPOINTS", 0)
    options, begun, begin = TrainOptions(out=tmp_path / "m.onnx"), [], Lesson.on_train_epoch_start

    def begin_or_fail(lesson):
        begun.append((lesson.phase.name, lesson.current_epoch))
        if begun[-1] == ("fine-tuning", 1) and begun.count(begun[-1]) == 1:
            raise RuntimeError("power cut")
        begin(lesson)

    monkeypatch.setattr(Lesson, "on_train_epoch_start", begin_or_fail)
    with pytest.raises(RuntimeError, match="power cut"):
        paper.train(dataset, options, TINY)
    paper.train(dataset, options, TINY)

    assert begun[4:] == [("fine-tuning", 1)] * 2
    torch.testing.assert_close(read_weights(options.out), read_weights(trained), rtol=0, atol=0)


def test_a_plateau_slows_then_stops_training_and_keeps_the_best(dataset, tmp_path, monkeypatch):
    losses, biases = iter([2, 1, 3, 3, 3, 3, 3, 0]), []

    def scripted(lesson, *_):
        biases.append(lesson.network.output.bias.detach().clone())
        loss = next(losses) if lesson.phase.fine_tunes else 9
        lesson.log_dict({"val_loss": float(loss), "val_accuracy": 0.0}, batch_size=1)

    monkeypatch.setattr(Lesson, "validation_step", scripted)
    head = replace(TINY.head, epochs=1, cached_views=2)
    settings = replace(TINY, head=head, fine_tuning=paper.PAPER.fine_tuning)
    paper.train(dataset, TrainOptions(out=tmp_path / "m.onnx"), settings)

    rates = [row["learning_rate"] for row in history(tmp_path / "m.onnx", "fine-tuning")]
    assert rates == pytest.approx([1e-5] * 4 + [5e-6] * 2 + [2.5e-6])
    assert torch.equal(read_weights(tmp_path / "m.onnx")["network.output.bias"], biases[2])


def test_training_goes_on_from_a_model_file_and_past_a_broken_photo(
    dataset, trained, tmp_path, caplog
):
    (tmp_path / "empty.jpg").touch()
    broken = replace(dataset.examples[0], path=tmp_path / "empty.jpg")
    data = replace(dataset, examples=(broken, *dataset.examples[1:]))

    paper.train(data, TrainOptions(out=tmp_path / "m.onnx", start_from=trained, epochs=1, seed=1))

    assert f"Left out {broken.file}" in caplog.text
    assert Model(tmp_path / "m.onnx").metadata.training.photos == {"train": 23, "val": 12}
    after, before = read_weights(tmp_path / "m.onnx"), read_weights(trained)
    torch.testing.assert_close(after, before, rtol=0, atol=2e-4)  # Two small steps away.


def test_unusable_starting_points_are_refused(dataset, model_file, tmp_path):
    options = TrainOptions(out=tmp_path / "m.onnx")
    with pytest.raises(InputError, match="only start from a model that it made"):
        paper.train(dataset, replace(options, start_from=model_file), TINY)
    kept = tuple(e for e in dataset.examples if (e.label, e.split) != ("calculus", "train"))
    with pytest.raises(InputError, match="No readable photo of calculus"):
        paper.train(replace(dataset, examples=kept), options, TINY)
