"""One step of training on a toy table, taken apart. Every number comes from the real engine."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from mfdemo.analysis.reasons import normal_equations
from mfdemo.data.dataset import About, Data, DataError
from mfdemo.engine import sgd, training
from mfdemo.engine.arrays import Floats
from mfdemo.engine.model import Factors
from mfdemo.engine.objective import squared_error
from mfdemo.engine.settings import Settings
from mfdemo.engine.split import Split, Stream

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
    for labels, axis in ((table.index, 1), (table.columns, 0)):
        for label in labels[np.isnan(cells).all(axis=axis)]:
            raise DataError(f"{label} needs at least one rating.")
    rows, columns = np.nonzero(~np.isnan(cells))
    about = About("Toy table", "Invented ratings.", "artist")
    return Data(
        table.index,
        table.columns,
        rows.astype(np.int32),
        columns.astype(np.int32),
        cells[rows, columns],
        "ratings",
        table.columns,
        about=about,
    )


@dataclass(frozen=True, eq=False)
class Move:
    """The smallest unit of training: half an ALS sweep, or SGD's visit to one play."""

    before: Factors
    after: Factors
    fit: float
    penalty: float
    iteration: int = 0
    solved: str | None = None  # ALS: "listeners" or "items"
    pair: tuple[int, int, float] | None = None  # SGD: listener, item, value


def moves(split: Split, settings: Settings) -> list[Move]:
    """The start, then every move of the run, up to where it diverges."""
    for_listeners, for_items = training.penalties_of(split.train, settings)
    before = training.first_factors(split.train, settings)
    found = []
    updates = (
        _visits(split, settings, before) if settings.method == "sgd" else _halves(split, settings)
    )
    for after, details in [(before, {}), *updates]:
        fit = squared_error(after, split.train)
        penalty = for_listeners.of(after.listeners) + for_items.of(after.items)
        if not fit + penalty < 1e9:
            break
        found.append(Move(before, after, fit, penalty, **details))
        before = after
    return found


def _halves(split: Split, settings: Settings) -> Iterator[tuple[Factors, dict[str, Any]]]:
    for step in islice(training.steps(split, settings.but(half_sweeps=True)), 1, None):
        solved = "listeners" if step.iteration % 1 else "items"
        yield step.model.factors, {"solved": solved, "iteration": math.ceil(step.iteration)}


def _visits(
    split: Split, settings: Settings, factors: Factors
) -> Iterator[tuple[Factors, dict[str, Any]]]:
    pairs, rng = split.tiles.pairs, Stream.SOLVER.rng(settings.seed)
    records = sgd.records_for(pairs, *training.penalties_of(pairs, settings), settings.eta)
    for epoch in range(1, settings.iterations + 1):
        [[blocks]] = split.tiles.new_order(rng)  # a table this small is one tile
        for at in np.concatenate([np.arange(*block) for block in blocks]):
            factors = sgd.visit_all(
                factors, pairs, [[np.array([[at, at + 1]])]], records, settings.eta
            )
            pair = int(pairs.listeners[at]), int(pairs.items[at]), float(pairs.values[at])
            yield factors, {"pair": pair, "iteration": epoch}


@dataclass(frozen=True, eq=False)
class Equations:
    """(XᵀX + λI) x = Xᵀy for one row, and the engine's answer."""

    X: Floats
    y: Floats
    lam: float
    solution: Floats


def equations(move: Move, split: Split, settings: Settings, row: int) -> Equations:
    side = move.solved == "items"
    rows = split.train.by_item if side else split.train.by_listener
    frozen, solved = (
        (move.after.listeners, move.after.V) if side else (move.after.items, move.after.U)
    )
    lam = float(training.penalties_of(split.train, settings)[side].rows[row])
    _, X, y = normal_equations(frozen, settings.k, lam, 0.0, 0.0, *rows.of(row))
    return Equations(X, y, lam, solved[row])


@dataclass(frozen=True, eq=False)
class Update:
    """after = before + gradient + shrinkage, for one of the two vectors of an SGD visit."""

    before: Floats
    gradient: Floats
    shrinkage: Floats
    after: Floats


def updates(move: Move, split: Split, settings: Settings) -> tuple[float, Update, Update]:
    """The visit's error, and what it did to the listener's vector and to the item's."""
    assert move.pair is not None
    listener, item, value = move.pair
    u, v = move.before.U[listener], move.before.V[item]
    error = value - float(u @ v)
    penalties = training.penalties_of(split.train, settings)
    keep_u, keep_v = (
        side["keep"] for side in sgd.records_for(split.train, *penalties, settings.eta)
    )
    pull = settings.eta * error
    return (
        error,
        Update(u, pull * v, (keep_u[listener] - 1) * u, move.after.U[listener]),
        Update(v, pull * u, (keep_v[item] - 1) * v, move.after.V[item]),
    )
