"""The observed cells of the listener × item table."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from mfdemo.engine.arrays import Flags, Floats, Ints
from mfdemo.engine.fast.cores import kernel, unsigned

Column = TypeVar("Column", Ints, Floats)


@dataclass(frozen=True, eq=False)
class Rows:
    """Pairs grouped by one side: row r owns positions starts[r] to starts[r + 1]."""

    starts: Ints
    partners: Ints
    values: Floats

    @cached_property
    def counts(self) -> Ints:
        return np.diff(self.starts)

    @cached_property
    def longest_first(self) -> Ints:
        return np.argsort(-self.counts)

    @cached_property
    def owners(self) -> Ints:
        """The row that each position belongs to."""
        return np.repeat(np.arange(len(self.counts), dtype=np.int32), self.counts)

    def of(self, row: int) -> tuple[Ints, Floats]:
        """One row's partners and values."""
        span = slice(self.starts[row], self.starts[row + 1])
        return self.partners[span], self.values[span]


@dataclass(frozen=True, eq=False)
class Pairs:
    """Listener numbers, item numbers (both int32) and float32 values on the model's scale."""

    listeners: Ints
    items: Ints
    values: Floats
    shape: tuple[int, int]

    def __len__(self) -> int:
        return len(self.values)

    def take(self, which: Ints | Flags) -> "Pairs":
        """The pairs at these positions, or where these flags are set."""
        if which.dtype == bool and which.all():
            return self
        positions = (np.flatnonzero(which) if which.dtype == bool else which).astype(
            np.int32, copy=False
        )
        listeners, items = gather(self.listeners, positions), gather(self.items, positions)
        return Pairs(listeners, items, gather(self.values, positions), self.shape)

    @cached_property
    def mean(self) -> float:
        return float(self.values.mean(dtype=np.float64))

    @cached_property
    def listener_counts(self) -> Ints:
        return count(self.listeners, self.shape[0])

    @cached_property
    def item_counts(self) -> Ints:
        return count(self.items, self.shape[1])

    @cached_property
    def by_listener(self) -> Rows:
        return group(self.listeners, self.listener_counts, self.items, self.values)

    @cached_property
    def by_item(self) -> Rows:
        return group(self.items, self.item_counts, self.listeners, self.values)


def count(keys: Ints, size: int) -> Ints:
    """How often each number below `size` occurs: `np.bincount` without its int64 copy."""
    counts = np.zeros(size, np.int64)
    _tally(keys, counts)
    return counts


def gather(source: Column, positions: Ints) -> Column:
    """`source[positions]` for four-byte numbers, without NumPy's int64 copy of the positions."""
    gathered = np.empty(len(positions), source.dtype)
    _gather(source.view(np.float32), positions, gathered.view(np.float32))
    return gathered


def group(keys: Ints, counts: Ints, partners: Ints, values: Floats) -> Rows:
    """Sort pairs by key, keeping their order within each key."""
    starts = np.concatenate([[0], np.cumsum(counts)])
    rows = Rows(starts, np.empty_like(partners), np.empty_like(values))
    _place(keys, partners, values, starts.astype(np.uint32), rows.partners, rows.values)
    return rows


@kernel
def _tally(keys: Ints, counts: Ints) -> None:
    for key in keys:
        counts[unsigned(key)] += 1


@kernel
def _place(
    keys: Ints, partners: Ints, values: Floats, free: Ints, to_partners: Ints, to_values: Floats
) -> None:
    for pair in range(len(keys)):
        key = unsigned(keys[pair])
        to_partners[free[key]] = partners[pair]
        to_values[free[key]] = values[pair]
        free[key] += 1


@kernel
def _gather(source: Floats, positions: Ints, gathered: Floats) -> None:
    for at in range(len(positions)):
        gathered[at] = source[unsigned(positions[at])]
