import numpy as np
import pytest

import mfdemo
from mfdemo.engine import ranking, textbook
from mfdemo.engine.split import Part
from mfdemo.lessons.inside import as_table
from tests.samples import from_rows


@pytest.mark.parametrize(("k", "lam", "alpha"), [(3, 0.1, 1), (20, 10, 0.3), (64, 30, 20)])
def test_each_listener_is_the_textbook_solve(small, k, lam, alpha):
    run = mfdemo.train(small, "implicit", k=k, lam=lam, alpha=alpha, iterations=3)
    U, V = run.model.factors.U, run.model.factors.V.astype(float)
    for r, found in zip(as_table(run.split.train)[::20], U[::20], strict=True):
        expected = textbook.implicit(r, V, lam, alpha).u
        np.testing.assert_allclose(found, expected, atol=1e-3 * np.abs(expected).max())


@pytest.mark.parametrize("lam", [0, 1, 30, 1000])
def test_the_objective_is_the_written_one_and_never_rises(small, lam):
    run = mfdemo.train(small, "implicit", k=8, lam=lam, alpha=2)
    U, V, R = run.model.factors.U, run.model.factors.V, as_table(run.split.train)
    fit = ((1 + 2 * np.nan_to_num(R)) * (~np.isnan(R) - U.astype(float) @ V.T) ** 2).sum()
    objective = run.history["objective"]
    assert objective.iloc[-1] == pytest.approx(fit + lam * ((U**2).sum() + (V**2).sum()), rel=1e-5)
    assert (np.diff(objective) <= 1e-5 * objective[1:]).all()


def test_a_planted_checkerboard_is_filled_in():
    data = from_rows([(u, i, 1) for u in range(40) for i in range(30) if (u + i) % 2])
    run = mfdemo.train(data, "implicit", k=2, lam=1, alpha=10)
    assert run.step.train_ndcg == pytest.approx(1) and run.step.holdout_ndcg == pytest.approx(1)
    assert run.test_ndcg() == pytest.approx(1)


@pytest.mark.parametrize("source", ["small", "survey"])
def test_the_history_is_ndcg_as_worked_out_from_each_list(request, source):
    data = request.getfixturevalue(source)
    run, gains, found = mfdemo.train(data, "implicit", k=4, lam=3), 1 / np.log2(range(2, 12)), []
    hidden = data.table[run.split.parts == Part.HOLDOUT]
    if data.kind == "ratings":
        hidden = hidden[hidden["value"] >= run.split.train.mean]
    for listener, rows in hidden.groupby("listener"):
        hits = run.recommend(listener, held_out=True)["item"].isin(rows["item"])
        found.append(gains[: len(hits)] @ hits / gains[: len(rows)].sum())
    assert run.history["holdout_ndcg"].iloc[-1] == pytest.approx(np.mean(found))


def test_the_measures_on_a_worked_example():
    wanted = np.array([1, 3, 8, 12, 13, 14, 23])  # listener × 8 + item
    exam = ranking.Exam(np.arange(3), np.array([2, 4, 1]), wanted, None, 8, False)
    quality, second = exam.mark(np.array([[1, 2, 3], [2, 0, -1], [1, 2, -1]])), 1 / np.log2(3)
    assert quality.recall == pytest.approx((1 + 1 / 4 + 0) / 3)
    assert quality.ndcg == pytest.approx((1.5 / (1 + second) + second / (1.5 + second) + 0) / 3)
    assert (quality.hit_rate, quality.coverage) == (2 / 3, 4 / 8)


def test_it_has_no_rmse_and_says_so(small):
    run = mfdemo.train(small, "implicit", iterations=1)
    with pytest.raises(ValueError, match="test_ndcg"):
        run.test_rmse()
    with pytest.raises(ValueError, match="order must be"):
        run.recommend(small.listeners[0], order="expected")
    assert not hasattr(run.step, "holdout_rmse") and run.predict("?", "?") == 0
