"""How unlike every training photo of teeth a view is.

A classifier only learns to refuse the kinds of thing that it was shown. This needs no such list.
"""

from collections.abc import Sequence

import torch
from sklearn.decomposition import PCA
from torch import Tensor, nn

DIRECTIONS = 256
SHRINKAGE = 0.3
BENEFIT_OF_CONFIDENCE = 0.3
"""Severe decay is unusual too, so the surer the networks are of teeth, the more is allowed."""


class Strangeness(nn.Module):
    """A Mahalanobis distance, exact along the main directions. Until it is fitted it gives 0."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.centre = nn.Buffer(torch.zeros(width))
        self.scale = nn.Buffer(torch.zeros(width))
        self.directions = nn.Buffer(torch.zeros(width, DIRECTIONS))
        self.limit = nn.Buffer(torch.zeros(()))

    def forward(self, summary: Tensor, shows_teeth: Tensor) -> Tensor:
        offset = (summary - self.centre) * self.scale
        distance = offset.square().sum() - (offset @ self.directions).square().sum()
        return distance * (-BENEFIT_OF_CONFIDENCE * shows_teeth.sum()).exp()

    def fit(self, summaries: Sequence[Tensor]) -> None:
        """Learn what views of teeth look like. Calibration then sets `limit` afresh."""
        seen = torch.stack(list(summaries))
        spread = seen.std(0)
        self.centre.copy_(seen.mean(0))
        self.scale.copy_(1 / (spread + 0.05 * spread.mean()))
        pca = PCA(DIRECTIONS, svd_solver="full").fit(((seen - self.centre) * self.scale).numpy())
        forgiven = 1 - (pca.noise_variance_ + SHRINKAGE) / (pca.explained_variance_ + SHRINKAGE)
        self.directions.copy_(torch.from_numpy(pca.components_.T * forgiven**0.5))
        self.limit.zero_()
