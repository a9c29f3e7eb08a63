"""The textbook updates against what they claim to do. The other tests hold the kernels to them."""

import inspect

import numpy as np
import pytest

from mfdemo.engine import textbook

rng = np.random.default_rng(0)
V = rng.normal(size=(9, 3))
r = np.where(np.arange(9) % 3, rng.uniform(1, 5, 9), np.nan)


def gradient(function, x):
    nudges = 1e-5 * np.eye(len(x))
    return np.array([function(x + nudge) - function(x - nudge) for nudge in nudges]) / 2e-5


def test_als_finds_the_bottom_of_the_objective():
    u = textbook.als(r, V, 0.7).u
    assert gradient(lambda u: np.nansum((r - V @ u) ** 2) + 0.7 * u @ u, u) == pytest.approx(
        [0] * 3, abs=1e-8
    )


def test_als_takes_the_shortest_of_many_answers():
    two = np.r_[r[:3], [np.nan] * 6]
    np.testing.assert_allclose(textbook.als(two, V, 0).u, np.linalg.pinv(V[1:3]) @ r[1:3])


def test_implicit_als_finds_the_bottom_of_its_objective_over_every_cell():
    def objective(u):
        played = np.nansum((1 + 2 * r) * (1 - V @ u) ** 2)
        return played + ((V @ u)[np.isnan(r)] ** 2).sum() + 0.7 * u @ u

    assert gradient(objective, textbook.implicit(r, V, 0.7, 2).u) == pytest.approx(
        [0] * 3, abs=1e-8
    )


def test_an_sgd_visit_goes_down_its_share_of_the_gradient():
    def share(x):
        return (4 - x[:3] @ x[3:]) ** 2 + 0.6 / 2 * x[:3] @ x[:3] + 0.9 / 5 * x[3:] @ x[3:]

    after = textbook.sgd(4, V[0], V[1], 0.01, 0.6, 2, 0.9, 5)
    before = V[:2].ravel()
    np.testing.assert_allclose(np.ravel(after), before - 0.01 / 2 * gradient(share, before))


def test_a_gibbs_draw_is_centred_and_spread_as_the_posterior():
    mu, Sigma = V[0], np.cov(V.T)

    def surprise(u):
        misses = np.nansum((r - V @ u) ** 2) / 0.5**2
        return (misses + (u - mu) @ np.linalg.solve(Sigma, u - mu)) / 2

    middle = textbook.gibbs(r, V, mu, Sigma, 0.5, np.zeros(3)).u
    assert gradient(surprise, middle) == pytest.approx([0] * 3, abs=1e-7)
    for z in V:
        drawn = textbook.gibbs(r, V, mu, Sigma, 0.5, z).u
        assert surprise(drawn) - surprise(middle) == pytest.approx(z @ z / 2)


@pytest.mark.parametrize("name", ["als", "sgd", "gibbs", "implicit"])
def test_each_fits_beside_its_numbers_on_the_page(name):
    assert 5 <= len(inspect.getsourcelines(getattr(textbook, name))[0]) <= 15
