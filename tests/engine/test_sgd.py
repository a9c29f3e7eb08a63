from collections import Counter

import numpy as np
import pytest

import mfdemo
from mfdemo.engine import textbook, tiles
from mfdemo.engine.objective import ITEM_BIAS_PENALTY, LISTENER_BIAS_PENALTY
from mfdemo.engine.settings import DEFAULTS
from mfdemo.engine.split import Stream
from mfdemo.kernels import cores, vectors
from tests.samples import from_rows


def positions(order):
    return [
        at for together in order for blocks in together for block in blocks for at in range(*block)
    ]


@pytest.mark.parametrize("k", [3, 16, 19, 64, 70])
@pytest.mark.parametrize("biases", [False, True])
def test_an_epoch_is_the_written_rule(small, k, biases):
    eta, lam = 0.02, 0.1
    options = {"algorithm": "sgd", "k": k, "lam": lam, "iterations": 1, "biases": biases}
    before, after = (step.model.factors for step in mfdemo.steps(small, **options))
    cut = tiles.tiles_of(small.split(DEFAULTS.split))
    pairs = cut.pairs
    U, V = before.U.astype(float), before.V.astype(float)
    b, c = np.zeros(len(U)), np.zeros(len(V))
    order = positions(cut.new_order(Stream.SOLVER.rng(0)))
    assert sorted(order) == list(range(len(pairs)))
    for at in order:
        u, i = pairs.listeners[at], pairs.items[at]
        n_u, n_i = pairs.listener_counts[u], pairs.item_counts[i]
        left = pairs.values[at] - before.offset - b[u] - c[i]
        if biases:  # each is a vector of one number, whose partner is 1
            rest, one = left - U[u] @ V[i], np.ones(1)
            penalties = LISTENER_BIAS_PENALTY, n_u, ITEM_BIAS_PENALTY, n_i
            [b[u]], _ = textbook.sgd(rest + b[u], b[[u]], one, eta, *penalties)
            _, [c[i]] = textbook.sgd(rest + c[i], one, c[[i]], eta, *penalties)
        U[u], V[i] = textbook.sgd(left, U[u], V[i], eta, lam * n_u, n_u, lam * n_i, n_i)
    for ours, theirs in (
        (after.U, U),
        (after.V, V),
        (after.listeners.biases, b),
        (after.items.biases, c),
    ):
        np.testing.assert_allclose(ours, theirs, atol=3e-5)


@pytest.mark.parametrize("k", [20, 64])
def test_fetching_ahead_changes_nothing(small, k, monkeypatch):
    plain = mfdemo.train(small, "sgd", k=k, iterations=2)
    monkeypatch.setattr(vectors, "_FAR_BYTES", 0)
    assert mfdemo.train(small, "sgd", k=k, iterations=2).history.equals(plain.history)


def test_every_order_of_the_pairs_is_as_likely():
    pairs = from_rows([(n, n, n + 1) for n in range(4)]).pairs
    orders = Counter(
        tuple(tiles.tiled(pairs, np.random.default_rng(seed)).pairs.items) for seed in range(4800)
    )
    assert len(orders) == 24 and all(150 < seen < 250 for seen in orders.values())


def test_each_epoch_has_a_new_order(small):
    rng, cut = Stream.SOLVER.rng(0), tiles.tiles_of(small.split(DEFAULTS.split))
    assert positions(cut.new_order(rng)) != positions(cut.new_order(rng))


def test_tiles_cover_every_pair_without_conflict_and_converge_as_well(bundled, monkeypatch):
    plain = mfdemo.train(bundled, "sgd", iterations=40)
    monkeypatch.setattr(tiles, "_LARGE", 0)
    monkeypatch.setattr(cores, "_WORTH_A_THREAD", 1)
    runs = []
    for threads in (1, 4):
        monkeypatch.setattr(cores, "THREADS", threads)
        runs.append(mfdemo.train(mfdemo.load(), "sgd", iterations=40))
    assert runs[0].history.equals(runs[1].history)
    assert runs[0].step.holdout_rmse == pytest.approx(plain.step.holdout_rmse, rel=0.01)

    cut = tiles.tiles_of(runs[0].split)
    order = cut.new_order(Stream.SOLVER.rng(0))
    assert len(order) == 8 and sorted(positions(order)) == list(range(len(plain.split.train)))
    before, after = (
        sorted(zip(p.listeners, p.items, p.values, strict=True))
        for p in (plain.split.train, cut.pairs)
    )
    assert before == after
    for together in order:
        for side in (cut.pairs.listeners, cut.pairs.items):
            touched = [np.unique(side[positions([[blocks]])]) for blocks in together]
            assert sum(map(len, touched)) == len(np.unique(np.concatenate(touched)))


@pytest.mark.parametrize(
    "options", [{"lam": 0.15}, {"lam": 4, "penalty": "per_vector"}, {"biases": True}]
)
def test_als_and_sgd_reach_nearly_the_same_objective(small, options):
    exact = mfdemo.train(small, k=8, iterations=100, **options)
    stepped = mfdemo.train(small, "sgd", k=8, eta=0.003, iterations=3000, **options)
    assert stepped.step.objective == pytest.approx(exact.step.objective, rel=0.01)


def test_divergence_keeps_the_curve_and_says_what_to_change(bundled):
    with pytest.raises(mfdemo.Diverged, match="Lower η") as caught:
        mfdemo.train(bundled, "sgd", eta=1)
    assert np.isfinite(caught.value.history.to_numpy()).all()
    assert caught.value.history["iteration"].tolist() == [0]
    seen = []
    with pytest.raises(mfdemo.Diverged):
        seen.extend(mfdemo.steps(bundled, "sgd", eta=1))
    assert len(seen) == 1


def test_one_huge_count_among_ones_trains_at_the_default_eta():
    rows = [(u, i, 350_000 if u == i == 0 else 1) for u in range(20) for i in range(15)]
    history = mfdemo.train(from_rows(rows), "sgd", holdout=0, test=0).history
    assert history["train_rmse"].iloc[-1] < history["train_rmse"].iloc[0]
