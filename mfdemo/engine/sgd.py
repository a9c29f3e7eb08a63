"""Stochastic gradient descent.

Prediction:  r̂_ui = u·v
Objective:   J = Σ (r_ui − u·v)² + Σ_u λ_u‖u‖² + Σ_i λ_i‖v‖²
Update:      visit the training pairs in a random order. With e = r_ui − u·v,

                 u ← u + η (e·v − (λ_u / n_u)·u)  =  keep_u·u + η·e·v
                 v ← v + η (e·u − (λ_i / n_i)·v)  =  keep_v·v + η·e·u

             both from the old values, where keep_u = 1 − η·λ_u / n_u. Listener u is visited n_u
             times in an epoch, so each visit pays 1 / n_u of the penalty. Biases move alike,
             with 1 in place of v.

`plan`, `span`, `unsigned` and `fetch_ahead` are for speed alone, and change no result.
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

# All that a visit needs to know of a listener or an item, besides its vector.
_PLAIN = np.dtype([("keep", np.float32)])
_BIASED = np.dtype([("keep", np.float32), ("keep_bias", np.float32), ("bias", np.float32)])


@kernel
def _visit_blocks(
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
            error = values[pair] - prediction

            # u, v = keep_u·u + η·e·v, keep_v·v + η·e·u
            blend(U, u, listener.keep, V, i, item.keep, eta * error, plan)
            if mean is not None:
                listener.bias = listener.keep_bias * listener.bias + eta * error
                item.bias = item.keep_bias * item.bias + eta * error


def epochs(
    tiles: Tiles,
    factors: Factors,
    records: tuple[Records, Records],
    eta: float,
    rng: np.random.Generator,
) -> Iterator[Model]:
    """The model after each pass over the training pairs."""
    while True:
        factors = visit_all(factors, tiles.pairs, tiles.new_order(rng), records, eta)
        yield Model((factors,))


def visit_all(
    factors: Factors, pairs: Pairs, order: list[Round], records: tuple[Records, Records], eta: float
) -> Factors:
    """New factors, after one update for each pair in `order`."""
    # Copies, since earlier steps must stay as they were.
    U, V = in_lanes(factors.listeners.lanes), in_lanes(factors.items.lanes)
    biases = [factors.listeners.biases, factors.items.biases]
    if factors.biased:
        records[0]["bias"], records[1]["bias"] = biases
    mean = np.float32(factors.offset) if factors.biased else None
    visit_blocks = partial(
        _visit_blocks, U, V, *records, pairs.listeners, pairs.items, pairs.values,
        mean, np.float32(eta), plan_for(U, V),
    )  # fmt: skip
    for together in order:
        for_each(visit_blocks, together, work=len(pairs) * 16)
    if factors.biased:
        biases = [side["bias"].copy() for side in records]
    return Factors(
        Side(U, biases[0]), Side(V, biases[1]), factors.k, factors.offset, factors.biased
    )


def records_for(
    pairs: Pairs, listeners: Penalty, items: Penalty, eta: float
) -> tuple[Records, Records]:
    return _records(listeners, pairs.listener_counts, eta), _records(items, pairs.item_counts, eta)


def _records(penalty: Penalty, counts: Ints, eta: float) -> Records:
    records = np.zeros(len(counts), _BIASED if penalty.bias else _PLAIN)
    # Never below 0: a huge λ must shrink a vector, not flip it.
    records["keep"] = np.maximum(1 - eta * penalty.rows / counts, 0)
    if penalty.bias:
        records["keep_bias"] = np.maximum(1 - eta * penalty.bias / counts, 0)
    return records
