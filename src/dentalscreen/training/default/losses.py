"""Losses that leave out whatever is unknown."""

import torch
from torch import Tensor
from torch.nn import functional

from dentalscreen.training.default.network import Reading
from dentalscreen.training.default.views import UNKNOWN, Sample

SMOOTHING = 0.02
TEMPERATURE = 2.0


def label_loss(reading: Reading, known: Sample, class_weights: Tensor) -> Tensor:
    """How far a reading is from the labels and masks of its views."""
    loss = _map_loss(reading.maps.float(), known["masks"], known["trust"])
    loss = loss + _flag_loss(reading.checks, known["checks"])
    if "label" not in known:
        return loss
    label = known["label"]
    errors = functional.cross_entropy(
        reading.classes.float(), label.clamp(min=0), reduction="none", label_smoothing=0.05
    )
    weights = class_weights[label] * (label != UNKNOWN)
    return loss + _flag_loss(reading.conditions, known["conditions"]) + _mean(errors, weights) / 2


def teacher_loss(student: Reading, teacher: Reading, legible: Tensor) -> Tensor:
    """How far a student's findings are from its teacher's, on the views that can be judged."""
    conditions = _gap(student.conditions, teacher.conditions).sum(1)
    classes = functional.kl_div(
        (student.classes.float() / TEMPERATURE).log_softmax(1),
        (teacher.classes.float() / TEMPERATURE).softmax(1),
        reduction="none",
    ).sum(1)
    maps = _gap(student.maps, teacher.maps).mean((2, 3))
    findings = conditions + classes / 2 + 8 * maps[:, 1:].sum(1)
    return TEMPERATURE**2 * (_mean(findings, legible.float()) + maps[:, 0].mean())


def feature_loss(imitation: Tensor, features: Tensor) -> Tensor:
    """How far a student is from describing each place as its teacher does."""
    features = functional.interpolate(features.float(), imitation.shape[-1], mode="bilinear")
    features = features - features.mean((0, 2, 3), keepdim=True)
    return 1 - functional.cosine_similarity(imitation.float(), features).mean()


def copying_loss(copy: Reading, original: Reading) -> Tensor:
    """How far each part of a reading is from another network's, for how much that part varies."""
    errors = (
        functional.mse_loss(mine.float(), theirs.float()) / (theirs.float().var() + 1e-3)
        for mine, theirs in zip(copy, original, strict=True)
        if theirs.numel()
    )
    # The findings count again, because a lesion is a small part of its map.
    return sum(errors, teacher_loss(copy, original, torch.ones_like(copy.checks[:, 0])))


def _gap(student: Tensor, teacher: Tensor) -> Tensor:
    student, teacher = student.float() / TEMPERATURE, teacher.float() / TEMPERATURE
    target = teacher.sigmoid()
    return _cross_entropy(student, target) - _cross_entropy(teacher, target)


def _flag_loss(logits: Tensor, flags: Tensor) -> Tensor:
    errors = _cross_entropy(logits.float(), flags.clamp(SMOOTHING, 1 - SMOOTHING))
    return _mean(errors, (flags != UNKNOWN).float(), dim=0).sum()


def _map_loss(logits: Tensor, masks: Tensor, trust: Tensor) -> Tensor:
    cells = (0, 2, 3)
    errors = _mean(_cross_entropy(logits, masks), trust, dim=cells)
    # Dice, a view at a time, makes a small lesion count as much as a large one.
    found = logits.sigmoid() * trust
    marked = (masks * trust).sum((2, 3))
    dice = 2 * (found * masks).sum((2, 3)) / (found.sum((2, 3)) + marked + 1e-3)
    return (2 * errors + _mean(1 - dice, (marked > 0.5).float(), dim=0) / 2).sum()


def _cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, targets, reduction="none")


def _mean(values: Tensor, weights: Tensor, dim: int | tuple[int, ...] = 0) -> Tensor:
    return torch.sum(values * weights, dim) / weights.sum(dim).clamp(min=1)
