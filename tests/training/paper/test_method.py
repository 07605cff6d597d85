"""The steps of the paper's method, one by one."""

import numpy as np
import pytest
import torch

from dentalscreen.training.paper import PAPER
from dentalscreen.training.paper.augmentation import augment
from dentalscreen.training.paper.graph import Graph
from dentalscreen.training.paper.lesson import Lesson
from dentalscreen.training.paper.network import Network
from dentalscreen.training.photo_input import resize, to_planes

CLASSES = ["caries", "calculus", "discoloration", "ulcer"]


@pytest.fixture(scope="module")
def network():
    torch.manual_seed(0)
    return Network(4, pretrained=False)


def count(module):
    return sum(parameter.numel() for parameter in module.parameters())


def learning(network):
    return [name for name, parameter in network.named_parameters() if parameter.requires_grad]


def test_the_head_has_the_published_parameter_counts(network):
    assert (count(network.hidden), count(network.output)) == (524_544, 1_028)


def test_each_phase_trains_the_published_layers(network):
    network.set_phase(fine_tunes=False)
    assert learning(network) == ["hidden.weight", "hidden.bias", "output.weight", "output.bias"]

    network.set_phase(fine_tunes=True)
    names = [name for name, _ in network.named_parameters()]
    assert learning(network) == names[names.index("backbone.layer3.1.bn3.weight") :]
    assert network.dropout.training
    assert not any(module.training for module in network.backbone.modules())


@pytest.mark.parametrize("fine_tunes", [False, True])
def test_the_frozen_split_changes_nothing(network, fine_tunes):
    planes = torch.rand(2, 3, 64, 64) * 255
    mean, spread = (
        torch.tensor(network.backbone.pretrained_cfg[key]).view(3, 1, 1) for key in ("mean", "std")
    )
    network.set_phase(fine_tunes=fine_tunes)
    network.eval()

    plain = network.output(network.hidden(network.backbone((planes / 255 - mean) / spread)).relu())

    torch.testing.assert_close(network.after_frozen(network.frozen(planes)), plain)


def augmented(*, strong):
    """Brightness and contrast factors, and mirroring, of many copies of a two-pixel photo."""
    photos = torch.tensor([90.0, 110.0]).expand(2000, 3, 1, 2)
    random = torch.Generator().manual_seed(0)
    left, right = augment(photos, torch.full((2000,), strong), random)[:, 0, 0].numpy().T
    brightness = (left + right) / 200
    return brightness, np.abs(right - left) / 20 / brightness, left > right


def extremes(values):
    return pytest.approx((values.min(), values.max()), abs=0.005)


def test_the_minority_class_is_augmented_strongly():
    brightness, contrast, mirrored = augmented(strong=True)

    assert extremes(brightness) == (0.6, 1.4)
    assert extremes(np.abs(brightness - 1)) == (0.15, 0.4)
    assert extremes(contrast) == (0.7, 1.4)
    assert mirrored.mean() == pytest.approx(0.5, abs=0.05)


def test_other_classes_are_augmented_lightly():
    brightness, contrast, mirrored = augmented(strong=False)

    assert extremes(brightness) == (0.85, 1.15)
    assert extremes(contrast) == (1, 1)
    assert mirrored.mean() == pytest.approx(0.5, abs=0.05)


@pytest.mark.filterwarnings("ignore:You are trying to `self.log")
def test_the_loss_has_balanced_class_weights_and_l2(network):
    lesson = Lesson(network, PAPER.head, torch.tensor([0, 0, 0, 0, 1, 1, 2, 3]), seed=0)
    batch = torch.zeros(2, 2048), torch.tensor([0, 1])  # No evidence: every class gets a quarter.
    l2 = 1e-4 * network.hidden.weight.square().sum().item()

    assert lesson.training_step(batch, 0).item() == pytest.approx((0.5 + 1) / 2 * np.log(4) + l2)
    assert lesson.validation_step(batch, 0).item() == pytest.approx(np.log(4) + l2)


def test_the_best_region_holds_the_peak_of_grad_cam(network):
    photo = torch.full((192, 192, 3), 115, dtype=torch.uint8)
    photo[32:64, 128:160] = 255
    outputs = Graph(network, CLASSES, 192).eval()(photo)
    label = outputs["label"]

    features = network.feature_map(resize(to_planes(photo), 192)).detach().requires_grad_()
    network.output(network.hidden(features.mean((2, 3))).relu())[0, label].backward()
    cam = (features * features.grad).sum(1)[0]
    row, column = np.unravel_index(cam.argmax().item(), cam.shape)

    left, top, right, bottom = outputs["boxes"][label, 0].tolist()
    assert left < (column + 0.5) / 6 < right and top < (row + 0.5) / 6 < bottom
    assert (right - left) * (bottom - top) < 0.5
    assert outputs["present"].sum() == 1
    assert not outputs["box_scores"][~outputs["present"]].any()
