"""Counting, picking from and sorting long columns of four-byte numbers.

NumPy's own ways would first copy the int32 positions to int64, and use one core.
"""

from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from mfdemo.engine.arrays import Floats, Ints
from mfdemo.engine.fast.cores import for_each, kernel, span, threads_for, unsigned

Column = TypeVar("Column", Ints, Floats)
Stretch = tuple[int, int]

_EFFORT = 8  # for each key, in multiplications


def gather(source: Column, positions: Ints) -> Column:
    """`source[positions]`"""
    gathered = np.empty(len(positions), source.dtype)
    _gather(source.view(np.float32), positions, gathered.view(np.float32))
    return gathered


def count(keys: Ints, size: int) -> Ints:
    """How often each number below `size` occurs."""
    counts: Ints = _count_stretches(keys, size)[1].sum(axis=0, dtype=np.int64)
    return counts


def group(keys: Ints, size: int, *columns: Any) -> tuple[Any, ...]:
    """Where each key starts, then the columns sorted by key. Within a key the order is kept."""
    stretches, free = _count_stretches(keys, size)
    starts = np.empty(size + 1, np.int64)
    _first_slots(free, starts)
    results = [np.empty_like(column) for column in columns]
    given, placed = (tuple(a.view(np.float32) for a in arrays) for arrays in (columns, results))
    for_each(
        # Each core needs a copy of its counters, or they would share a cache line.
        lambda n: _place(keys, *stretches[n], free[n].copy(), given, placed),
        range(len(stretches)),
        work=_EFFORT * len(keys),
    )
    return starts, *results


def _count_stretches(keys: Ints, size: int) -> tuple[list[Stretch], Ints]:
    """A stretch of the keys for each core, and a row of counts for each stretch."""
    parts = threads_for(_EFFORT * len(keys))
    stretches = list(pairwise(len(keys) * n // parts for n in range(parts + 1)))

    def tally(stretch: Stretch) -> Ints:
        counts = np.zeros(size, np.uint32)
        _tally(keys, *stretch, counts)
        return counts

    return stretches, np.array(for_each(tally, stretches, work=_EFFORT * len(keys)))


@kernel
def _tally(keys: Ints, first: int, last: int, counts: Ints) -> None:
    for at in span(first, last):
        counts[unsigned(keys[at])] += 1


@kernel
def _first_slots(counts: Ints, starts: Ints) -> None:
    """Replace each stretch's count of each key by the slot where the first of them goes."""
    slot = 0
    for key in range(counts.shape[1]):
        starts[key] = slot
        for stretch in range(len(counts)):
            counts[stretch, key], slot = slot, slot + counts[stretch, key]
    starts[-1] = slot


@kernel
def _place(
    keys: Ints,
    first: int,
    last: int,
    free: Ints,
    given: tuple[Floats, ...],
    placed: tuple[Floats, ...],
) -> None:
    for at in span(first, last):
        key = unsigned(keys[at])
        slot = free[key]
        free[key] = slot + 1
        for column in range(len(given)):
            placed[column][slot] = given[column][at]


@kernel
def _gather(source: Floats, positions: Ints, gathered: Floats) -> None:
    for at in range(len(positions)):
        gathered[at] = source[unsigned(positions[at])]
