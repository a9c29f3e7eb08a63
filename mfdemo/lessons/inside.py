"""Training on a toy table, one move at a time, by the functions of `engine/textbook.py`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, takewhile
from typing import Any

import numpy as np
import pandas as pd

from mfdemo.data.dataset import About, Data, DataError
from mfdemo.engine import textbook
from mfdemo.engine.objective import penalties_of
from mfdemo.engine.pairs import Pairs
from mfdemo.engine.record import first_factors
from mfdemo.engine.settings import Settings
from mfdemo.engine.split import Split, Stream
from mfdemo.engine.tiles import tiles_of
from mfdemo.kernels.arrays import Floats

_ = np.nan
TOY = pd.DataFrame(
    [
        [5, 4, _, 5, 1, _, 2, 1],
        [4, _, 5, 4, _, 1, 1, 2],
        [_, 5, 4, _, 2, 2, _, 1],
        [1, 2, _, 1, 5, 4, 5, _],
        [2, _, 1, _, 4, _, 4, 5],
        [_, 3, 3, 4, 3, 4, _, 3],
    ],
    index=["Fox", "Wren", "Otter", "Lynx", "Heron", "Moth"],
    columns=["Metallica", "Slayer", "Queen", "AC/DC", "ABBA", "Adele", "BTS", "Shakira"],
)


def toy_data(table: pd.DataFrame) -> Data:
    cells = table.to_numpy(float)
    blank = table.isna()
    if empty := [*table.index[blank.all(axis=1)], *table.columns[blank.all(axis=0)]]:
        raise DataError(f"{empty[0]} needs at least one rating.")
    rows, columns = np.array(np.nonzero(~np.isnan(cells)), np.int32)
    about = About("Toy table", "Invented ratings.", "artist")
    pairs = rows, columns, cells[rows, columns]
    return Data(table.index, table.columns, *pairs, "ratings", table.columns, about=about)


def toy_settings(settings: Settings) -> Settings:
    """The sidebar's solver and penalty, on two factors."""
    plain = {"biases": False, "half_sweeps": False, "patience": None, "train_share": 1.0}
    return settings.but(k=2, iterations=10, holdout=0.12, test=0, **plain)


def as_table(pairs: Pairs) -> Floats:
    R = np.full(pairs.shape, np.nan)
    R[pairs.listeners, pairs.items] = pairs.values
    return R


@dataclass(frozen=True, eq=False)
class Move:
    """The factors after the smallest unit of training. A plain Move is the start."""

    U: Floats
    V: Floats
    iteration: int


@dataclass(frozen=True, eq=False)
class HalfSweep(Move):
    side: int  # 0 if the listeners were solved, 1 if the items were
    systems: list[textbook.System]
    lambdas: Floats


@dataclass(frozen=True, eq=False)
class Visit(Move):
    listener: int
    item: int
    value: float
    before: tuple[Floats, Floats]  # u and v


def moves(split: Split, settings: Settings) -> list[Move]:
    """The start, then every move of the run, up to where it diverges."""
    factors = first_factors(split, settings)
    start = Move(factors.U.astype(float), factors.V.astype(float), 0)
    later = WALKS[settings.method.textbook](split, settings, start.U, start.V)
    return list(
        takewhile(lambda m: sum(objective(m, split, settings)) < 1e9, chain([start], later))
    )


def objective(move: Move, split: Split, settings: Settings) -> tuple[float, float]:
    """J's two parts: fit and penalty."""
    lam_u, lam_i = (penalty.rows for penalty in penalties_of(split.train, settings))
    fit = np.nansum((as_table(split.train) - move.U @ move.V.T) ** 2)
    return float(fit), float((lam_u @ move.U**2).sum() + (lam_i @ move.V**2).sum())


def _half_sweeps(split: Split, settings: Settings, U: Floats, V: Floats) -> Iterator[Move]:
    R = as_table(split.train)
    lam_u, lam_i = (penalty.rows for penalty in penalties_of(split.train, settings))
    for sweep in range(1, settings.iterations + 1):
        systems = [textbook.als(r, V, lam) for r, lam in zip(R, lam_u, strict=True)]
        U = np.array([system.u for system in systems])
        yield HalfSweep(U, V, sweep, 0, systems, lam_u)
        systems = [textbook.als(r, U, lam) for r, lam in zip(R.T, lam_i, strict=True)]
        V = np.array([system.u for system in systems])
        yield HalfSweep(U, V, sweep, 1, systems, lam_i)


def _visits(split: Split, settings: Settings, U: Floats, V: Floats) -> Iterator[Move]:
    tiles, rng = tiles_of(split), Stream.SOLVER.rng(settings.seed)
    pairs, (for_listeners, for_items) = tiles.pairs, penalties_of(split.train, settings)
    for epoch in range(1, settings.iterations + 1):
        [[blocks]] = tiles.new_order(rng)  # a table this small is one tile
        for at in np.concatenate([np.arange(*block) for block in blocks]):
            u, i, r_ui = int(pairs.listeners[at]), int(pairs.items[at]), float(pairs.values[at])
            lam = np.array([for_listeners.rows[u], for_items.rows[i]])
            n = np.array([pairs.listener_counts[u], pairs.item_counts[i]])
            before, U, V = (U[u], V[i]), U.copy(), V.copy()
            U[u], V[i] = textbook.sgd(r_ui, *before, settings.eta, lam, n)
            yield Visit(U, V, epoch, u, i, r_ui, before)


# How each textbook update is taken through a whole table.
WALKS: dict[Any, Callable[..., Iterator[Move]]] = {
    textbook.als: _half_sweeps,
    textbook.sgd: _visits,
}
