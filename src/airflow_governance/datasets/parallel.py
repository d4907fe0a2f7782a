"""Work on several batches at once. Arrow releases the GIL, so threads are enough."""

import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import takewhile
from queue import Queue
from threading import Event, Timer
from typing import TypeVar

import pyarrow as pa

T = TypeVar("T")
R = TypeVar("R")

# More threads would only hold more batches in memory while they wait for the GIL and the one writer.
_MOST_THREADS = 4
# After each call to Arrow a thread waits this long for one that is busy in Python. The default is ten times as long.
_SECONDS_OF_A_TURN = 0.0005
_SECONDS_OF_A_WAIT = 0.05


def map_in_order(
    function: Callable[[T], R], items: Iterable[T], most_threads: int = _MOST_THREADS
) -> Generator[R, None, None]:
    """Like `map`, with a few items in hand at a time. `items` is read in the caller's thread."""
    sys.setswitchinterval(min(sys.getswitchinterval(), _SECONDS_OF_A_TURN))
    threads = min(pa.cpu_count(), most_threads)
    pending: deque[Future[R]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def hand_over(items: Iterable[T], consume: Callable[[Iterator[T]], None]) -> None:
    """Run `consume` in another thread. `items` is read in the caller's, so that its errors stay as they are."""
    waiting: Queue[T | None] = Queue(_MOST_THREADS // 2)
    arriving, has_stopped = iter(waiting.get, None), Event()

    def consume_all() -> None:
        try:
            consume(arriving)
        finally:
            has_stopped.set()
            deque(arriving, maxlen=0)

    with ThreadPoolExecutor(1) as pool:
        consumed = pool.submit(consume_all)
        try:
            for item in takewhile(lambda _: not has_stopped.is_set(), items):
                waiting.put(item)
        finally:
            waiting.put(None)
    consumed.result()


@contextmanager
def meanwhile(work: Callable[[], object]) -> Iterator[None]:
    """If the block turns out to wait for something, do the work in that time."""
    timer = Timer(_SECONDS_OF_A_WAIT, work)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()
