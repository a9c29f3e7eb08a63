"""Alternating least squares.

Prediction:  r̂_ui = u·v
Objective:   J = Σ (r_ui − u·v)² + Σ_u λ_u‖u‖² + Σ_i λ_i‖v‖²
Update:      freeze the items, and J becomes a separate ridge regression for each listener,

                 (V_uᵀV_u + λ_u·I) u = V_uᵀ r_u

             where V_u stacks the vectors of the items that u played. Then freeze the
             listeners and do the same for each item. Each solve is exact, so J never rises.
             With biases, the frozen side's come off r_u, and V_u gains a column of ones.
"""

from __future__ import annotations

from dataclasses import replace
from itertools import count
from typing import TYPE_CHECKING

import numpy as np

from mfdemo.engine import textbook
from mfdemo.engine.model import Factors, Model, Side
from mfdemo.engine.objective import Marker, Penalty, error_marker, listener_penalty, penalties_of
from mfdemo.engine.record import Algorithm, Method, Models, first_factors
from mfdemo.engine.split import Split
from mfdemo.kernels.arrays import Floats, Ints
from mfdemo.kernels.ridge import solve_rows
from mfdemo.kernels.rows import Rows

if TYPE_CHECKING:
    from mfdemo.engine.settings import Settings


def sweeps(split: Split, settings: Settings) -> Models:
    train, factors = split.train, first_factors(split, settings)
    for_listeners, for_items = penalties_of(train, settings)
    yield 0, Model.of(factors)
    for sweep in count(1):
        frozen = factors.items
        listeners = solve_side(train.by_listener, frozen, for_listeners, factors)
        if settings.half_sweeps:
            yield sweep - 0.5, Model.of(replace(factors, listeners=listeners))
        items = solve_side(train.by_item, listeners, for_items, factors)
        factors = replace(factors, listeners=listeners, items=items)
        yield sweep, Model(factors, solved_against=frozen)


def solve_side(rows: Rows, frozen: Side, penalty: Penalty, factors: Factors) -> Side:
    """`textbook.als` for every row at once, with a bias if the factors have them."""
    targets = rows.values
    if factors.biased:
        targets = rows.values_less(frozen.biases + np.float32(factors.offset))
    return Side(*solve_rows(rows, targets, frozen.lanes, factors.k, penalty.rows, penalty.bias))


def marker(split: Split, settings: Settings) -> Marker:
    return error_marker(split.train, split.holdout, penalties_of(split.train, settings))


def fold_in(model: Model, rows: Rows, split: Split, settings: Settings) -> Model:
    frozen, penalty = model.solved_against, listener_penalty(settings, rows.counts)
    newcomers = solve_side(rows, frozen, penalty, model.factors)
    return Model(replace(model.factors, listeners=newcomers), frozen)


def explain(
    model: Model, heard: Rows, listener: int, items: Ints, split: Split, settings: Settings
) -> Floats:
    """u = A⁻¹ Σ_j v_j r_j, so u·v_i has one term for each play j."""
    factors, frozen, (played, values) = model.factors, model.solved_against, heard.of(listener)
    penalty = listener_penalty(settings, heard.counts[[listener]])
    lam = np.full(factors.k, penalty.rows[0])
    V_u = frozen.lanes[played, : factors.k].astype(float)
    V = factors.V[items].astype(float)
    if factors.biased:
        lam = np.append(lam, penalty.bias)
        V_u, V = (np.column_stack([vectors, np.ones(len(vectors))]) for vectors in (V_u, V))
    r_u = values - factors.offset - frozen.biases[played]
    inverse = np.linalg.pinv(textbook.als(r_u, V_u, lam).A, rcond=1e-13, hermitian=True)
    return V @ inverse @ (V_u.T * r_u)


METHOD = Method(
    sweeps,
    marker,
    fold_in,
    textbook.als,
    explain,
    rest="the mean and the item's bias",
    settings=("half_sweeps",),
    why_no={"eta": "ALS solves each step exactly, so it has no learning rate."},
    brief="ALS solves exactly",
)
RECORD = Algorithm(
    "als", "ALS", 1, "ALS solves for one side exactly, then the other.", lambda _: METHOD
)
