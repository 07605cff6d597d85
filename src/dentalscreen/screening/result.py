"""What screening says about one photo: the same in Python, in JSON and over HTTP."""

from typing import Literal

from pydantic import BaseModel

HEALTHY = "healthy"
CONDITIONS = ("caries", "calculus", "discoloration")

Status = Literal["ok", "retake", "unreadable"]


class Region(BaseModel, frozen=True):
    """Where a condition was seen: left, top, right, bottom in pixels of the upright original."""

    box: tuple[int, int, int, int]
    score: float


class Condition(BaseModel, frozen=True):
    """One condition in one photo. `strong` is a finding sure enough to refer a person on."""

    probability: float
    present: bool
    strong: bool
    regions: list[Region]


class Result(BaseModel, frozen=True):
    """One photo's result. Unless `status` is `ok`, there is a `reason` and no finding."""

    file: str | None
    status: Status
    reason: str | None = None
    label: str | None = None
    uncertain: bool = False
    conditions: dict[str, Condition] = {}
    size: tuple[int, int] | None = None
    """Width and height of the upright original."""
