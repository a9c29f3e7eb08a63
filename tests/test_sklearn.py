import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_regressor
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OrdinalEncoder

import mfdemo
from mfdemo.engine.algorithms import ALGORITHMS
from mfdemo.sklearn import MatrixFactorization
from tests.test_own_update import my_als

FOLDS = KFold(3, shuffle=True, random_state=0)


def columns(data):
    return data.table[["listener", "item"]], data.table["value"]


@pytest.mark.parametrize("algorithm", [*ALGORITHMS, my_als])
def test_it_is_train_on_every_row(survey, algorithm):
    X, y = columns(survey)
    model = clone(MatrixFactorization(algorithm, k=3, iterations=3)).fit(X, y)
    data = mfdemo.load(X.assign(rating=y))
    run = mfdemo.train(data, algorithm, k=3, iterations=3, holdout=0, test=0)
    expected = run.predict(X["listener"], X["item"])
    for form in (X, X[["item", "listener"]], X.to_numpy(), X.to_numpy().tolist()):
        assert np.array_equal(pickle.loads(pickle.dumps(model)).predict(form), expected)
    assert is_regressor(model) and not hasattr(clone(model), "run_")


def test_a_search_on_two_processes_finds_the_planted_rank():
    X, y = columns(mfdemo.datasets.laboratory(rank=3))
    pipeline = make_pipeline(FunctionTransformer(), MatrixFactorization(lam=0.001))
    grid = {"matrixfactorization__k": [1, 3, 12]}
    search = GridSearchCV(pipeline, grid, cv=FOLDS, n_jobs=2, error_score="raise").fit(X, y)
    assert search.best_params_ == {"matrixfactorization__k": 3} and search.best_score_ > 0.95
    alone = cross_val_score(MatrixFactorization(k=3, lam=0.001), X, y, cv=FOLDS)
    assert alone.mean() == pytest.approx(search.best_score_)


def test_encoded_ids_plays_repeats_and_strangers(small):
    X, y = columns(small)
    model = MatrixFactorization(kind="plays").fit(X, y)
    encoded = make_pipeline(OrdinalEncoder(), clone(model)).fit(X, y)
    assert np.array_equal(encoded.predict(X), model.predict(X))
    assert model.predict([["?", "?"]]) == pytest.approx(np.expm1(np.log1p(y).mean()))
    twice = clone(model).fit(pd.concat([X, X]), np.tile(y / 2, 2))
    assert np.array_equal(twice.predict(X), model.predict(X))


def test_implicit_is_scored_by_its_lists(small):
    split = mfdemo.train(small, iterations=0, test=0)
    train, held = split.train_set, split.holdout_set
    model = MatrixFactorization("implicit", k=8, lam=10, kind="plays")
    model.fit(train[["listener", "item"]], train["value"])
    run = mfdemo.train(model.run_.data, "implicit", k=8, lam=10, holdout=held, test=0)
    assert model.score(held[["listener", "item"]], held["value"]) == run.step.holdout > 0.1
    assert model.score(train[["listener", "item"]], train["value"]) == model.run_.step.train


def test_bad_input_is_named(survey):
    X, y = columns(survey)
    with pytest.raises(NotFittedError):
        MatrixFactorization().predict(X)
    for model, rows, values, message in (
        (MatrixFactorization(), survey.table, y, "two columns"),
        (MatrixFactorization(), X, y[1:], "but y has shape"),
        (MatrixFactorization(), X, y * np.nan, "not nan"),
        (MatrixFactorization(), X, None, "y is needed"),
        (MatrixFactorization(), X.assign(item=None), y, "has no item"),
        (MatrixFactorization(kind="plays"), X, -y, "from 0"),
        (MatrixFactorization(kind="stars"), X, y, "kind must be"),
        (MatrixFactorization(k=0), X, y, "k must be"),
    ):
        with pytest.raises(ValueError, match=message):
            model.fit(rows, values)


def test_columns_are_found_by_the_names_that_they_were_fitted_with():
    table = mfdemo.datasets.laboratory(rank=3).table
    X = table[["listener", "item"]].set_axis(["user", "movie"], axis=1)
    model = MatrixFactorization(k=3, iterations=2).fit(X, table["value"])
    assert model.predict(X[["movie", "user"]]).tolist() == model.predict(X).tolist()
    with pytest.raises(ValueError, match="must have the columns"):
        model.predict(table[["listener", "item"]])
