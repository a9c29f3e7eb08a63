from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as some

import mfdemo
from mfdemo.engine import textbook
from mfdemo.engine.objective import ITEM_BIAS_PENALTY, LISTENER_BIAS_PENALTY
from mfdemo.engine.settings import SPECS
from mfdemo.kernels import ridge as solver
from mfdemo.kernels.gram import CHUNK
from mfdemo.kernels.lanes import in_lanes
from mfdemo.kernels.ridge import solve_rows
from mfdemo.kernels.rows import Rows
from tests.samples import from_rows


def ridge(X, y, penalties):
    return textbook.als(y.astype(float), X.astype(float), penalties).u


@pytest.mark.parametrize("k", [1, 2, 7, 8, 16, 21, 40, 64])
def test_every_row_is_a_ridge_solve_over_the_whole_ladder(small, k):
    for lam in SPECS["lam"].ladder[::3] + SPECS["lam"].ladder[1:2]:
        run = mfdemo.train(small, k=k, lam=lam, iterations=3)
        factors, train = run.model.factors, run.split.train
        sides = [
            (train.by_item, factors.U, factors.V),
            (train.by_listener, run.model.solved_against.lanes[:, :k], factors.U),
        ]
        for rows, frozen, solved in sides:
            for row in rows.longest_first[::23]:
                partners, values = rows.of(row)
                expected = ridge(frozen[partners], values, np.full(k, lam * len(values)))
                assert np.abs(solved[row] - expected).max() <= 1e-5 * np.abs(expected).max() + 1e-30


@given(
    k=some.integers(1, 70),
    counts=some.lists(some.integers(0, 130), min_size=1, max_size=20),
    lam=some.sampled_from([0, 1e-9, 1e-3, 1, 1e6]),
    extra=some.sampled_from(["none", "bias", "scales"]),
    seed=some.integers(0, 99),
)
def test_the_row_solver_on_any_shape(k, counts, lam, extra, seed):
    rng = np.random.default_rng(seed)
    vectors = rng.normal(size=(90, k)).astype(np.float32)
    partners = rng.integers(90, size=sum(counts)).astype(np.int32)  # repeats make rows singular
    rows = Rows(np.r_[0, np.cumsum(counts)], partners, rng.normal(size=len(partners)).astype("f4"))
    scales = rng.uniform(0.5, 2, len(partners)).astype(np.float32)
    options = {"none": {}, "bias": {"bias_penalty": 2.0}, "scales": {"scales": scales}}[extra]
    solved, biases = solve_rows(
        rows, rows.values, in_lanes(vectors), k, np.full(len(counts), float(lam)), **options
    )
    assert not solved[:, k:].any()
    for row in range(len(counts)):
        span = slice(*rows.starts[row : row + 2])
        X = vectors[partners[span]] * (scales[span, None].astype(float) if extra == "scales" else 1)
        X = np.column_stack([X, np.full(len(X), extra == "bias")])
        expected = ridge(X, rows.values[span], np.r_[np.full(k, lam), 2.0])
        np.testing.assert_allclose(
            np.r_[solved[row, :k], biases[row]], expected, atol=1e-4 * np.abs(expected).max() + 1e-9
        )


@pytest.mark.parametrize("k", [4, 20, 64])
@pytest.mark.parametrize("count", [3, 50, 4096, 4097])
@pytest.mark.parametrize("condition", [0.99, 1.01, 1000])
def test_nearly_parallel_vectors_on_both_sides_of_the_float32_limit(k, count, condition):
    rng = np.random.default_rng(0)
    vectors = (1 + rng.normal(0, 0.1, (count, k))).astype(np.float32)
    targets = rng.normal(3, 1, count).astype(np.float32)
    lam = (vectors**2).sum() / (condition * solver._FLOAT32_CONDITION)
    rows = Rows(np.array([0, count]), np.arange(count, dtype=np.int32), targets)
    [solved], _ = solve_rows(rows, targets, in_lanes(vectors), k, np.array([lam], float))
    expected = ridge(vectors, targets, np.full(k, float(lam)))
    limit = 3e-4 if condition < 1 and count <= solver._FLOAT32_PAIRS else 2e-7
    assert np.abs(solved[:k] - expected).max() <= limit * np.abs(expected).max()
    np.testing.assert_allclose(vectors @ solved[:k], vectors @ expected, rtol=2e-5)


@pytest.mark.parametrize("count", [30, 300])
@pytest.mark.parametrize(("scatter", "in_float64"), [(0.01, 1), (1, 0)])
def test_a_doubtful_row_stays_in_float32_only_if_its_system_is_well_conditioned(
    monkeypatch, count, scatter, in_float64
):
    rng = np.random.default_rng(0)
    vectors = (1 + rng.normal(0, scatter, (count, 40))).astype(np.float32)
    targets = rng.normal(3, 1, count).astype(np.float32)
    lam = float((vectors**2).sum()) / (1.5 * solver._FLOAT32_CONDITION)
    condition = 1 + np.linalg.norm(vectors, 2) ** 2 / lam
    assert (condition > solver._FLOAT32_CONDITION) == in_float64

    solved_rows, solve_all = Counter(), solver._solve_all

    def counted(problem, order, counts, dtype):
        solved_rows[dtype] += len(order)
        solve_all(problem, order, counts, dtype)

    monkeypatch.setattr(solver, "_solve_all", counted)
    rows = Rows(np.array([0, count]), np.arange(count, dtype=np.int32), targets)
    [solved], _ = solve_rows(rows, targets, in_lanes(vectors), 40, np.array([lam]))
    assert (solved_rows[np.float32], solved_rows[np.float64]) == (1, in_float64)
    expected = ridge(vectors, targets, np.full(40, lam))
    limit = 2e-7 if in_float64 else 3e-5
    assert np.abs(solved[:40] - expected).max() <= limit * np.abs(expected).max()


