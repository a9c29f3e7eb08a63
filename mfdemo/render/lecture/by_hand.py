"""Scenes 1 to 5, on a table small enough to do by hand. Its plays are invented."""

from typing import Any

import numpy as np
import pandas as pd

from mfdemo.engine import textbook
from mfdemo.engine.settings import DEFAULTS
from mfdemo.engine.split import Part, split_as
from mfdemo.engine.training import last_step
from mfdemo.kernels.arrays import Floats
from mfdemo.lessons import inside
from mfdemo.render.charts.matrices import objective_parts

_ = np.nan
TABLE = pd.DataFrame(
    [
        [8, 7, 5, 3, _, 1],
        [6, _, 6, 3, 5, 2],
        [9, _, 7, 2, 3, 1],
        [2, 2, _, 8, 5, 7],
        [_, 2, 6, 9, 7, 5],
        [5, 4, 4, _, 5, 4],
    ],
    index=["Fox", "Wren", "Otter", "Lynx", "Heron", "Moth"],
    columns=["Metallica", "Slayer", "Queen", "ABBA", "Adele", "Shakira"],
)
ARTISTS = np.array([[3, 0.5], [2.5, 0], [2, 1.5], [0.5, 3], [1, 2], [0, 2.5]])  # rock, pop
ASKED, ANSWER = (2, 1), 7  # the cell to guess
NEWCOMER = np.array([9, 4, _, _, _, _])
FLIGHT_LAMBDAS = (0, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30)
SOLVING = DEFAULTS.but(k=2, lam=0.1, eta=0.02, iterations=12, holdout=0, test=0)
HIDING = DEFAULTS.but(lam=0.0001, iterations=50)
HIDING_KS = 1, 2, 3, 4
# Row u hides column slope·u + shift. So few cells are erratic; these three show the usual pattern.
DIAGONALS = (1, 2), (1, 5), (5, 2)


def _rounded(values: Floats) -> Any:
    return np.asarray(values, float).round(4).tolist()


def pack() -> dict[str, Any]:
    R = TABLE.to_numpy()
    return {
        "table": {"R": [[None if np.isnan(x) else x for x in row] for row in R.tolist()]},
        "listeners": TABLE.index.tolist(),
        "artists": TABLE.columns.tolist(),
        "V": ARTISTS.tolist(),
        "solved": _rounded(np.array([textbook.als(r, ARTISTS, 0).u for r in R])),
        "asked": ASKED,
        "answer": ANSWER,
        "solving": {name: _solving(name) for name in ("als", "sgd")},
        "hiding": [_hiding(*diagonal) for diagonal in DIAGONALS],
        "flight": [_flight(lam) for lam in FLIGHT_LAMBDAS],
    }


def _solving(algorithm: str) -> dict[str, Any]:
    settings = SOLVING.but(algorithm=algorithm)
    moves = inside.moves(inside.toy_data(TABLE).split(settings.split), settings)
    steps = [
        {"U": _rounded(move.U), "V": _rounded(move.V), "fit": marks.fit, "penalty": marks.penalty}
        | _described(move)
        for move, marks in moves
    ]
    parts = [(marks.fit, marks.penalty) for _, marks in moves]
    return {"steps": steps, "figure": objective_parts(parts, 0)}


def _described(move: inside.Move) -> dict[str, Any]:
    if isinstance(move, inside.Visit):
        cell = f"{TABLE.index[move.listener]} and {TABLE.columns[move.item]}"
        return {"says": f"Pass {move.iteration}: nudge {cell}.", "cell": (move.listener, move.item)}
    if isinstance(move, inside.HalfSweep):
        frozen, solved = ("artists", "listener") if move.side == 0 else ("listeners", "artist")
        return {"says": f"Freeze the {frozen}; solve each {solved}.", "side": move.side}
    return {"says": "A random start, near the average."}


def _hiding(slope: int, shift: int) -> dict[str, Any]:
    pairs = inside.toy_data(TABLE).pairs
    on_diagonal = pairs.items == (slope * pairs.listeners + shift) % len(ARTISTS)
    split = split_as(pairs, np.where(on_diagonal, Part.HOLDOUT, Part.TRAIN), 0)
    steps = {k: last_step(split, HIDING.but(k=k)) for k in HIDING_KS}
    best, last = min(steps, key=lambda k: steps[k].holdout), steps[HIDING_KS[-1]]
    told = (
        f"At k = {HIDING_KS[-1]} the train error is {last.train:.2f}, yet the hidden cells are "
        f"missed by {last.holdout:.2f}. They are predicted best at k = {best}. Only cells that the "
        "model never saw can tell learning from memorising."
    )
    fits = [
        {"k": k, "U": _rounded(step.model.factors.U), "V": _rounded(step.model.factors.V)}
        | {"train": step.train, "holdout": step.holdout}
        for k, step in steps.items()
    ]
    hidden = np.column_stack([split.holdout.listeners, split.holdout.items]).tolist()
    return {"hidden": hidden, "fits": fits, "told": told}


def _flight(lam: float) -> dict[str, Any]:
    u = textbook.als(NEWCOMER, ARTISTS, lam * np.count_nonzero(~np.isnan(NEWCOMER))).u
    return {"lam": lam, "u": _rounded(u), "predicted": _rounded(ARTISTS @ u)}
