"""A student's own iteration, run as an algorithm.

It gets the start, the split and the scoring of ALS and SGD. Each epoch's pairs come in the order
in which our SGD visits them, so a correct SGD gives our factors, to rounding.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count
from typing import TYPE_CHECKING, Any

import numpy as np

from mfdemo.engine.algorithms import als
from mfdemo.engine.model import Factors, Model, Side
from mfdemo.engine.record import Algorithm, Diverged, Models, first_factors
from mfdemo.engine.split import Split, Stream
from mfdemo.engine.tiles import tiles_of
from mfdemo.kernels.arrays import Floats, Ints

if TYPE_CHECKING:
    from mfdemo.engine.settings import Settings

_TOO_LARGE = "check the sign of each step, and lower η or raise λ"


@dataclass(frozen=True, eq=False, repr=False)
class TrainingPairs:
    """What an update is given: three columns, or `for u, i, r in pairs`."""

    listeners: Ints  # rows of U
    items: Ints  # rows of V
    values: Floats  # on the model's scale
    listener_counts: Ints  # n_u
    item_counts: Ints  # n_i

    def __len__(self) -> int:
        return len(self.values)

    def __iter__(self) -> Iterator[tuple[int, int, float]]:
        return zip(self.listeners.tolist(), self.items.tolist(), self.values.tolist(), strict=True)

    def __repr__(self) -> str:
        return f"<{len(self):,} training pairs: {', '.join(f'.{name}' for name in vars(self))}>"


def iterations(split: Split, settings: Settings) -> Models:
    assert settings.update
    factors, train = first_factors(split, settings), split.train
    start = settings.start or factors
    U, V = start.U.astype(float), start.V.astype(float)
    tiles, rng = tiles_of(split, settings.shuffle), Stream.SOLVER.rng(settings.seed)
    yield 0, Model.of(factors)
    for iteration in count(1):
        # All copies, so an update may change whatever it is given.
        visited = tiles.pairs.take(tiles.new_positions(rng))
        columns = visited.listeners.astype(int), visited.items.astype(int)
        counts = train.listener_counts.copy(), train.item_counts.copy()
        pairs = TrainingPairs(*columns, visited.values.astype(float), *counts)
        with np.errstate(over="ignore", invalid="ignore"):  # Diverged says it better
            returned = settings.update(U, V, pairs, settings)
            U, V = _checked(returned, train.shape, settings.k, settings.update.name)
            _require_finite(U, V, iteration, settings.update.name)
            factors = Factors(Side.of(U), Side.of(V), settings.k)
        yield iteration, Model.of(factors)


def _checked(returned: Any, shape: tuple[int, int], k: int, name: str) -> list[Floats]:
    if not isinstance(returned, tuple | list) or len(returned) != 2:
        what = "nothing" if returned is None else f"one {type(returned).__name__}"
        if isinstance(returned, tuple | list):
            what = f"a {type(returned).__name__} of {len(returned)}"
        raise ValueError(f"{name} returned {what}. It must end with: return U, V")
    matrices = [
        real_matrix(m, f"The {s} that {name} returned") for m, s in zip(returned, "UV", strict=True)
    ]
    if problem := wrong_shape(matrices, shape, k):
        raise ValueError(f"{name} returned {problem}")
    return matrices


def real_matrix(given: Any, name: str) -> Floats:
    """A float64 copy."""
    try:
        matrix = np.array(given)
    except ValueError:
        raise ValueError(f"{name} has rows of different lengths.") from None
    if matrix.dtype.kind not in "fiu":
        found = matrix.dtype if matrix.ndim else type(given).__name__
        raise ValueError(f"{name} must be an array of real numbers, not {found}.")
    return matrix.astype(float, copy=False)


def wrong_shape(matrices: list[Floats], shape: tuple[int, int], k: int) -> str | None:
    """What is wrong with the shapes of U and V, if anything, and the likely slip."""
    found, wanted = [matrix.shape for matrix in matrices], [(rows, k) for rows in shape]
    for side, row, has, needs in zip("UV", ("listener", "item"), found, wanted, strict=True):
        if has == needs:
            continue
        hint = ""
        if found == wanted[::-1]:
            hint = " Are U and V swapped?"
        elif has == needs[::-1]:
            hint = " Is it transposed?"
        return (
            f"{side} with shape {has}. It must be {needs}: a row for each {row}, and k = {k} "
            f"columns.{hint}"
        )
    return None


def _require_finite(U: Floats, V: Floats, iteration: int, name: str) -> None:
    for side, matrix in zip("UV", (U, V), strict=True):
        rows = np.flatnonzero(~np.isfinite(matrix).all(axis=1))
        if len(rows):
            what = "NaN" if np.isnan(matrix[rows[0]]).any() else "infinity"
            where = f"{side}[{rows[0]}] ({len(rows):,} of {len(matrix):,} rows are not finite)"
            remedy = f"look for a division by zero or a blank cell in a sum; else {_TOO_LARGE}"
            raise Diverged(iteration, f"{name} returned {what} in {where}", remedy)


METHOD = replace(
    als.METHOD,
    models=iterations,
    rest="how far your update's vector is from the least-squares one",
    settings=("eta", "shuffle"),
    why_no={},
    brief="",
    divergence=lambda _: ("your update made the error grow without limit", _TOO_LARGE),
)
RECORD = Algorithm(
    "own", "Your update", 0, "", lambda _: METHOD, settings=("lam", "penalty", "lam_v")
)
