"""The observed cells of the listener × item table."""

from dataclasses import dataclass, replace

import numpy as np

from mfdemo.engine.cache import remembered
from mfdemo.kernels.arrays import Flags, Floats, Ints
from mfdemo.kernels.rows import Rows, group


@dataclass(frozen=True, eq=False)
class Pairs:
    """Listener numbers, item numbers (both int32) and float32 values on the model's scale."""

    listeners: Ints
    items: Ints
    values: Floats
    shape: tuple[int, int]
    rated: bool = False  # a low rating is no hit, where any play is one
    appended: int = 0  # so many at the end came with a caller's holdout, and are never sealed

    def __len__(self) -> int:
        return len(self.values)

    def take(self, which: Ints | Flags) -> "Pairs":
        """The pairs at these positions, or where these flags are set."""
        if which.dtype == bool and which.all():
            return self
        at = np.flatnonzero(which) if which.dtype == bool else which
        return replace(
            self,
            listeners=self.listeners.take(at),
            items=self.items.take(at),
            values=self.values.take(at),
            appended=0,
        )

    @property
    @remembered
    def mean(self) -> float:
        return float(self.values.mean(dtype=np.float64))

    @property
    @remembered
    def spread(self) -> float:
        """The values' standard deviation, which gives λ and the priors their units."""
        return float(self.values.std()) or 1e-3

    @property
    @remembered
    def lowest(self) -> float:
        return float(self.values.min())

    @property
    def least_liked(self) -> float:
        """Any play shows a liking. A rating does if it is at least average."""
        return self.mean if self.rated else -np.inf

    @property
    @remembered
    def listener_counts(self) -> Ints:
        return np.bincount(self.listeners, minlength=self.shape[0])

    @property
    @remembered
    def item_counts(self) -> Ints:
        return np.bincount(self.items, minlength=self.shape[1])

    @property
    @remembered
    def by_listener(self) -> Rows:
        return Rows(*group(self.listeners, self.shape[0], self.items, self.values))

    @property
    @remembered
    def by_item(self) -> Rows:
        return Rows(*group(self.items, self.shape[1], self.listeners, self.values))
