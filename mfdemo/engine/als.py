"""Alternating least squares.

Prediction:  r̂_ui = u·v
Objective:   J = Σ (r_ui − u·v)² + Σ_u λ_u‖u‖² + Σ_i λ_i‖v‖²
Update:      freeze the items, and J becomes a separate ridge regression for each listener,

                 (V_uᵀV_u + λ_u·I) u = V_uᵀ r_u

             where V_u stacks the vectors of the items that u played. Then freeze the
             listeners and do the same for each item. Each solve is exact, so J never rises.
             With biases, the frozen side's come off r_u, and V_u gains a column of ones.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mfdemo.engine.fast.columns import gather
from mfdemo.engine.fast.ridge import solve_rows
from mfdemo.engine.model import Factors, Model, Side
from mfdemo.engine.objective import Penalty
from mfdemo.engine.pairs import Pairs, Rows


def half_sweeps(
    train: Pairs, factors: Factors, listener_penalty: Penalty, item_penalty: Penalty
) -> Iterator[Model]:
    """The model after the listeners are solved, then after the items are, and so on."""
    while True:
        frozen = factors.items
        listeners = solve_side(train.by_listener, frozen, listener_penalty, factors)
        factors = replace(factors, listeners=listeners)
        yield Model((factors,), solved_against=frozen)

        items = solve_side(train.by_item, listeners, item_penalty, factors)
        factors = replace(factors, items=items)
        # The listeners still answer the older items, which reasons and folding in need.
        yield Model((factors,), solved_against=frozen)


def solve_side(rows: Rows, frozen: Side, penalty: Penalty, factors: Factors) -> Side:
    """The best vector, and bias, for each row while the other side stays as it is."""
    targets = rows.values
    if factors.biased:
        targets = targets - gather(frozen.biases + np.float32(factors.offset), rows.partners)
    return Side(*solve_rows(rows, targets, frozen.lanes, factors.k, penalty.rows, penalty.bias))
