"""The whole of screening as one graph: find the teeth, look at them closely, decide."""

from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple, Self

import torch
from torch import Tensor, nn

from dentalscreen.errors import InputError
from dentalscreen.screening import HEALTHY, Model
from dentalscreen.training.default.framing import frame_teeth
from dentalscreen.training.default.network import BLURRED, SHOWS_TEETH, Network, Reading
from dentalscreen.training.default.photo_check import measure_light, retake_cause
from dentalscreen.training.default.settings import Backbone
from dentalscreen.training.default.slimming import load_slimmed
from dentalscreen.training.default.strangeness import Strangeness
from dentalscreen.training.default.zoom import find_pose, in_usual_light, posed, unposed, zoom
from dentalscreen.training.export import read_weights
from dentalscreen.training.regions import find_regions

INPUT_SIZE = 1536
"""Halving alone brings any photo within this. The zoom picks the pixels that it needs."""
UNCERTAIN_WITHIN = 0.5
"""How close to its threshold, in log odds, the likeliest condition makes a photo uncertain."""


class Evidence(NamedTuple):
    """What the networks saw in one photo, before calibration."""

    size: Tensor
    frame: Tensor
    maps: Tensor
    conditions: Tensor
    classes: Tensor
    shows_teeth: Tensor
    """By the scout, and by the examiner."""
    blurred: Tensor
    light: Tensor
    summary: Tensor


class ScreeningGraph(nn.Module):
    def __init__(
        self, scout: Backbone, examiner: Backbone, classes: tuple[str, ...], *, pretrained: bool
    ) -> None:
        super().__init__()
        self.backbones, self.class_names = (scout, examiner), classes
        conditions = [index for index, name in enumerate(classes) if name != HEALTHY]
        count = len(conditions)
        self.scout = Network(scout, pretrained=pretrained)
        self.examiner = Network(
            examiner, conditions=count, classes=len(classes), pretrained=pretrained
        )
        self.class_of_condition = nn.Buffer(torch.eye(len(classes))[conditions])
        # Calibration sets the rest. Thresholds are log odds.
        self.strangeness = Strangeness(sum(self.examiner.trunk.channels))
        self.class_slope = nn.Buffer(torch.ones(()))
        self.class_offsets = nn.Buffer(torch.zeros(len(classes)))
        self.slopes = nn.Buffer(torch.ones(count))
        self.offsets = nn.Buffer(torch.zeros(count))
        self.thresholds = nn.Buffer(torch.zeros(count))
        self.strong_thresholds = nn.Buffer(torch.zeros(count))
        self.teeth_threshold = nn.Buffer(torch.zeros(()))

    @property
    def architecture(self) -> dict[str, Any]:
        scout, examiner = map(asdict, self.backbones)
        return {"design": "scout and examiner", "scout": scout, "examiner": examiner}

    @classmethod
    def load(cls, path: Path) -> Self:
        metadata = Model(path).metadata
        if "examiner" not in metadata.architecture:
            raise InputError(f"{path} was made by another recipe; this one cannot start from it.")
        scout, examiner = (Backbone(**metadata.architecture[n]) for n in ("scout", "examiner"))
        graph = cls(scout, examiner, tuple(metadata.classes), pretrained=False)
        weights = read_weights(path)
        counters = {n: v for n, v in graph.state_dict().items() if "num_batches_tracked" in n}
        load_slimmed(graph, counters | weights)
        return graph.eval()

    def forward(self, photo: Tensor) -> dict[str, Tensor]:
        return self.decide(self.examine(photo))

    def examine(self, photo: Tensor) -> Evidence:
        sides = [torch.as_tensor(photo.shape[axis]) for axis in (1, 0)]
        size = torch.stack(sides).to(photo.device).float()
        wide = _read(self.scout, zoom(photo, torch.cat([0 * size, size]), self.scout.size))
        frame = frame_teeth(wide.maps[0, 0].sigmoid(), size)
        view = zoom(photo, frame, self.examiner.size)
        close = _read(self.examiner, view)
        maps = close.maps[0].sigmoid()
        return Evidence(
            size=size,
            frame=frame,
            maps=maps,
            conditions=close.conditions[0],
            classes=close.classes[0],
            shows_teeth=torch.stack([wide.checks[0, SHOWS_TEETH], close.checks[0, SHOWS_TEETH]]),
            blurred=close.checks[0, BLURRED],
            light=measure_light(view, maps[0]),
            summary=close.summary[0],
        )

    def decide(self, evidence: Evidence) -> dict[str, Tensor]:
        odds = evidence.conditions * self.slopes + self.offsets
        present = odds >= self.thresholds
        classes = (evidence.classes * self.class_slope + self.class_offsets).softmax(0)
        if HEALTHY not in self.class_names:  # Then "nothing seen" is not one of the answers.
            present = present | (classes >= classes.amax(0))
        view = evidence.frame / evidence.size.repeat(2)
        boxes, scores = find_regions(evidence.maps[1:], present)
        return {
            "retake": self.retake(evidence),
            "label": self.label(classes, present),
            "class_probabilities": classes,
            "probabilities": odds.sigmoid(),
            "present": present,
            "strong": present & (odds >= self.strong_thresholds),
            "uncertain": (odds - self.thresholds).amax(0).abs() < UNCERTAIN_WITHIN,
            "boxes": view[:2].repeat(2) + boxes * (view[2:] - view[:2]).repeat(2),
            "box_scores": scores,
            "view": view,
            "teeth_map": evidence.maps[0],
        }

    def retake(self, evidence: Evidence) -> Tensor:
        strange = self.strangeness(evidence.summary, evidence.shows_teeth) > self.strangeness.limit
        return retake_cause(
            size=evidence.size,
            frame=evidence.frame,
            light=evidence.light,
            teeth=evidence.maps[0],
            no_teeth=strange | (evidence.shows_teeth.amin(0) < self.teeth_threshold),
            blurred=evidence.blurred > 0,
        )

    def label(self, classes: Tensor, present: Tensor) -> Tensor:
        """The likeliest class of the conditions present, or `healthy` when none is."""
        found = present.float() @ self.class_of_condition
        healthy = 1 - self.class_of_condition.sum(0)
        return (classes + 4 * found + 2 * healthy).argmax(-1)


def _read(network: Network, view: Tensor) -> Reading:
    """The network sees the view in one pose and the usual light. Its maps are turned back."""
    pose = find_pose(view)
    reading: Reading = network(in_usual_light(posed(view, pose)))
    return reading._replace(maps=unposed(reading.maps, pose))
