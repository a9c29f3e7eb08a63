import numpy as np
import pytest

import mfdemo
from mfdemo.engine import textbook
from mfdemo.engine.algorithms import bpmf
from mfdemo.engine.model import Side
from mfdemo.kernels.rows import Rows
from mfdemo.lessons import diagnostics


@pytest.mark.parametrize("solver", ["als", "sgd"])
def test_pmf_is_the_plain_solver_with_the_implied_penalties(small, solver):
    pmf = mfdemo.train(small, "pmf", solver=solver, sigma_u=0.5, sigma_v=0.25, sigma_r=1)
    plain = mfdemo.train(small, solver, penalty="per_vector", lam=4, lam_v=16)
    assert pmf.history.equals(plain.history)


@pytest.mark.parametrize("pairs", [2, 12])
def test_gibbs_draws_have_the_exact_posterior_mean_and_covariance(pairs):
    rng, copies, noise = np.random.default_rng(0), 60_000, 0.7
    V, r = rng.normal(size=(pairs, 3)), rng.normal(size=pairs).astype(np.float32)
    mean, root = rng.normal(size=3), rng.normal(size=(3, 3))
    partners = np.tile(np.arange(pairs, dtype=np.int32), copies)
    rows = Rows(np.arange(copies + 1) * pairs, partners, np.tile(r, copies))
    draws = bpmf.draw_side(rows, Side.of(V), mean, root, noise, rng).lanes[:, :3]

    # A textbook draw is linear in z: z = 0 gives its mean, and unit vectors a root of its spread.
    middle, *others = (
        textbook.gibbs(r, V, mean, root @ root.T, noise, z).u for z in np.eye(4, 3, -1)
    )
    covariance = (others - middle).T @ (others - middle)
    size = covariance.max()
    np.testing.assert_allclose(draws.mean(axis=0), middle, atol=0.02 * size**0.5)
    np.testing.assert_allclose(np.cov(draws.T), covariance, atol=0.02 * size)


def test_the_prior_draws_have_the_wishart_mean():
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(12, 2)) @ [[1, 0.8], [0, 0.5]] + 1
    draws = [bpmf.draw_prior(vectors, 1.0, rng) for _ in range(6000)]
    average = vectors.mean(axis=0)
    scatter = (
        0.3 * np.eye(2)
        + 12 * np.cov(vectors.T, bias=True)
        + 2 * 12 / 14 * np.outer(average, average)
    )
    precision = np.mean([np.linalg.inv(root @ root.T) for _, root in draws], axis=0)
    np.testing.assert_allclose(precision, 14 * np.linalg.inv(scatter), rtol=0.03)
    np.testing.assert_allclose(
        np.mean([mean for mean, _ in draws], axis=0), 12 / 14 * average, atol=0.02
    )


def test_bpmf_learns_the_planted_noise_and_does_not_overfit_with_k(lab):
    runs = [mfdemo.train(lab, "bpmf", k=k, iterations=150) for k in (16, 32, 64)]
    assert runs[0].model.noise == pytest.approx(0.1, rel=0.25)
    assert max(run.step.holdout_rmse for run in runs) < 0.18
    assert mfdemo.train(lab, k=32, lam=0.001).step.holdout_rmse > 0.5


def test_bpmf_keeps_a_bounded_number_of_draws_from_the_whole_chain(survey):
    seen = [step.model for step in mfdemo.steps(survey, "bpmf", k=2, iterations=400)]
    assert max(len(model.draws) for model in seen) == bpmf.MOST_DRAWS
    numbers = [n for n, model in enumerate(seen) if model.factors in seen[-1].draws]
    assert numbers[0] == bpmf.BURN_IN + 1 and numbers[-1] == 400
    assert np.diff(numbers).max() <= 8


def test_intervals_are_calibrated_and_wider_with_less_history(bundled):
    run = mfdemo.train(bundled, "bpmf", iterations=60)
    for level, covered in diagnostics.calibration(run.model, run.split.holdout).items():
        assert covered == pytest.approx(level, abs=0.025)
    widths = [group.interval_width for group in diagnostics.by_history(run)]
    assert widths == sorted(widths, reverse=True)
    top = run.recommend(bundled.listeners[0])
    amounts = np.expm1(run.predict(bundled.listeners[0], top["item"]))
    assert ((top["low"] < amounts) & (amounts < top["high"])).all()
    with pytest.raises(ValueError, match="bpmf"):
        mfdemo.train(bundled, iterations=1).interval(["a"], ["b"])
