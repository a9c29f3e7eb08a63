"""Accuracy on real data, with 80% of the pairs for training."""

import numpy as np
import pytest

import mfdemo
from mfdemo.engine.model import Factors, Model, Side
from mfdemo.lessons import diagnostics
from mfdemo.recommend.lists import Audience
from tests import ease


def five_folds(data, **settings):
    return [mfdemo.train(data, test=0, fold=fold, **settings) for fold in range(5)]


def mean_error(runs):
    return np.mean([run.step.holdout_rmse for run in runs])


def test_the_reference_data_is_read_whole(reference, lastfm, movielens):
    assert (len(lastfm.listeners), len(lastfm.items), len(lastfm)) == (1831, 2789, 71_014)
    assert "Björk" in lastfm.names and '"Weird Al" Yankovic' in lastfm.names
    assert len(mfdemo.load(reference / "lastfm-2k/user_artists.dat")) == 92_834
    assert (movielens.kind, len(movielens), movielens.values.max()) == ("ratings", 100_000, 5)


@pytest.mark.parametrize("seed", range(3))
def test_als_and_its_lists_on_lastfm(lastfm, seed):
    run = mfdemo.train(lastfm, k=16, lam=0.15, test=0, seed=seed)
    assert run.step.holdout_rmse <= 0.89
    audience = Audience.of(run)
    assert audience.quality("expected").ndcg >= 2.5 * audience.quality("popular").ndcg


def test_sgd_and_als_on_movielens(movielens):
    surprise = {"algorithm": "sgd", "biases": True, "k": 100, "eta": 0.005, "lam": 0.02}
    assert mean_error(five_folds(movielens, **surprise)) <= 0.934 + 0.01
    assert mean_error(five_folds(movielens, k=16, lam=0.12)) <= 0.925


def test_bayesian_pmf_on_movielens(movielens):
    runs = five_folds(movielens, algorithm="bpmf", iterations=200)
    assert mean_error(runs) <= 0.905
    assert all(
        0.87 <= diagnostics.calibration(run.model, run.split.holdout)[0.9] <= 0.93 for run in runs
    )


@pytest.mark.parametrize("seed", range(3))
def test_bayesian_pmf_on_lastfm(lastfm, seed):
    run = mfdemo.train(lastfm, "bpmf", iterations=200, test=0, seed=seed)
    assert run.step.holdout_rmse < run.split.baselines.errors(run.split.holdout)[1]
    assert 0.87 <= diagnostics.calibration(run.model, run.split.holdout)[0.9] <= 0.93


def test_tuned_pmf_on_the_laboratory_default(lab):
    lams = [0.03, 0.1, 0.2, 0.3]
    at_16 = mfdemo.sweep(
        lab, "lam", lams, algorithm="pmf", solver="sgd", k=16, iterations=200, test=0
    )
    at_true_rank = mfdemo.sweep(lab, "lam", lams, algorithm="pmf", k=10, iterations=100)
    assert at_16["holdout_rmse"].min() <= 0.17
    assert at_true_rank["holdout_rmse"].min() <= 0.16


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_implicit_als_ranks_as_well_as_the_implicit_library(lastfm):
    implicit = pytest.importorskip("implicit")
    from scipy.sparse import csr_matrix

    run = mfdemo.train(lastfm, iterations=0, test=0)
    train = run.split.train
    peer = implicit.als.AlternatingLeastSquares(
        32, regularization=30, random_state=0, use_gpu=False
    )
    peer.fit(
        csr_matrix((1 + train.values, (train.listeners, train.items)), train.shape),
        show_progress=False,
    )
    model = Model.of(Factors(Side.of(peer.user_factors), Side.of(peer.item_factors), 32))
    theirs = Audience.examined(run, model).quality().ndcg
    assert theirs > 0.26
    assert mfdemo.train(lastfm, "implicit", k=32, test=0).step.holdout_ndcg >= 0.97 * theirs


@pytest.mark.parametrize("source", ["lastfm", "movielens", "lastfm as ones"])
def test_tuned_implicit_als_ranks_as_well_as_tuned_ease_on_the_sealed_pairs(request, source):
    data = request.getfixturevalue(source.split()[0])
    if source.endswith("ones"):
        data = mfdemo.load(data.table[["listener", "item"]])
    run = mfdemo.tune(data, "implicit")
    assert run.test_ndcg() >= ease.sealed_ndcg(run.split)
