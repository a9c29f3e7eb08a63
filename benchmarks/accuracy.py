"""Holdout error and list quality, with 80% of the pairs for training."""

from time import perf_counter

import numpy as np

import mfdemo
from benchmarks import inputs
from mfdemo.data.laboratory import Laboratory
from mfdemo.engine.model import Posterior
from mfdemo.lessons import diagnostics
from mfdemo.lessons.labels import in_full
from mfdemo.recommend.quality import of_every_order
from tests import ease

BAYESIAN = {"algorithm": "bpmf", "iterations": 200}


def show(data, name, folds=(None,), **settings):
    runs = [mfdemo.train(data, test=0, fold=fold, **settings) for fold in folds]
    error = np.mean([run.step.holdout_rmse for run in runs])
    biases = np.mean([run.split.baselines.errors(run.split.holdout)[1] for run in runs])
    line = f"{name} {settings}: RMSE {error:.3f}, biases only {biases:.3f}"
    if isinstance(runs[0].model, Posterior):
        covered = np.mean(
            [diagnostics.calibration(run.model, run.split.holdout)[0.9] for run in runs]
        )
        line += f", 90% intervals cover {covered:.1%}"
    print(line)
    return runs[0]


def tuned_lists(name, data):
    """On the default split. The search sees the holdout, and the score is on the sealed pairs."""
    start = perf_counter()
    run = mfdemo.tune(data, "implicit")
    seconds = perf_counter() - start
    plain, weighted = (ease.sealed_ndcg(run.split, weighted) for weighted in (False, True))
    print(
        f"{name}: tune took {seconds:.2f} s, {in_full(run.settings)}; sealed NDCG@10 "
        f"{run.test_ndcg():.3f}, EASE {plain:.3f}, EASE on the values {weighted:.3f}"
    )


def main():
    lastfm, movielens, lab = inputs.lastfm(), inputs.movielens(), Laboratory().simulate()
    quality = of_every_order(show(lastfm, "Last.fm 2K", lam=0.15))
    print("  NDCG@10:", {order: round(found.ndcg, 3) for order, found in quality.items()})
    show(lastfm, "Last.fm 2K", **BAYESIAN)
    mfdemo.train(lab, "implicit")  # so that the kernels are loaded
    tuned_lists("Last.fm 2K", lastfm)
    tuned_lists("Last.fm 2K, every count 1", mfdemo.load(lastfm.table[["listener", "item"]]))
    tuned_lists("MovieLens 100K", movielens)
    surprise = {"algorithm": "sgd", "biases": True, "k": 100, "eta": 0.005, "lam": 0.02}
    for settings in (surprise, {"lam": 0.12}, BAYESIAN):
        show(movielens, "MovieLens 100K, 5 folds", range(5), **settings)
    for k, solver in ((16, "sgd"), (16, "als"), (10, "als")):
        pmf = {"algorithm": "pmf", "solver": solver, "k": k, "iterations": 200, "test": 0}
        swept = [mfdemo.sweep(lab, "lam", [0.03, 0.1, 0.2, 0.3], seed=s, **pmf) for s in range(5)]
        print(
            f"Laboratory, tuned {pmf}, seeds 0 to 4:",
            *(f"{s.holdout_rmse.min():.3f}" for s in swept),
        )


if __name__ == "__main__":
    main()
