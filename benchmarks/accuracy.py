"""Holdout error and list quality, with 80% of the pairs for training."""

import numpy as np

import mfdemo
from benchmarks import inputs
from mfdemo.data.laboratory import Laboratory
from mfdemo.engine.model import Posterior
from mfdemo.lessons import diagnostics
from mfdemo.recommend.lists import Audience
from mfdemo.recommend.quality import list_quality

BAYESIAN = {"algorithm": "bpmf", "iterations": 200}


def show(data, name, folds=(None,), **settings):
    runs = [mfdemo.train(data, test=0, fold=fold, **settings) for fold in folds]
    error = np.mean([run.step.holdout_rmse for run in runs])
    biases = np.mean([run.split.baseline_errors[1] for run in runs])
    line = f"{name} {settings}: RMSE {error:.3f}, biases only {biases:.3f}"
    if isinstance(runs[0].model, Posterior):
        covered = np.mean(
            [diagnostics.calibration(run.model, run.split.holdout)[0.9] for run in runs]
        )
        line += f", 90% intervals cover {covered:.1%}"
    print(line)
    return runs[0]


def main():
    lastfm, movielens, lab = inputs.lastfm(), inputs.movielens(), Laboratory().simulate()
    quality = list_quality(Audience.of(show(lastfm, "Last.fm 2K", lam=0.15)))
    print("  NDCG@10:", {order: round(found.ndcg, 3) for order, found in quality.items()})
    show(lastfm, "Last.fm 2K", **BAYESIAN)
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