@pytest.mark.parametrize("k", [1, 15, 16, 17, 48, 150])
@pytest.mark.parametrize("lam", [1e-3, 1e3])
def test_rows_that_end_around_the_edge_of_a_chunk(k, lam):
    rng = np.random.default_rng(k)
    fewest = k // CHUNK + 1  # only rows with over k pairs are summed in chunks
    counts = [(fewest + more) * CHUNK + extra for more in range(3) for extra in (-1, 0, 1)]
    vectors = rng.normal(size=(sum(counts), k)).astype(np.float32)
    partners = rng.permutation(len(vectors)).astype(np.int32)
    rows = Rows(np.r_[0, np.cumsum(counts)], partners, rng.normal(size=len(partners)).astype("f4"))
    solved, biases = solve_rows(rows, rows.values, in_lanes(vectors), k, np.full(9, lam), 2.0)
    for row in range(9):
        picks, targets = rows.of(row)
        X = np.column_stack([vectors[picks], np.ones(len(picks))])
        expected = ridge(X, targets, np.r_[np.full(k, lam), 2.0])
        found = np.r_[solved[row, :k], biases[row]]
        assert np.abs(found - expected).max() <= 1e-5 * np.abs(expected).max()


def test_a_short_row_beside_a_long_one_gets_its_minimum_norm_solution():
    vectors = np.random.default_rng(16945).normal(size=(9, 8)) * 0.1 + 2 * np.eye(8)[0]
    partners = np.r_[0:7, 0:9].astype(np.int32)
    rows = Rows(np.array([0, 7, 16]), partners, (partners % 5 + 1).astype(np.float32))
    solved, _ = solve_rows(rows, rows.values, in_lanes(vectors), 8, np.zeros(2))
    expected = ridge(vectors[:7].astype(np.float32), rows.values[:7], np.zeros(8))
    np.testing.assert_allclose(solved[0, :8], expected, rtol=1e-5)


@pytest.mark.parametrize("lam", [0, 1e-4, 0.1, 100])
@pytest.mark.parametrize("options", [{}, {"biases": True}, {"penalty": "per_vector", "lam_v": 3.0}])
def test_the_objective_never_rises(small, lam, options):
    objective = mfdemo.train(small, k=8, lam=lam, half_sweeps=True, **options).history["objective"]
    assert len(objective) == 41
    assert (np.diff(objective) <= 1e-5 * objective[1:]).all()


@pytest.mark.parametrize("biases", [False, True])
def test_the_scores_are_the_written_formulas(small, biases):
    run = mfdemo.train(small, k=5, lam=0.2, iterations=2, biases=biases)
    f, train, holdout = run.model.factors, run.split.train, run.split.holdout
    table = f.U.astype(float) @ f.V.T + f.listeners.biases[:, None] + f.items.biases + f.offset
    errors = train.values - table[train.listeners, train.items]
    sizes = (f.U[train.listeners] ** 2).sum(dtype=float) + (f.V[train.items] ** 2).sum(dtype=float)
    bias_part = (
        LISTENER_BIAS_PENALTY * (f.listeners.biases**2).sum()
        + ITEM_BIAS_PENALTY * (f.items.biases**2).sum()
    )
    last = run.history.iloc[-1]
    assert last["objective"] == pytest.approx((errors**2).sum() + 0.2 * sizes + bias_part, rel=1e-5)
    assert last["train_rmse"] == pytest.approx(np.sqrt((errors**2).mean()), rel=1e-5)
    misses = holdout.values - table[holdout.listeners, holdout.items]
    assert last["holdout_rmse"] == pytest.approx(np.sqrt((misses**2).mean()), rel=1e-5)


def test_half_sweeps_move_one_side_each(small):
    start, half, whole = (
        s.model.factors for s in mfdemo.steps(small, iterations=1, half_sweeps=True)
    )
    assert np.array_equal(half.V, start.V) and not np.array_equal(half.U, start.U)
    assert np.array_equal(whole.U, half.U) and not np.array_equal(whole.V, half.V)
    assert np.array_equal(whole.V, mfdemo.train(small, iterations=1).model.factors.V)


@pytest.mark.parametrize(
    "options", [{"lam": 1e-6, "iterations": 60}, {"algorithm": "sgd", "lam": 0, "iterations": 200}]
)
def test_planted_factors_are_recovered(options):
    rng = np.random.default_rng(0)
    U, V = rng.normal(size=(60, 3)), rng.normal(size=(40, 3))
    truth, seen = U @ V.T, rng.random((60, 40)) < 0.6
    data = from_rows([(u, i, truth[u, i]) for u, i in np.argwhere(seen)], "rating")
    run = mfdemo.train(data, k=3, **options)
    assert np.abs(run.predict(*np.nonzero(~seen)) - truth[~seen]).max() < 0.01
    learned, planted = run.model.factors.V, V[data.items.astype(int)]
    assert np.linalg.lstsq(learned, planted)[1].max() < 1e-3  # the same subspace


def test_a_huge_lambda_with_biases_leaves_the_biases_only_baseline(bundled):
    run = mfdemo.train(bundled, lam=1e6, biases=True)
    assert run.step.holdout_rmse == pytest.approx(
        run.split.baselines.errors(run.split.holdout)[1], abs=1e-3
    )
