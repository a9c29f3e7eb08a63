import gc
import pickle
import weakref
from itertools import product

import numpy as np
import pandas as pd
import pytest

import mfdemo
from tests.samples import from_rows


@pytest.mark.parametrize(
    "bad",
    [
        {"algorithm": "svd"},
        {"k": 0},
        {"k": 2.5},
        {"k": True},
        {"k": "4"},
        {"lam": -1},
        {"lam": float("nan")},
        {"eta": 0},
        {"iterations": -1},
        {"holdout": 1},
        {"seed": -1},
        {"holdout": 0.6, "test": 0.4},
        {"biases": "yes"},
        {"lambda_": 1},
        {"patience": 2, "holdout": 0},
    ],
)
@pytest.mark.parametrize("call", [mfdemo.train, mfdemo.steps])
def test_a_bad_setting_is_named_at_once(survey, call, bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        call(survey, **bad)


def test_numpy_numbers_are_settings_too(survey):
    assert mfdemo.train(survey, k=np.int64(3), lam=np.float32(0.5)).settings.k == 3


def test_a_number_finds_the_listener_with_that_id_and_an_unknown_one_is_an_error():
    run = mfdemo.train(from_rows([(str(u), i, 1 + u) for u in range(6) for i in range(u, u + 4)]))
    assert len(run.recommend(2)) and run.recommend(2).equals(run.recommend("2"))
    with pytest.raises(mfdemo.DataError, match="no listener '77'"):
        run.recommend(77)


def test_unknown_ids_fall_back_to_the_mean_and_the_known_bias(small):
    run = mfdemo.train(small, iterations=1)
    base = run.split.baselines
    found = run.predict(["?", small.listeners[3], "?"], ["?", "?", small.items[5]])
    np.testing.assert_allclose(
        found - base.mean, [0, base.listener_biases[3], base.item_biases[5]], atol=1e-9
    )
    assert run.predict([], []).shape == (0,)
    with pytest.raises(ValueError, match="2 listeners but 3 items"):
        run.predict(["a", "b"], ["x", "y", "z"])


def test_short_and_empty_lists():
    data = from_rows([("all", i, 2 + i) for i in range(4)] + [("one", 0, 5)])
    run = mfdemo.train(data, holdout=0, test=0)
    assert sorted(run.recommend("one")["item"]) == ["1", "2", "3"]
    assert run.recommend("all").empty
    assert "played every item" in run.recommend("all").attrs["reason"]


def test_the_default_order_is_the_models_own_and_expected_adds_a_second_model(small):
    run, listener = mfdemo.train(small), small.listeners[0]
    assert run.recommend(listener).equals(run.recommend(listener, order="predicted"))
    top = run.recommend(listener, order="expected")
    chance = run.recommend(listener, 10**4, order="chance").set_index("item")["score"]
    plays = np.expm1(run.predict(listener, top["item"]))
    np.testing.assert_allclose(top["score"], chance[top["item"]] * plays, rtol=1e-4)
    assert chance.min() > 0 and chance.max() <= 1
    plain = run.recommend(listener, order="predicted")
    np.testing.assert_allclose(plain["score"], run.predict(listener, plain["item"]), rtol=1e-5)


def test_when_every_value_is_one_the_verdict_says_why(small):
    run = mfdemo.train(mfdemo.load(small.table[["listener", "item"]]))
    assert "every value is the same" in str(run.verdict)


def test_lambda_means_the_same_to_train_and_to_sweep_under_pmf(small):
    run = mfdemo.train(small, "pmf", lam=100)
    assert run.settings.lambdas == pytest.approx((100, 100))
    assert mfdemo.sweep(small, "lam", [100], algorithm="pmf").iloc[0, 2] == run.step.holdout_rmse
    with pytest.raises(ValueError, match="lam sets sigma_u"):
        mfdemo.train(small, "pmf", lam=100, sigma_u=1)


def test_a_sweep_is_train_in_a_loop(small):
    swept = mfdemo.sweep(small, "lam", np.array([0.01, 0.1]), k=4)
    assert list(swept) == ["lam", "train_rmse", "holdout_rmse"]
    for lam, train, holdout in swept.itertuples(index=False):
        step = mfdemo.train(small, k=4, lam=lam).step
        assert (train, holdout) == (step.train_rmse, step.holdout_rmse)


def test_cross_validation_averages_the_folds(small):
    row = mfdemo.sweep(small, "k", [4], cv=True).iloc[0]
    folds = [mfdemo.train(small, k=4, fold=fold).step.holdout_rmse for fold in range(5)]
    assert row["holdout_rmse"] == pytest.approx(np.mean(folds))
    assert row["holdout_rmse_sd"] == pytest.approx(np.std(folds, ddof=1))


def test_a_sweep_survives_divergence_and_refuses_settings_with_no_effect(small):
    swept = mfdemo.sweep(small, "eta", [1, 0.01], algorithm="sgd")
    assert swept["holdout_rmse"].isna().tolist() == [True, False]
    with pytest.raises(ValueError, match="no learning rate"):
        mfdemo.sweep(small, "eta", [0.1])
    with pytest.raises(ValueError, match="no λ"):
        mfdemo.sweep(small, "lam", [0.1], algorithm="bpmf")


@pytest.mark.parametrize("ids", [[196, 242, 7], [10**15, 10**15 + 1, 3], [0.5, 196.0, 1e-5]])
@pytest.mark.parametrize("dtype", [None, float, object])
def test_an_id_is_found_however_it_is_typed(ids, dtype):
    rows = [(u, i, 1.5 + n) for n, (u, i) in enumerate(product(ids, ids))]
    frame = pd.DataFrame(rows, columns=["listener", "item", "rating"])
    run = mfdemo.train(mfdemo.load(frame.astype(dtype or frame.dtypes)), holdout=0, test=0)
    expected = run.model.predict(run.data.pair_listeners, run.data.pair_items).tolist()
    assert [run.predict(row["listener"], row["item"])[0] for _, row in frame.iterrows()] == expected
    for given in (frame, frame.astype(float), frame.astype(object), run.data.table):
        assert run.predict(given["listener"], given["item"]).tolist() == expected
    assert run.recommend(float(ids[1])).equals(run.recommend(ids[1]))


def test_an_id_that_a_file_writes_as_a_float_is_found_as_pandas_reads_it():
    run = mfdemo.train(from_rows([("196.0", "a", 9), ("2.0", "a", 1), ("2.0", "b", 1)]))
    assert run.predict(196.0, "a") == run.predict("196.0", "a") != run.predict("?", "a")


def test_an_accented_id_is_found_however_it_is_spelt():
    run = mfdemo.train(from_rows([("Jos\u00e9", "a", 9), ("Jose\u0301", "b", 9), ("Al", "c", 1)]))
    assert run.data.listeners.tolist() == ["Jos\u00e9", "Al"]
    for name in ("Jos\u00e9", "Jose\u0301", " Jos\u00e9 "):
        assert run.recommend(name)["item"].tolist() == ["c"]


def test_errors_pickle(bundled):
    with pytest.raises(mfdemo.Diverged) as caught:
        mfdemo.train(bundled, "sgd", eta=1)
    copy = pickle.loads(pickle.dumps(caught.value))
    assert str(copy) == str(caught.value) and copy.history.equals(copy.run.history)
    assert copy.run.data.table.equals(bundled.table)
    assert (
        str(pickle.loads(pickle.dumps(mfdemo.DataError("No.", "pass x"))))
        == "No. (In Python, pass x.)"
    )


def test_what_is_remembered_goes_with_its_data():
    data = from_rows([(u, i, 1 + u + i) for u in range(9) for i in range(9)])
    run = mfdemo.train(data, "sgd", holdout=0, test=0)
    run.recommend(0, order="expected")
    held = [weakref.ref(value) for value in (data, run.split, run.split.train.by_item)]
    del data, run
    gc.collect()
    assert [reference() for reference in held] == [None] * 3
