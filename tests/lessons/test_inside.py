"""The toy page runs the textbook, and arrives at the fast engine's numbers."""

import numpy as np
import pytest

import mfdemo
from mfdemo.engine.settings import DEFAULTS
from mfdemo.lessons import inside

DATA = inside.toy_data(inside.TOY)


def toy(**changes):
    settings = inside.toy_settings(DEFAULTS.but(**changes))
    split = DATA.split(settings.split)
    return inside.moves(split, settings), split, settings


@pytest.mark.parametrize(
    "changes",
    [{}, {"algorithm": "sgd"}, {"algorithm": "pmf"}, {"algorithm": "pmf", "solver": "sgd"}],
)
def test_the_moves_arrive_at_each_step_of_the_real_run(changes):
    moves, split, settings = toy(**changes)
    ends = {move.iteration: move for move in moves}
    for step in mfdemo.steps(DATA, **settings.in_effect()):
        move = ends[step.iteration]
        np.testing.assert_allclose(move.U, step.model.factors.U, atol=1e-4)
        np.testing.assert_allclose(move.V, step.model.factors.V, atol=1e-4)
        parts = inside.objective(move, split, settings)
        assert parts == pytest.approx((step.fit, step.penalty), rel=1e-4)


def test_an_emptied_row_is_named():
    table = inside.TOY.copy()
    table.loc["Wren"] = np.nan
    with pytest.raises(mfdemo.DataError, match="Wren needs"):
        inside.toy_data(table)
