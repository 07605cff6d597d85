"""What every route shares."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, TypeVar

from anyio import CapacityLimiter, to_thread
from fastapi import Depends, Path, Request

from dentalscreen.photos import cores
from dentalscreen.screening import Screener
from dentalscreen.survey import Survey

T = TypeVar("T")


@dataclass
class Station:
    survey: Survey
    screener: Screener
    first_comers: dict[str, int] = field(default_factory=dict)
    """The person that each `once` value added, so that a resend is not taken for a namesake."""
    # One more than the cores, since a photo that waits for the disk leaves its core idle.
    _photos_at_once: CapacityLimiter = field(default_factory=lambda: CapacityLimiter(cores() + 1))

    async def in_turn(self, work: Callable[[], T]) -> T:
        """Work on a photo. Uploads wait unread for their turn, which bounds memory."""
        return await to_thread.run_sync(work, limiter=self._photos_at_once)


async def _station(request: Request) -> Station:
    station: Station = request.app.state.station
    return station


Here = Annotated[Station, Depends(_station)]
Key = Annotated[int, Path(ge=1, lt=2**63)]
