"""What a caller in Python may supply in place of ours: a holdout, a start and an update."""

import pickle
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from mfdemo.kernels.arrays import Floats, Ints


@dataclass(frozen=True, repr=False)
class Holdout:
    """Pairs to hold out, by their positions in the data."""

    digest: str  # of the positions, so that equal holdouts share a split
    positions: Ints = field(compare=False)
    table: Any = field(
        compare=False
    )  # the same pairs by id, which mean something in other data too

    def __repr__(self) -> str:
        return f"<{len(self.positions):,} pairs>"


@dataclass(frozen=True, eq=False)
class Start:
    """Starting factors, as read-only float64."""

    U: Floats
    V: Floats

    def __post_init__(self) -> None:
        self.U.flags.writeable = self.V.flags.writeable = False

    def __repr__(self) -> str:
        return f"<U {self.U.shape}, V {self.V.shape}>"


@dataclass(frozen=True)
class Update:
    """One iteration, as a function (U, V, pairs, settings) → (U, V)."""

    name: str
    function: Callable[..., Any] | None  # None in a run that was stored without its code

    def __call__(self, *arguments: Any) -> Any:
        if self.function is None:
            raise ValueError(
                f"This run was stored without the code of {self.name}. To train again, pass the "
                f"function itself: train(data, **dict(run.settings, algorithm={self.name}))."
            )
        return self.function(*arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        """A run is of use without its function, which pickle may not be able to store or find."""
        try:
            return _restored, (self.name, pickle.dumps(self.function))
        except (pickle.PicklingError, AttributeError, TypeError):
            return Update, (self.name, None)


def _restored(name: str, function: bytes) -> Update:
    try:
        return Update(name, pickle.loads(function))
    except (AttributeError, ImportError):
        return Update(name, None)
