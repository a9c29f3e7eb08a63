"""A caller's own update, start and holdout."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import mfdemo
from mfdemo.engine import tiles
from mfdemo.engine.algorithms import ALGORITHMS
from mfdemo.engine.split import Part
from tests.samples import from_rows


def my_sgd(U, V, pairs, settings):
    for u, i, r in pairs:
        e = r - U[u] @ V[i]
        U[u], V[i] = (
            U[u] + settings.eta * (e * V[i] - settings.lam * U[u]),
            V[i] + settings.eta * (e * U[u] - settings.lam * V[i]),
        )
    return U, V


def my_als(U, V, pairs, settings):
    for X, Y, rows, partners in (
        (U, V, pairs.listeners, pairs.items),
        (V, U, pairs.items, pairs.listeners),
    ):
        for row in range(len(X)):
            Y_x, r = Y[partners[rows == row]], pairs.values[rows == row]
            X[row] = np.linalg.solve(
                Y_x.T @ Y_x + settings.lam * len(r) * np.eye(settings.k), Y_x.T @ r
            )
    return U, V


def start_for(data, k=3):
    rng = np.random.default_rng(0)
    return rng.random((len(data.listeners), k)), rng.random((len(data.items), k))


def scores(run):
    return run.history.to_numpy()


@pytest.mark.parametrize(("update", "name"), [(my_sgd, "sgd"), (my_als, "als")])
@pytest.mark.parametrize("more", [{}, {"seed": 4, "lam": 0.02}, {"shuffle": False}])
def test_a_correct_update_matches_ours_to_rounding(small, update, name, more):
    mine, ours = (mfdemo.train(small, each, k=4, iterations=2, **more) for each in (update, name))
    np.testing.assert_allclose(mine.item_factors, ours.item_factors, atol=2e-4)
    np.testing.assert_allclose(scores(mine), scores(ours), rtol=1e-5)


def test_it_matches_where_our_sgd_works_in_tiles(monkeypatch):
    monkeypatch.setattr(tiles, "_LARGE", 100)
    data = mfdemo.datasets.laboratory()
    mine, ours = (mfdemo.train(data, each, k=4, iterations=2) for each in (my_sgd, "sgd"))
    assert tiles.tiles_of(ours.split).bands > 1
    np.testing.assert_allclose(mine.item_factors, ours.item_factors, atol=1e-5)


def test_a_given_start_and_order_give_the_epoch_worked_by_hand():
    data = from_rows([("a", "x", 3.0), ("a", "y", 1.0)], "rating")
    given = {"start": ([[1.0]], [[1.0], [2.0]]), "eta": 0.1, "lam": 0.5, "shuffle": False}
    for algorithm in ("sgd", my_sgd):
        run = mfdemo.train(data, algorithm, iterations=1, holdout=0, test=0, **given)
        # e = 2 gives u = x = 1.15. Then e = 1 − 2.3.
        assert run.listener_factors.loc["a", 0] == pytest.approx(1.15 - 0.26 - 0.0575)
        assert run.item_factors[0].tolist() == pytest.approx([1.15, 2 - 0.1495 - 0.1])


@pytest.mark.parametrize(
    ("update", "message"),
    [
        (lambda U, V, pairs, settings: None, "returned nothing. It must end with: return U, V"),
        (lambda U, V, pairs, settings: U, "returned one ndarray"),
        (lambda U, V, pairs, settings: (V, U), r"must be \(25, 16\).*swapped"),
        (lambda U, V, pairs, settings: (U, V.T), r"V with shape \(16, 30\).*transposed"),
        (lambda U, V, pairs, settings: (U[:, :2], V), r"U with shape \(25, 2\)"),
        (lambda U, V, pairs, settings: (U, None), "V that <lambda> returned.*not NoneType"),
        (lambda U, V, pairs, settings: (U + 1j, V), "real numbers"),
        (lambda U, V: (U, V), "four arguments"),
    ],
)
def test_a_wrong_result_is_named(survey, update, message):
    with pytest.raises(ValueError, match=message):
        mfdemo.train(survey, update)


def test_nan_and_blowing_up_are_divergence(survey):
    def careless(U, V, pairs, settings):
        V[7] = np.zeros(settings.k) / 0
        return U, V

    with pytest.raises(mfdemo.Diverged, match=r"careless returned NaN in V\[7\].*zero") as caught:
        mfdemo.train(survey, careless)
    assert len(caught.value.history) == 1
    for size in (10, 1e60):
        with pytest.raises(mfdemo.Diverged, match=r"grow without limit.*sign"):
            mfdemo.train(survey, lambda U, V, pairs, settings, size=size: (U * size, V * size))
    swept = mfdemo.sweep(survey, "eta", [0.01, 10], algorithm=my_sgd, iterations=2)
    assert swept["holdout_rmse"].isna().tolist() == [False, True]


def test_an_update_cannot_spoil_the_data_or_earlier_steps(survey):
    def vandal(U, V, pairs, settings):
        for array in (U, V, *vars(pairs).values()):
            array[:] = 0
        return U, V

    before, start = scores(mfdemo.train(survey, "sgd")), start_for(survey)
    first, _ = mfdemo.steps(survey, vandal, iterations=1, start=start)
    np.testing.assert_allclose(first.model.factors.U, start_for(survey)[0], rtol=1e-6)
    assert np.array_equal(start[0], start_for(survey)[0])
    assert np.array_equal(scores(mfdemo.train(survey, "sgd")), before)


def test_an_own_run_is_a_run_like_any_other(survey):
    run = mfdemo.train(survey, my_als, k=2, iterations=3)
    assert np.array_equal(scores(mfdemo.train(survey, **run.settings)), scores(run))
    assert (
        "my_als" in repr(run) and "my_als" in repr(run.settings) and "my_als" in run._repr_html_()
    )
    assert run.verdict.kind == "unknown" and "sweep its λ" in str(run.verdict)
    raced = run.plot(mfdemo.train(survey, k=2, iterations=3))
    assert [trace.name for trace in raced.data[::2]] == ["my_als", "ALS"]
    best = mfdemo.tune(survey, my_als, k=2, iterations=3)
    assert best.settings["algorithm"] is my_als and best.step.holdout <= run.step.holdout
    with pytest.raises(ValueError, match="biases must be False"):
        mfdemo.train(survey, my_als, biases=True)


def test_a_run_pickles_with_its_update_where_that_can_be_done(survey):
    kept = pickle.loads(pickle.dumps(mfdemo.train(survey, my_als, iterations=1)))
    assert kept.settings["algorithm"] is my_als
    run = mfdemo.train(survey, lambda U, V, pairs, settings: (U, V))
    copy = pickle.loads(pickle.dumps(run))
    assert copy.recommend_all().equals(run.recommend_all())
    with pytest.raises(ValueError, match="stored without the code"):
        mfdemo.train(survey, **copy.settings)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_start_is_step_0_and_shapes_the_run(survey, algorithm):
    U, V = start_for(survey)
    np.testing.assert_allclose(
        mfdemo.train(survey, algorithm, start=(U, V), iterations=0).item_factors, V, rtol=1e-6
    )
    run, usual = (
        mfdemo.train(survey, algorithm, k=3, iterations=1, start=s) for s in ((U, V), None)
    )
    assert not np.allclose(run.item_factors, usual.item_factors)
    assert np.array_equal(scores(mfdemo.train(survey, **run.settings)), scores(run))


def test_labelled_factors_carry_on_in_any_order(survey):
    half, whole = (mfdemo.train(survey, k=2, iterations=n) for n in (2, 4))
    start = half.listener_factors[::-1], half.item_factors.sample(frac=1, random_state=0)
    assert mfdemo.train(survey, start=start, iterations=2).item_factors.equals(whole.item_factors)
    with pytest.raises(ValueError, match="no row for 'student-0'"):
        mfdemo.train(survey, start=(half.listener_factors[1:], half.item_factors))


def test_a_bad_start_is_named(survey):
    U, V = start_for(survey)
    for start, message in (
        (U, "a pair of arrays"),
        ((V, U), "swapped"),
        ((U.T, V), "transposed"),
        ((U, V[:, :2]), "V with shape"),
        ((U * np.nan, V), "NaN"),
        ((U[0], V), "rows and columns"),
        ((U, "V"), "real numbers"),
    ):
        with pytest.raises(ValueError, match=message):
            mfdemo.train(survey, start=start)
    with pytest.raises(ValueError, match="k can't be 5"):
        mfdemo.train(survey, start=(U, V), k=5)
    with pytest.raises(ValueError, match="start fixes k"):
        mfdemo.sweep(survey, "k", [1, 2], start=(U, V))


@pytest.mark.parametrize("size", [0, 1])
def test_advice_on_a_run_with_a_start_keeps_its_promise(survey, size):
    U, V = start_for(survey, k=1)
    run = mfdemo.train(survey, start=(size * U, size * V))
    verdict = run.verdict
    assert verdict.advice and verdict.offer
    advised = mfdemo.train(survey, **dict(run.settings, **verdict.advice))
    assert advised.step.holdout == pytest.approx(verdict.promise)
    assert mfdemo.tune(survey, start=(U, V)).settings.k == 1


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_runs_own_holdout_given_back_repeats_it(small, algorithm):
    run = mfdemo.train(small, algorithm, k=4, iterations=2)
    for frame in (run.holdout_set, run.holdout_set[["item", "listener"]][::-1]):
        again = mfdemo.train(small, algorithm, k=4, iterations=2, holdout=frame)
        assert np.array_equal(scores(again), scores(run))
        assert np.array_equal(again.split.parts, run.split.parts)


def test_a_holdout_from_outside_the_data_is_scored_and_never_trained_on(lab):
    table = lab.table.rename(columns={"value": "rating"})
    held = table.sample(500, random_state=0)
    data = mfdemo.load(table.drop(held.index))
    for frame in (held, held.set_axis(["user", "movie", "rating"], axis=1), mfdemo.load(held)):
        run = mfdemo.train(data, holdout=frame, test=0, patience=2)
        assert run.train_set.equals(data.table) and len(run.holdout_set) == 500
        misses = run.predict(held["listener"], held["item"]) - held["rating"]
        assert run.evaluate()["holdout_rmse"] == pytest.approx(np.sqrt((misses**2).mean()), 1e-5)
    assert np.array_equal(scores(mfdemo.train(data, **run.settings)), scores(run))
    verdict = run.verdict
    advised = mfdemo.train(data, **dict(run.settings, **verdict.advice))
    assert advised.step.holdout == pytest.approx(verdict.promise)
    assert mfdemo.tune(data, holdout=held, k=10).holdout_set.equals(run.holdout_set)


def test_a_holdout_seals_no_new_pair(small):
    sealed = mfdemo.train(small, iterations=0).split.parts == Part.TEST
    with pytest.warns(UserWarning, match="kept for training"):
        run = mfdemo.train(small, iterations=0, holdout=small.table[::3])
    assert len(run.holdout_set) > 2900
    run = mfdemo.train(small, iterations=0, holdout=small.table[sealed][:100])
    assert (
        np.flatnonzero(run.split.parts == Part.TEST).tolist()
        == np.flatnonzero(sealed)[100:].tolist()
    )


def test_held_out_pairs_with_nothing_to_train_on_are_dropped_with_a_warning(survey):
    table = survey.table
    stranger = pd.DataFrame({"listener": ["?"], "item": ["Song 1"], "value": [3.0]})
    frame = pd.concat([table[table["listener"] == "student-0"], table[-2:], stranger])
    with pytest.warns(UserWarning) as caught:
        run = mfdemo.train(survey, holdout=frame)
    unknown, last = (str(warning.message) for warning in caught)
    assert "1 pair" in unknown and "nothing to train on" in unknown and "kept for training" in last
    assert len(run.holdout_set) == len(frame) - 2
    assert (run.train_set["listener"] == "student-0").sum() == 1


def test_a_bad_holdout_is_named(survey):
    some = survey.table[::9]
    for frame, message in (
        (some[:0], "no rows"),
        (survey.table, "none to train on"),
        (some[["item"]], "needs the columns"),
        (some.assign(value=99), "the value 99"),
        (some.assign(value=np.nan), "not nan"),
        (some.assign(item="?"), "No pair"),
        (some[["listener"]].assign(item="?"), "needs a value"),
        (some.assign(listener=None), "Row 0 has no listener"),
    ):
        with pytest.raises(mfdemo.DataError, match=message):
            mfdemo.train(survey, holdout=frame)
    with pytest.raises(ValueError, match="Folds"):
        mfdemo.sweep(survey, "k", [2], cv=True, holdout=some)


def test_a_holdout_with_new_and_unusable_pairs_keeps_the_sealed_test_and_the_order(small):
    usual = mfdemo.train(small, iterations=0)
    unheard = usual.recommend(small.listeners[0], 1)["item"][0]
    extra = [(small.listeners[0], unheard, 3), ("nobody", unheard, 3)]
    frame = pd.concat([usual.holdout_set[:50], pd.DataFrame(extra, columns=small.table.columns)])
    with pytest.warns(UserWarning, match="loses 1 pair of 52"):
        run = mfdemo.train(small, iterations=0, holdout=frame)
    again = mfdemo.train(run.data, **run.settings)
    sealed = [np.flatnonzero(each.split.parts == 2).tolist() for each in (usual, run, again)]
    assert sealed[0] == sealed[1] == sealed[2] and len(run.holdout_set) == 51
    assert run.data.items.equals(small.items) and run.data.table[:-1].equals(small.table)


def test_factors_line_up_with_a_matrix():
    data = mfdemo.load(np.array([[5, np.nan, 3], [4, 2, np.nan], [np.nan, 1, 5]]))
    U, V = np.array([[1.0, 0], [0, 1], [1, 1]]), np.array([[1.0, 0], [2, 0], [3, 0]])
    run = mfdemo.train(data, start=(U, V), holdout=0, test=0, iterations=0)
    assert run.predict(0, [0, 1, 2]).tolist() == [1, 2, 3]
    assert data.table.query("listener == '2' and item == '1'")["value"].tolist() == [1]


def test_names_are_found_and_a_newcomer_stays_on_the_scale(survey):
    named = replace(survey, names="The " + survey.items)
    run, who = mfdemo.train(named, k=2), survey.listeners[0]
    assert (
        run.predict(who, ["The Song 3", "x"]).tolist() == run.predict(who, ["Song 3", "y"]).tolist()
    )
    assert run.recommend({})["predicted_rating"].isna().all()
    with pytest.raises(ValueError, match="from 1 to 5, but 'Song 3' has 40"):
        run.recommend({"Song 3": 40})
