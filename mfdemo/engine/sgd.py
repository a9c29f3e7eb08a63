"""Stochastic gradient descent.

Prediction:  r̂_ui = u·v
Objective:   J = Σ (r_ui − u·v)² + Σ_u λ_u‖u‖² + Σ_i λ_i‖v‖²
Update:      visit the training pairs in a random order. With e = r_ui − u·v,

                 u ← u + η (e·v − (λ_u / n_u)·u)
                 v ← v + η (e·u − (λ_i / n_i)·v)

             both from the old values. Listener u is visited n_u times in an epoch, so each
             visit pays 1 / n_u of the penalty. Biases move alike, with 1 in place of v.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from mfdemo.engine.arrays import Floats, Ints, Records
from mfdemo.engine.fast.cores import for_each, kernel, span, unsigned
from mfdemo.engine.fast.lanes import in_lanes
from mfdemo.engine.fast.tiles import Blocks, Round, Tiles
from mfdemo.engine.fast.vectors import Plan, blend, dot, fetch_ahead, plan_for
from mfdemo.engine.model import Factors, Model, Side
from mfdemo.engine.objective import Penalty
from mfdemo.engine.pairs import Pairs


def epochs(
    tiles: Tiles,
    factors: Factors,
    of_u: Records,
    of_v: Records,
    eta: float,
    rng: np.random.Generator,
) -> Iterator[Model]:
    """The model after each pass over the training pairs."""
    while True:
        factors = visit(factors, tiles.pairs, tiles.new_order(rng), of_u, of_v, eta)
        yield Model((factors,))


def records(
    pairs: Pairs, listeners: Penalty, items: Penalty, eta: float
) -> tuple[Records, Records]:
    """All that a visit needs to know of each listener, and of each item, besides its vector."""
    return _records(listeners, pairs.listener_counts, eta), _records(items, pairs.item_counts, eta)


def _records(penalty: Penalty, counts: Ints, eta: float) -> Records:
    # A visit keeps 1 − η·λ_u / n_u, but never less than 0: a huge λ must shrink, not flip.
    fields = {"keep": np.maximum(1 - eta * penalty.rows / counts, 0)}
    if penalty.bias:
        fields |= {"keep_bias": np.maximum(1 - eta * penalty.bias / counts, 0), "bias": 0}
    table = np.empty(len(counts), [(name, np.float32) for name in fields])
    for name, column in fields.items():
        table[name] = column
    return table


def visit(
    factors: Factors, pairs: Pairs, order: list[Round], of_u: Records, of_v: Records, eta: float
) -> Factors:
    """New factors, after one update for each pair in `order`."""
    U, V = in_lanes(factors.listeners.lanes), in_lanes(factors.items.lanes)
    b_u, b_i = factors.listeners.biases, factors.items.biases
    offset = None  # without biases, for which Numba compiles a leaner loop
    if factors.biased:
        offset, of_u["bias"], of_v["bias"] = np.float32(factors.offset), b_u, b_i
    update = partial(
        _update, U, V, of_u, of_v, offset, pairs.listeners, pairs.items, pairs.values,
        np.float32(eta), plan_for(U, V),
    )  # fmt: skip
    for tiles in order:
        for_each(update, tiles, work=len(pairs) * 16)
    if factors.biased:
        b_u, b_i = of_u["bias"].copy(), of_v["bias"].copy()
    return Factors(Side(U, b_u), Side(V, b_i), factors.k, factors.offset, factors.biased)


@kernel
def _update(
    U: Floats, V: Floats, of_u: Records, of_v: Records, offset: np.float32 | None,
    listeners: Ints, items: Ints, values: Floats, eta: np.float32, plan: Plan, blocks: Blocks,
) -> None:  # fmt: skip
    for block in range(len(blocks)):
        for pair in span(blocks[block, 0], blocks[block, 1]):
            fetch_ahead(U, listeners, V, items, pair, plan)
            u, i, target = unsigned(listeners[pair]), unsigned(items[pair]), values[pair]
            listener, item = of_u[u], of_v[i]
            if offset is not None:
                target -= offset + listener.bias + item.bias
            error = target - dot(U, u, V, i, plan)
            # u, v = keep_u·u + η·e·v, keep_v·v + η·e·u
            blend(U, u, listener.keep, V, i, item.keep, eta * error, plan)
            if offset is not None:
                listener.bias = listener.keep_bias * listener.bias + eta * error
                item.bias = item.keep_bias * item.bias + eta * error
