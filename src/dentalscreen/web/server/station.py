"""What every route shares."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Annotated, TypeVar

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
    # Threads of their own, because each thread that ever decodes a photo keeps memory for the next.
    _workers: ThreadPoolExecutor = field(default_factory=lambda: ThreadPoolExecutor(cores() + 1))

    async def in_turn(self, work: Callable[[], T]) -> T:
        """Work on a photo. Uploads wait unread for their turn, which bounds memory."""
        return await asyncio.wrap_future(self._workers.submit(work))


async def _station(request: Request) -> Station:
    station: Station = request.app.state.station
    return station


Here = Annotated[Station, Depends(_station)]
Key = Annotated[int, Path(ge=1, lt=2**63)]
