"""Work on a large table in small steps."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

CELLS_PER_STEP = 2**16
CELLS_PER_TASK = 2**21
THREADS = 2

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


def steps(length: int, breadth: int, cells: int = CELLS_PER_STEP) -> Iterator[slice]:
    """Slices that keep temporary arrays in cache, and let other threads run in between."""
    step = max(1, cells // max(breadth, 1))
    return (slice(start, start + step) for start in range(0, length, step))


def spot_check(items: list[Item], count: int) -> list[Item]:
    """Evenly spaced items to judge the rest by: all of a short list, and from `count` to twice that of a long one."""
    return items[:: max(1, len(items) // count)]


def in_threads(work: Callable[[Item], Outcome], items: Iterable[Item]) -> Iterator[Outcome]:
    """Like `map`, running a little ahead. A single item starts no thread."""
    items = iter(items)
    first = list(islice(items, 2))
    if len(first) < 2:
        yield from map(work, first)
        return
    with ThreadPoolExecutor(THREADS) as pool:
        pending: deque[Future[Outcome]] = deque()
        for item in chain(first, items):
            pending.append(pool.submit(work, item))
            if len(pending) > THREADS:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
