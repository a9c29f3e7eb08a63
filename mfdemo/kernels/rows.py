"""Sorting pairs into the rows of a sparse table."""

from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np

from mfdemo.kernels.arrays import Floats, Ints
from mfdemo.kernels.compiling import kernel, span, unsigned
from mfdemo.kernels.cores import for_each, threads_for

_EFFORT = 8  # for each key, in multiplications


@dataclass(eq=False)
class Rows:
    """Pairs grouped by one side: row r owns positions starts[r] to starts[r + 1]."""

    starts: Ints
    partners: Ints
    values: Floats
    counts: Ints = field(init=False)
    longest_first: Ints = field(init=False)

    def __post_init__(self) -> None:
        self.counts = np.diff(self.starts)
        self.longest_first = np.argsort(-self.counts)

    def of(self, row: int) -> tuple[Ints, Floats]:
        """One row's partners and values."""
        own = slice(self.starts[row], self.starts[row + 1])
        return self.partners[own], self.values[own]

    def values_less(self, amounts: Floats) -> Floats:
        """Each value, less its partner's amount."""
        left = np.empty_like(self.values)
        _subtract(self.values, amounts, self.partners, left)
        return left

    def positions(self, rows: Ints) -> Ints:
        """The positions that these rows own, one row after another."""
        counts = self.counts[rows]
        return np.arange(counts.sum()) + np.repeat(self.starts[rows + 1] - counts.cumsum(), counts)


def group(keys: Ints, size: int, *columns: Any) -> tuple[Any, ...]:
    """Where each key starts, then the four-byte columns in a stable sort by key."""
    work = _EFFORT * len(keys)
    parts = threads_for(work)
    stretches = list(pairwise(len(keys) * n // parts for n in range(parts + 1)))
    # Each core gets counters of its own, a cache line apart from the others'.
    free, starts = np.zeros((parts, size + 16), np.uint32), np.empty(size + 1, np.int64)
    for_each(lambda n: _tally(keys, *stretches[n], free[n]), range(parts), work)
    _first_slots(free, starts)
    results = [np.empty_like(column) for column in columns]
    given, placed = (tuple(a.view(np.float32) for a in arrays) for arrays in (columns, results))
    for_each(lambda n: _place(keys, *stretches[n], free[n], given, placed), range(parts), work)
    return starts, *results


@kernel
def _tally(keys: Ints, first: int, last: int, counts: Ints) -> None:
    for at in span(first, last):
        counts[unsigned(keys[at])] += 1


@kernel
def _first_slots(counts: Ints, starts: Ints) -> None:
    """Replace each stretch's count of each key by the slot where the first of them goes."""
    slot = 0
    for key in range(len(starts) - 1):
        starts[key] = slot
        for stretch in range(len(counts)):
            counts[stretch, key], slot = slot, slot + counts[stretch, key]
    starts[-1] = slot


@kernel
def _place(keys: Ints, first: int, last: int, free: Ints, given: Any, placed: Any) -> None:
    for at in span(first, last):
        key = unsigned(keys[at])
        slot = free[key]
        free[key] = slot + 1
        for column in range(len(given)):
            placed[column][slot] = given[column][at]


@kernel
def _subtract(values: Floats, amounts: Floats, partners: Ints, left: Floats) -> None:
    for at in range(len(values)):
        left[at] = values[at] - amounts[unsigned(partners[at])]
