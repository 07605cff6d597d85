"""The project's own model: a scout finds the teeth, and an examiner looks at them closely."""

from dentalscreen.training.default.recipe import train
from dentalscreen.training.default.settings import DEFAULT, QUICK, SLIM, SLIM_SCOUT, Settings

__all__ = ["DEFAULT", "QUICK", "SLIM", "SLIM_SCOUT", "Settings", "train"]
