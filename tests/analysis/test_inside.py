"""The toy page's numbers are the real engine's."""

import numpy as np
import pytest

import mfdemo
from mfdemo.analysis import inside
from mfdemo.engine.settings import DEFAULTS
from mfdemo.ui.pages.inside import toy_settings

DATA = inside.toy_data(inside.TOY)


def toy(**changes):
    settings = toy_settings(DEFAULTS.but(**changes))
    split = DATA.split(settings.split)
    return inside.moves(split, settings), split, settings


@pytest.mark.parametrize(
    "changes",
    [{}, {"algorithm": "sgd"}, {"algorithm": "pmf"}, {"algorithm": "pmf", "solver": "sgd"}],
)
def test_the_moves_arrive_at_each_step_of_the_real_run(changes):
    moves, _, settings = toy(**changes)
    ends = {move.iteration: move for move in moves}
    for step in mfdemo.steps(DATA, **settings.in_effect()):
        move = ends[step.iteration]
        assert np.array_equal(move.after.U, step.model.factors.U)
        assert np.array_equal(move.after.V, step.model.factors.V)
        assert (move.fit, move.penalty) == (step.fit, step.penalty)


def test_the_shown_equations_give_the_engines_vector():
    moves, split, settings = toy()
    for move in moves[1:5]:
        for row in range(6):
            system = inside.equations(move, split, settings, row)
            A = system.X.T @ system.X + system.lam * np.eye(2)
            np.testing.assert_allclose(
                np.linalg.solve(A, system.X.T @ system.y), system.solution, atol=1e-5
            )


def test_the_shown_gradient_and_shrinkage_give_the_engines_vectors():
    moves, split, settings = toy(algorithm="sgd")
    for move in moves[1:40]:
        for part in inside.updates(move, split, settings)[1:]:
            np.testing.assert_allclose(part.shrinkage, -0.02 * 0.15 * part.before, atol=1e-6)
            np.testing.assert_allclose(
                part.before + part.gradient + part.shrinkage, part.after, atol=1e-6
            )


def test_an_emptied_row_is_named():
    table = inside.TOY.copy()
    table.loc["Wren"] = np.nan
    with pytest.raises(mfdemo.DataError, match="Wren needs"):
        inside.toy_data(table)
