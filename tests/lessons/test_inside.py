"""The toy page runs the textbook, and arrives at the fast engine's numbers."""

import re

import numpy as np
import pytest

import mfdemo
from mfdemo.engine.settings import DEFAULTS
from mfdemo.lessons import inside
from mfdemo.render import arithmetic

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
    moves, _, settings = toy(**changes)
    ends = {move.iteration: (move, marks) for move, marks in moves}
    for step in mfdemo.steps(DATA, **settings.in_effect()):
        move, marks = ends[step.iteration]
        np.testing.assert_allclose(move.U, step.model.factors.U, atol=1e-4)
        np.testing.assert_allclose(move.V, step.model.factors.V, atol=1e-4)
        assert (marks.fit, marks.penalty) == pytest.approx((step.fit, step.penalty), rel=1e-4)


def test_an_emptied_row_is_named():
    table = inside.TOY.copy()
    table.loc["Wren"] = np.nan
    with pytest.raises(mfdemo.DataError, match="Wren needs"):
        inside.toy_data(table)


def numbers_in(text):
    text = re.sub(r"\{\\cdot\}10\^\{(-?\d+)\}", r"e\1", text)
    return [float(number) for number in re.findall(r"-?\d[\d.]*(?:e-?\d+)?", text)]


@pytest.mark.parametrize("changes", [{}, {"lam": 0}, {"lam": 0.001}, {"algorithm": "pmf"}])
def test_a_student_can_repeat_the_solve_from_the_shown_figures(changes):
    moves, split, settings = toy(**changes)
    for move, _ in moves[1:7]:
        for row in range(6):
            shown = numbers_in(arithmetic.equations(move, row, split, settings))
            A = np.reshape(shown[:4], (2, 2)) + np.prod(shown[4:-4]) * np.eye(2)
            np.testing.assert_allclose(
                np.linalg.lstsq(A, shown[-4:-2])[0],
                shown[-2:],
                atol=0.02 * max(map(abs, shown[-2:])),
            )
    moves, split, settings = toy()
    assert r"0.15 \times 4" in arithmetic.equations(moves[1][0], 0, split, settings)


@pytest.mark.parametrize("changes", [{"algorithm": "sgd"}, {"algorithm": "pmf", "solver": "sgd"}])
def test_a_student_can_repeat_the_visit_from_the_shown_figures(changes):
    moves, split, settings = toy(**changes)
    for move, _ in moves[1:40]:
        for row in arithmetic.visit_rows(move, split, settings):
            (lam, n), before, gradient, shrinkage, after = (
                np.array(numbers_in(cell)) for cell in row
            )
            np.testing.assert_allclose(shrinkage, -settings.eta * lam / n * before, atol=1e-4)
            np.testing.assert_allclose(before + gradient + shrinkage, after, atol=2e-4)


def test_an_edit_moves_no_held_out_cell_and_a_bad_one_is_named():
    settings = inside.toy_settings(DEFAULTS)
    before, after = (
        inside.as_table(inside.toy_split(inside.toy_data(inside.edited(edits)), settings).holdout)
        for edits in ({}, {(0, "Queen"): 3, (5, "Slayer"): None})
    )
    np.testing.assert_array_equal(before, after)
    with pytest.raises(mfdemo.DataError, match="99 is too large"):
        inside.edited({(0, "Queen"): 99})
