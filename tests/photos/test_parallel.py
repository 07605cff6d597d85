from itertools import count, islice
from threading import Barrier, Event

import pytest

from dentalscreen.photos import parallel_map


def test_workers_run_at_the_same_time():
    barrier = Barrier(3, timeout=20)
    assert sorted(parallel_map(lambda _: barrier.wait(), range(3), workers=3)) == [0, 1, 2]


def test_order_is_kept_when_a_later_item_finishes_first():
    third_started = Event()

    def work(item):
        if item == 0:
            assert third_started.wait(20)
        if item == 2:
            third_started.set()
        return item

    assert list(parallel_map(work, range(5), workers=2)) == [0, 1, 2, 3, 4]


def test_endless_input_is_read_only_a_little_ahead():
    numbers = count()
    assert list(islice(parallel_map(str, numbers, workers=2), 3)) == ["0", "1", "2"]
    assert next(numbers) < 20


def test_a_workers_exception_reaches_the_reader():
    with pytest.raises(ZeroDivisionError):
        list(parallel_map(lambda number: 1 / number, [1, 0, 2]))
