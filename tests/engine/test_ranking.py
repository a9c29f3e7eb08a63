import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as some

from mfdemo.engine.model import Factors, Side
from mfdemo.engine.pairs import Pairs
from mfdemo.engine.ranking import top_lists
from mfdemo.kernels.lanes import in_lanes


def factors_of(U, V, item_biases):
    listeners = Side(in_lanes(U), np.arange(len(U), dtype=np.float32))
    items = Side(in_lanes(V), item_biases.astype(np.float32))
    return Factors(listeners, items, U.shape[1], 2.0, biased=True)


def rows_of(known):
    listeners, items = (column.astype(np.int32) for column in np.nonzero(known))
    return Pairs(listeners, items, np.ones(len(items), np.float32), known.shape).by_listener


@given(
    shape=some.tuples(some.integers(1, 80), some.integers(1, 150)),
    k=some.sampled_from([1, 3, 16, 17]),
    n=some.sampled_from([0, 1, 2, 10, 200]),
    share_known=some.sampled_from([0, 0.3, 0.97]),
    seed=some.integers(0, 99),
)
def test_lists_equal_a_stable_sort_of_the_whole_table(shape, k, n, share_known, seed):
    """Small whole numbers make float32 exact, and ties common."""
    rng = np.random.default_rng(seed)
    U = rng.integers(-2, 3, (shape[0], k)) + rng.integers(-3, 4, k)
    V = rng.integers(-2, 3, (shape[1], k)) * rng.choice([0, 1, 1, 20], (shape[1], 1))
    biases, known = rng.integers(-3, 4, shape[1]), rng.random(shape) < share_known
    factors, listeners = factors_of(U, V, biases), rng.permutation(shape[0]).astype(np.int32)
    table = np.where(known, -np.inf, U @ V.T + biases + np.arange(shape[0])[:, None] + 2)[listeners]
    best = np.argsort(-table, kind="stable")[:, :n]
    expected = np.take_along_axis(table, best, axis=1)
    for scorer in (factors, factors.predict_all_items):
        lists, scores = top_lists(scorer, rows_of(known), listeners, shape[1], n)
        assert np.array_equal(scores, expected)
        assert np.array_equal(lists, np.where(expected == -np.inf, -1, best))


@pytest.mark.parametrize("size", [1e-25, 1e-6, 1, 1e12])
@pytest.mark.parametrize("k", [1, 2, 64])
def test_stopping_early_loses_no_item_at_any_scale(size, k):
    rng = np.random.default_rng(0)
    U = size * (1 + rng.normal(size=(70, k)))
    V = size * rng.normal(size=(3000, k)) * rng.lognormal(0, 1, (3000, 1))
    factors, nothing = factors_of(U, V, np.zeros(3000)), rows_of(np.zeros((70, 3000), bool))
    everyone = np.arange(70, dtype=np.int32)
    whole, _ = top_lists(factors, nothing, everyone, 3000, 3000)  # which can't stop early
    assert np.array_equal(top_lists(factors, nothing, everyone, 3000, 10)[0], whole[:, :10])
