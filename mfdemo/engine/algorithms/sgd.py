"""Stochastic gradient descent.

Prediction:  r̂_ui = u·v
Objective:   J = Σ (r_ui − u·v)² + Σ_u λ_u‖u‖² + Σ_i λ_i‖v‖²
Update:      visit the training pairs in a random order. With e = r_ui − u·v,

                 u ← u + η (e·v − λ·u)
                 v ← v + η (e·u − λ·v)

             both from the old values. Listener u is visited n_u times in an epoch, so here
             λ is a visit's share of the penalty, λ_u / n_u. Biases move alike, with 1 for v.

`plan`, `span`, `unsigned` and `fetch_ahead` are for speed alone, and change no result.
"""

from __future__ import annotations

from functools import partial
from itertools import count
from typing import TYPE_CHECKING

import numpy as np

from mfdemo.engine import textbook
from mfdemo.engine.algorithms import als
from mfdemo.engine.model import Factors, Model, Side
from mfdemo.engine.objective import Marker, Penalty, error_marker, penalties_of
from mfdemo.engine.pairs import Pairs
from mfdemo.engine.record import Algorithm, Method, Models, first_factors
from mfdemo.engine.split import Split, Stream
from mfdemo.engine.tiles import Blocks, tiles_of
from mfdemo.kernels.arrays import Floats, Ints, Records
from mfdemo.kernels.compiling import kernel, span, unsigned
from mfdemo.kernels.cores import for_each
from mfdemo.kernels.lanes import in_lanes
from mfdemo.kernels.vectors import Plan, descend, dot, fetch_ahead, plan_for

if TYPE_CHECKING:
    from mfdemo.engine.settings import Settings


@kernel
def visit(
    U: Floats, V: Floats, listener_records: Records, item_records: Records,
    listeners: Ints, items: Ints, values: Floats,
    mean: np.float32 | None, eta: np.float32, plan: Plan, blocks: Blocks,
) -> None:  # fmt: skip
    """The update above, for each pair in these blocks. `mean` is None if there are no biases."""
    for block in range(len(blocks)):
        for pair in span(blocks[block, 0], blocks[block, 1]):
            fetch_ahead(U, listeners, V, items, pair, plan)
            u, i = unsigned(listeners[pair]), unsigned(items[pair])
            listener, item = listener_records[u], item_records[i]

            prediction = dot(U, u, V, i, plan)
            if mean is not None:
                prediction += mean + listener.bias + item.bias
            e = values[pair] - prediction

            # u, v = u + η(e·v − λ·u), v + η(e·u − λ·v)
            descend(U, u, listener.lam, V, i, item.lam, eta, e, plan)
            if mean is not None:
                listener.bias += eta * (e - listener.bias_lam * listener.bias)
                item.bias += eta * (e - item.bias_lam * item.bias)


def epochs(split: Split, settings: Settings) -> Models:
    factors, eta = first_factors(split, settings), settings.eta
    tiles = tiles_of(split, settings.shuffle)
    pairs, rng = tiles.pairs, Stream.SOLVER.rng(settings.seed)
    for_listeners, for_items = penalties_of(split.train, settings)
    listeners = _records(for_listeners, split.train.listener_counts, eta)
    items = _records(for_items, split.train.item_counts, eta)
    mean = np.float32(factors.offset) if factors.biased else None
    for epoch in count():
        yield epoch, Model.of(factors)
        # Copies, since earlier steps must stay as they were.
        U, V = in_lanes(factors.listeners.lanes), in_lanes(factors.items.lanes)
        visit_blocks = partial(
            visit, U, V, listeners, items, pairs.listeners, pairs.items, pairs.values,
            mean, np.float32(eta), plan_for(U, V),
        )  # fmt: skip
        for together in tiles.new_order(rng):
            for_each(visit_blocks, together, work=len(pairs) * 16)
        b_u, b_i = factors.listeners.biases, factors.items.biases
        if factors.biased:
            b_u, b_i = listeners["bias"].copy(), items["bias"].copy()
        factors = Factors(Side(U, b_u), Side(V, b_i), factors.k, factors.offset, factors.biased)


def _records(penalty: Penalty, counts: Ints, eta: float) -> Records:
    """All that a visit needs to know of each listener or item, besides its vector."""
    names = ("lam", "bias_lam", "bias") if penalty.bias else ("lam",)
    records = np.zeros(len(counts), [(name, np.float32) for name in names])
    # At most 1 / η: a huge λ must shrink a vector, not flip it.
    records["lam"] = np.minimum(penalty.rows / counts, 1 / eta)
    if penalty.bias:
        records["bias_lam"] = np.minimum(penalty.bias / counts, 1 / eta)
    return records


def marker(split: Split, settings: Settings) -> Marker:
    # The tiles' copy of the pairs is in an order that suits the cache.
    return error_marker(tiles_of(split).pairs, split.holdout, penalties_of(split.train, settings))


def divergence(settings: Settings) -> tuple[str, str]:
    cause = f"steps of η = {settings.eta:g} overshoot, and the error grows without limit"
    return cause, "lower η"


def first_guess(train: Pairs) -> dict[str, float]:
    """A step moves a vector by about η times the values' size, so large values need a small η."""
    return {"eta": min(0.02, 0.1 / (abs(train.mean) + train.spread)), "iterations": 100}


METHOD = Method(
    epochs,
    marker,
    als.fold_in,
    textbook.sgd,
    als.explain,
    rest="any mean and bias, and how far SGD's vector is from the least-squares one",
    first_guess=first_guess,
    tuned=("eta",),
    bears_no_lambda=True,
    settings=("eta", "shuffle"),
    divergence=divergence,
    one_core=True,
)
RECORD = Algorithm("sgd", "SGD", 2, "SGD takes a small step for each play.", lambda _: METHOD)
