"""Training on a toy table, one move at a time, by the functions of `engine/textbook.py`."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, takewhile
from typing import Any

import numpy as np
import pandas as pd

from mfdemo.data.dataset import About, Data, DataError
from mfdemo.engine import textbook
from mfdemo.engine.algorithms import bpmf, implicit
from mfdemo.engine.model import Factors, Model, Side
from mfdemo.engine.objective import Marks, penalties_of
from mfdemo.engine.pairs import Pairs
from mfdemo.engine.settings import Settings
from mfdemo.engine.split import Part, Split, Stream, split_as
from mfdemo.engine.tiles import tiles_of
from mfdemo.kernels.arrays import Floats

WHETHER_SHRINK, LARGEST = 50, 10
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


def edited(edits: Mapping[tuple[int, str], float | None]) -> pd.DataFrame:
    table = TOY.copy()
    for (row, artist), rating in edits.items():
        if rating is not None and not abs(rating) <= LARGEST:
            raise DataError(f"{rating:g} is too large: a rating is from −{LARGEST} to {LARGEST}.")
        table.loc[table.index[row], artist] = np.nan if rating is None else rating
    return table


def toy_split(data: Data, settings: Settings) -> Split:
    """The held-out cells are those of the unedited table, so that no edit moves them."""
    held = ~np.isnan(as_table(toy_data(TOY).split(settings.split).holdout))
    hidden = held[data.pair_listeners, data.pair_items]
    split = split_as(data.pairs, np.where(hidden, Part.HOLDOUT, Part.TRAIN), settings.seed)
    counts = np.concatenate([split.train.listener_counts, split.train.item_counts])
    if not counts.all():
        name = [*data.listeners, *data.items][counts.argmin()]
        raise DataError(f"{name} needs a rating outside the orange cells.")
    return split


def toy_settings(settings: Settings) -> Settings:
    """The sidebar's solver and penalty, on two factors."""
    plain = {"biases": False, "half_sweeps": False, "patience": None, "train_share": 1.0}
    toy = settings.but(k=2, iterations=10, holdout=0.12, test=0, **plain)
    # A λ that weighs against a million blank cells would flatten these few.
    return toy if toy.method.predicts_amounts else toy.but(lam=toy.lam / WHETHER_SHRINK)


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


@dataclass(frozen=True, eq=False)
class Visit(Move):
    listener: int
    item: int
    value: float
    before: tuple[Floats, Floats]  # u and v


def moves(split: Split, settings: Settings) -> list[tuple[Move, Marks]]:
    """The start, then every move of the run, up to where it diverges."""
    factors = next(settings.method.models(split, settings))[1].factors
    start = Move(factors.U.astype(float), factors.V.astype(float), 0)
    later = WALKS[settings.method.textbook](split, settings, start.U, start.V)
    mark = settings.method.marker(split, settings)
    marked = (
        (move, mark(Model.of(Factors(Side.of(move.U), Side.of(move.V), settings.k))))
        for move in chain([start], later)
    )
    return list(takewhile(lambda found: found[1].fit + found[1].penalty < 1e9, marked))


SolveSide = Callable[[int, Floats, Floats, Floats], list[textbook.System]]


def _alternate(solve: SolveSide, split: Split, sweeps: int, U: Floats, V: Floats) -> Iterator[Move]:
    """`solve` takes the side's number, its table, its vectors so far and the frozen ones."""
    R = as_table(split.train)
    for sweep in range(1, sweeps + 1):
        systems = solve(0, R, U, V)
        U = np.array([system.u for system in systems])
        yield HalfSweep(U, V, sweep, 0, systems)
        systems = solve(1, R.T, V, U)
        V = np.array([system.u for system in systems])
        yield HalfSweep(U, V, sweep, 1, systems)


def _als(split: Split, settings: Settings, U: Floats, V: Floats) -> Iterator[Move]:
    def solve(side: int, R: Floats, _: Floats, frozen: Floats) -> list[textbook.System]:
        lambdas = penalties_of(split.train, settings)[side].rows
        return [textbook.als(r, frozen, lam) for r, lam in zip(R, lambdas, strict=True)]

    return _alternate(solve, split, settings.iterations, U, V)


def _implicit(split: Split, settings: Settings, U: Floats, V: Floats) -> Iterator[Move]:
    def solve(_: int, R: Floats, own: Floats, frozen: Floats) -> list[textbook.System]:
        rows = implicit.strength(R, split.train)
        return [textbook.implicit(r, frozen, settings.lam, settings.alpha) for r in rows]

    return _alternate(solve, split, settings.iterations, U, V)


def _gibbs(split: Split, settings: Settings, U: Floats, V: Floats) -> Iterator[Move]:
    rng, spread = Stream.SOLVER.rng(settings.seed), split.train.spread

    def solve(_: int, R: Floats, own: Floats, frozen: Floats) -> list[textbook.System]:
        squares = float(np.nansum((R - own @ frozen.T) ** 2))
        noise = bpmf.draw_noise(squares, len(split.train), spread, rng)
        mu, root = bpmf.draw_prior(own, spread, rng)
        z = rng.standard_normal(own.shape)
        return [textbook.gibbs(r, frozen, mu, root @ root.T, noise, z[n]) for n, r in enumerate(R)]

    return _alternate(solve, split, settings.iterations, U, V)


def _sgd(split: Split, settings: Settings, U: Floats, V: Floats) -> Iterator[Move]:
    tiles, rng = tiles_of(split), Stream.SOLVER.rng(settings.seed)
    pairs, (for_listeners, for_items) = tiles.pairs, penalties_of(split.train, settings)
    for epoch in range(1, settings.iterations + 1):
        [[blocks]] = tiles.new_order(rng)  # a table this small is one tile
        for at in np.concatenate([np.arange(*block) for block in blocks]):
            u, i, r_ui = int(pairs.listeners[at]), int(pairs.items[at]), float(pairs.values[at])
            listener = for_listeners.rows[u], pairs.listener_counts[u]
            item = for_items.rows[i], pairs.item_counts[i]
            before, U, V = (U[u], V[i]), U.copy(), V.copy()
            U[u], V[i] = textbook.sgd(r_ui, *before, settings.eta, *listener, *item)
            yield Visit(U, V, epoch, u, i, r_ui, before)


# How each textbook update is taken through a whole table.
WALKS: dict[Any, Callable[[Split, Settings, Floats, Floats], Iterator[Move]]] = {
    textbook.als: _als,
    textbook.sgd: _sgd,
    textbook.gibbs: _gibbs,
    textbook.implicit: _implicit,
}
