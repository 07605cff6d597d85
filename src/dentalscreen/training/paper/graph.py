"""The paper's classifier with the outputs of the model format."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from dentalscreen.screening import HEALTHY
from dentalscreen.training.paper.network import Network
from dentalscreen.training.photo_input import resize, to_planes
from dentalscreen.training.regions import find_regions

STRONG = 0.9
UNCERTAIN_MARGIN = 0.5
_MAP_SIDE = 28


class Graph(nn.Module):
    """A softmax finds one class, so only the label's condition is ever present."""

    def __init__(self, network: Network, classes: Sequence[str], size: int) -> None:
        super().__init__()
        self.network, self.size = network, size
        self.conditions = [index for index, name in enumerate(classes) if name != HEALTHY]
        self.healthy = classes.index(HEALTHY) if HEALTHY in classes else None

    def forward(self, photo: Tensor) -> dict[str, Tensor]:
        features = self.network.feature_map(resize(to_planes(photo), self.size))
        hidden = self.network.hidden(features.mean((2, 3))).relu()
        class_probabilities = self.network.output(hidden).softmax(1)[0]
        label = class_probabilities.argmax(0)
        conditions = torch.tensor(self.conditions)
        probabilities, present = class_probabilities[conditions], conditions == label
        maps = self._activation_maps(features, hidden, conditions) * probabilities.view(-1, 1, 1)
        boxes, box_scores = find_regions(maps, present)
        if self.healthy is None:
            rival = class_probabilities.topk(2).values[1]
        else:
            rival = class_probabilities[self.healthy]
        return {
            "label": label,
            "class_probabilities": class_probabilities,
            "probabilities": probabilities,
            "present": present,
            "strong": present & (probabilities >= STRONG),
            "uncertain": (probabilities.max() - rival).abs() < UNCERTAIN_MARGIN,
            "boxes": boxes,
            "box_scores": box_scores,
        }

    def _activation_maps(self, features: Tensor, hidden: Tensor, conditions: Tensor) -> Tensor:
        """Grad-CAM from 0 to 1. The head is linear once its ReLUs are set, so it has a formula."""
        through_active_units = self.network.output.weight[conditions] * (hidden > 0).float()
        gradients = through_active_units @ self.network.hidden.weight
        maps = (gradients @ features[0].flatten(1)).relu()
        maps = maps / maps.amax(1, keepdim=True).clamp(min=1e-6)
        side = int(features.shape[-1])
        maps = maps.view(1, len(self.conditions), side, side)
        spread: Tensor = functional.interpolate(maps, _MAP_SIDE, mode="bilinear")
        return spread[0]
