"""Work on several batches at once. Arrow releases the GIL, so threads are enough."""

import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import pyarrow as pa

T = TypeVar("T")
R = TypeVar("R")

# More threads would only hold more batches in memory while they wait for the GIL and the one writer.
_MOST_THREADS = 4
# After each call to Arrow a thread waits this long for one that is busy in Python. The default is ten times as long.
_SECONDS_OF_A_TURN = 0.0005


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
