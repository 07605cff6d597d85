"""The method of Mishra et al. (2026). docs/paper.md gives each step and each deviation."""

from dentalscreen.training.paper.recipe import ARCHITECTURE, train
from dentalscreen.training.paper.settings import PAPER, PAPER_CACHED, Phase, Settings

__all__ = ["ARCHITECTURE", "PAPER", "PAPER_CACHED", "Phase", "Settings", "train"]
