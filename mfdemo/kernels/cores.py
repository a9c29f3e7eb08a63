"""Sharing work between cores."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from operator import call
from threading import Lock
from typing import Any, TypeVar

import numba
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

THREADS: int = min(numba.config.NUMBA_NUM_THREADS, 8)
# Waking a thread takes about as long as this many multiplications.
_WORTH_A_THREAD = 1_500_000
_PARTS_PER_THREAD = 4

# One pool for the process: Numba's own `parallel=True` can abort when two visitors enter it.
_pool = ThreadPoolExecutor(max(THREADS - 1, 1), thread_name_prefix="mfdemo")


def for_each(task: Callable[[Item], Result], items: Sequence[Item], work: float) -> list[Result]:
    """`[task(item) for item in items]`, on as many cores as `work` multiplications deserve.

    The caller works too, and never waits for a thread that is busy with another visitor.
    """
    threads = min(threads_for(work), len(items))
    if threads < 2:
        return [task(item) for item in items]
    # A cancelled helper stays in the pool's queue, so it may refer only to what gets emptied.
    waiting, results = deque(enumerate(partial(task, item) for item in items)), {}

    def take_items(take: Callable[[], tuple[int, Callable[[], Result]]]) -> None:
        while True:
            try:
                position, job = take()
            except IndexError:
                return
            results[position] = job()

    # From opposite ends, so that a core tends to get the same items, and finds them in its cache.
    helpers = [_pool.submit(take_items, waiting.pop) for _ in range(threads - 1)]
    take_items(waiting.popleft)
    for helper in helpers:
        if not helper.cancel():
            helper.result()
    return [results.pop(position) for position in range(len(items))]


def share_out(task: Callable[[int, int], object], work: float) -> None:
    """Call `task(part, parts)` for every part of a job that can be cut anywhere."""
    threads = threads_for(work)
    parts = threads * (_PARTS_PER_THREAD if threads > 1 and work > 100 * _WORTH_A_THREAD else 1)
    for_each(lambda part: task(part, parts), range(parts), work)


def alongside(
    task: Callable[[Item], Result], items: Iterator[Item], work: float
) -> Iterator[tuple[Item, Result]]:
    """Each item with `task(item)`. Where `work` deserves it, the next item is made meanwhile."""
    if threads_for(work) < 2:
        yield from ((item, task(item)) for item in items)
        return
    item = next(items, None)
    while item is not None:
        both: list[Any] = [partial(next, items, None), partial(task, item)]
        following, result = for_each(call, both, work)
        yield item, result
        item = following


def threads_for(work: float) -> int:
    return max(min(THREADS, int(work / _WORTH_A_THREAD)), 1)


class _OneBlasThread:
    """Keeps NumPy's own threads from competing with the pool, and from reordering sums.

    The limit is on the whole process, so it stays until the last thread inside has left.
    """

    def __init__(self) -> None:
        self._lock, self._inside = Lock(), 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._inside:
                self._limit = _libraries().limit(limits=1, user_api="blas")
            self._inside += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._inside -= 1
            if not self._inside:
                self._limit.restore_original_limits()


_libraries = cache(ThreadpoolController)
one_blas_thread = _OneBlasThread()
