"""The observed cells of the listener × item table."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mfdemo.engine.arrays import Flags, Floats, Ints
from mfdemo.engine.fast.columns import count, gather, group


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
        return Rows(*group(self.listeners, self.shape[0], self.items, self.values))

    @cached_property
    def by_item(self) -> Rows:
        return Rows(*group(self.items, self.shape[1], self.listeners, self.values))
