"""Work on many photos at once. Decoders and ONNX Runtime release the GIL, so threads suffice."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Output = TypeVar("Output")

_AHEAD_PER_WORKER = 4


def cores() -> int:
    """How many cores this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def parallel_map(
    function: Callable[[Item], Output], items: Iterable[Item], *, workers: int | None = None
) -> Iterator[Output]:
    """Like `map`, on a thread a core: in order, and only a few items ahead of the reader.

    `items` is read on the calling thread.
    """
    workers = workers or cores()
    pool = ThreadPoolExecutor(workers)
    pending: deque[Future[Output]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            while pending and (pending[0].done() or len(pending) >= _AHEAD_PER_WORKER * workers):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
