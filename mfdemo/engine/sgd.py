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
from typing import NamedTuple

import numpy as np

from mfdemo.engine.arrays import Floats, Ints
from mfdemo.engine.fast.cores import for_each, kernel, span, unsigned
from mfdemo.engine.fast.tiles import Blocks, Round, Tiles
from mfdemo.engine.fast.vectors import blend, dot
from mfdemo.engine.model import Factors, Model
from mfdemo.engine.objective import Penalty
from mfdemo.engine.pairs import Pairs


class Keep(NamedTuple):
    """The share of each vector, and of each bias, that survives one visit's shrinkage."""

    vectors: Floats
    biases: Floats


def epochs(
    tiles: Tiles, factors: Factors, keep_u: Keep, keep_v: Keep, eta: float, rng: np.random.Generator
) -> Iterator[Model]:
    """The model after each pass over the training pairs."""
    while True:
        factors = visit(factors, tiles.pairs, tiles.new_order(rng), keep_u, keep_v, eta)
        yield Model((factors,))


def kept_shares(pairs: Pairs, listeners: Penalty, items: Penalty, eta: float) -> tuple[Keep, Keep]:
    return _keep(listeners, pairs.listener_counts, eta), _keep(items, pairs.item_counts, eta)


def _keep(penalty: Penalty, counts: Ints, eta: float) -> Keep:
    """1 − η·λ_u / n_u, but never below 0: a huge λ must shrink a vector, not flip it."""
    vectors, biases = (
        np.maximum(1 - eta * lam / counts, 0) for lam in (penalty.rows, penalty.bias)
    )
    return Keep(vectors.astype(np.float32), biases.astype(np.float32))


def visit(
    factors: Factors, pairs: Pairs, order: list[Round], keep_u: Keep, keep_v: Keep, eta: float
) -> Factors:
    """New factors, after one update for each pair in `order`."""
    listeners, items = factors.listeners.copy(), factors.items.copy()
    update = partial(
        _update, listeners.lanes, items.lanes, listeners.biases, items.biases,
        np.float32(factors.offset), factors.biased, pairs.listeners, pairs.items, pairs.values,
        *keep_u, *keep_v, np.float32(eta),
    )  # fmt: skip
    for tiles in order:
        for_each(update, tiles, work=len(pairs) * 16)
    return Factors(listeners, items, factors.k, factors.offset, factors.biased)


@kernel
def _update(
    U: Floats, V: Floats, b_u: Floats, b_i: Floats, offset: np.float32, biased: bool,
    listeners: Ints, items: Ints, values: Floats,
    keep_u: Floats, keep_b_u: Floats, keep_v: Floats, keep_b_i: Floats, eta: np.float32,
    blocks: Blocks,
) -> None:  # fmt: skip
    for block in range(len(blocks)):
        for pair in span(blocks[block, 0], blocks[block, 1]):
            u, i = unsigned(listeners[pair]), unsigned(items[pair])
            error = values[pair] - dot(U, u, V, i)
            if biased:
                error -= offset + b_u[u] + b_i[i]
                b_u[u] = keep_b_u[u] * b_u[u] + eta * error
                b_i[i] = keep_b_i[i] * b_i[i] + eta * error
            # u, v = keep_u·u + η·e·v, keep_v·v + η·e·u
            blend(U, u, keep_u[u], V, i, keep_v[i], eta * error)
