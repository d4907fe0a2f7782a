import threading

import pytest

from airflow_governance.datasets.parallel import hand_over, meanwhile


def test_items_are_read_in_this_thread_and_consumed_in_another():
    seen = []
    hand_over((threading.get_ident() for _ in range(50)), lambda items: seen.extend([*items, threading.get_ident()]))
    assert seen[:-1] == [threading.get_ident()] * 50
    assert seen[-1] != threading.get_ident()


def test_a_consumer_that_fails_stops_the_reading():
    def consume(items):
        next(items)
        raise OverflowError

    with pytest.raises(OverflowError):
        hand_over(iter(lambda: 1, 0), consume)


def test_an_error_in_reading_stays_as_it_is():
    seen = []
    with pytest.raises(ZeroDivisionError):
        hand_over((6 // each for each in (3, 2, 0)), seen.extend)
    assert seen == [2, 3]


def test_work_is_done_while_a_block_waits():
    done = threading.Event()
    with meanwhile(done.set):
        assert done.wait(60)
