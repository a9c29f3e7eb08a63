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
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mfdemo.engine.arrays import Floats, Ints
from mfdemo.engine.fast.cores import kernel
from mfdemo.engine.fast.vectors import blend, dot
from mfdemo.engine.model import Factors, Model
from mfdemo.engine.objective import Penalty
from mfdemo.engine.pairs import Pairs

_BLOCKS = 1024


class Keep(NamedTuple):
    """The share of each vector, and of each bias, that survives one visit's shrinkage."""

    vectors: Floats
    biases: Floats


def epochs(
    shuffled: Pairs,
    factors: Factors,
    listener_penalty: Penalty,
    item_penalty: Penalty,
    eta: float,
    rng: np.random.Generator,
) -> Iterator[Model]:
    """The model after each pass over the training pairs, which arrive already shuffled."""
    keep_u, keep_v = kept_shares(shuffled, listener_penalty, item_penalty, eta)
    while True:
        factors = visit(factors, shuffled, *new_order(len(shuffled), rng), keep_u, keep_v, eta)
        yield Model((factors,))


def kept_shares(pairs: Pairs, listeners: Penalty, items: Penalty, eta: float) -> tuple[Keep, Keep]:
    return _keep(listeners, pairs.listener_counts, eta), _keep(items, pairs.item_counts, eta)


def _keep(penalty: Penalty, counts: Ints, eta: float) -> Keep:
    """1 − η·λ_u / n_u, but never below 0: a huge λ must shrink a vector, not flip it."""
    vectors, biases = (
        np.maximum(1 - eta * lam / counts, 0) for lam in (penalty.rows, penalty.bias)
    )
    return Keep(vectors.astype(np.float32), biases.astype(np.float32))


def new_order(count: int, rng: np.random.Generator) -> tuple[Ints, int]:
    """Blocks of pairs in a new order, as (where each starts, their length).

    The pairs within a block are random already, and reading them in a row is much faster.
    """
    length = max(count // _BLOCKS, 1)
    return rng.permutation(np.arange(0, count, length)), length


def visit(
    factors: Factors,
    pairs: Pairs,
    firsts: Ints,
    length: int,
    keep_u: Keep,
    keep_v: Keep,
    eta: float,
) -> Factors:
    """New factors, after one update for each pair of each block."""
    listeners, items = factors.listeners.copy(), factors.items.copy()
    _update(
        listeners.lanes,
        items.lanes,
        listeners.biases,
        items.biases,
        np.float32(factors.offset),
        factors.biased,
        pairs.listeners,
        pairs.items,
        pairs.values,
        firsts,
        length,
        keep_u,
        keep_v,
        np.float32(eta),
    )
    return replace(factors, listeners=listeners, items=items)


@kernel
def _update(
    U: Floats,
    V: Floats,
    b_u: Floats,
    b_i: Floats,
    offset: np.float32,
    biased: bool,
    listeners: Ints,
    items: Ints,
    values: Floats,
    firsts: Ints,
    length: int,
    keep_u: Keep,
    keep_v: Keep,
    eta: np.float32,
) -> None:
    for first in firsts:
        for pair in range(first, min(first + length, len(values))):
            u, i = listeners[pair], items[pair]
            error = values[pair] - dot(U, u, V, i)
            if biased:
                error -= offset + b_u[u] + b_i[i]
                b_u[u] = keep_u.biases[u] * b_u[u] + eta * error
                b_i[i] = keep_v.biases[i] * b_i[i] + eta * error
            # u, v = keep_u·u + η·e·v, keep_v·v + η·e·u
            blend(U, u, keep_u.vectors[u], V, i, keep_v.vectors[i], eta * error)
