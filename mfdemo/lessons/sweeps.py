"""Training again and again while one or two settings vary."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from mfdemo.data.dataset import Data
from mfdemo.engine.settings import Settings
from mfdemo.engine.split import FOLDS
from mfdemo.kernels.cores import for_each, one_blas_thread
from mfdemo.recommend.lists import Audience, default_order
from mfdemo.recommend.quality import list_quality
from mfdemo.runs import Trained, train_stepwise

Point = dict[str, Any]

SAMPLED_LISTENERS = 3000  # for the list quality at each point

_LARGE = 500_000  # pairs
_LAMBDAS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.5, 0.7, 1.0)
_VECTOR_LAMBDAS = (0.001, 0.003, 0.01, 0.03, 0.1, 0.2, 0.5, 1, 2, 3, 5, 10, 20, 50, 100)
_OTHER_VALUES = {
    "k": (1, 2, 3, 4, 6, 8, 10, 12, 16, 24, 32, 48, 64),
    "eta": (0.0001, 0.0003, 0.001, 0.002, 0.005, 0.01, 0.02, 0.03, 0.05, 0.1, 0.2, 0.5),
}


def usual_values(name: str, settings: Settings, data: Data) -> tuple[float, ...]:
    """The points of the page's curves."""
    if name == "k" and data.about.true_rank:
        return tuple(sorted({*_OTHER_VALUES["k"], data.about.true_rank}))
    if name != "lam":
        return _OTHER_VALUES[name]
    # λ has the units of the values, so ratings out of 100 need a larger one.
    scale = 10 ** max(int(np.log10(max(float(data.pairs.values.std()), 1) / 0.5)), 0)
    return tuple(
        float(f"{lam * scale:.3g}") for lam in (_LAMBDAS if settings.per_play else _VECTOR_LAMBDAS)
    )


def why_not(name: str, settings: Settings) -> str | None:
    """Why varying this setting would change nothing, if so."""
    if reason := settings.method.why_no.get(name):
        return reason
    return (
        None
        if settings.uses(name) or name == "lam"
        else f"{name} has no effect with these settings."
    )


def varied(settings: Settings, changes: Mapping[str, Any]) -> Settings:
    settings = settings.but(**{name: value for name, value in changes.items() if name != "lam"})
    return settings.with_lambda(changes["lam"]) if "lam" in changes else settings


def points(
    data: Data,
    settings: Settings,
    grid: Iterable[Mapping[str, Any]],
    cv: bool = False,
    quality: bool = False,
    every: int = 5,
) -> Iterator[Point | None]:
    """A point for each set of changes, with None after `every` few steps, for a page to pause."""
    for changes in grid:
        measured = []
        for fold in range(FOLDS) if cv else [settings.fold]:
            for _, run in train_stepwise(data, varied(settings.but(fold=fold), changes), every):  # noqa: B007
                yield None
            measured.append(_measure(run, quality))
        point = dict(changes)
        for name in measured[0]:
            folds = [fold[name] for fold in measured]
            point[name] = float(np.mean(folds))
            if cv:
                point[f"{name}_sd"] = float(np.std(folds, ddof=1))
        yield point


def _measure(run: Trained, quality: bool) -> dict[str, float]:
    factors = run.model.factors
    measures = {
        "train_rmse": run.step.train_rmse,
        "holdout_rmse": run.step.holdout_rmse,
        # Without biases the first factor holds the mean, so measure the spread around each average.
        "listener_size": float(np.sqrt(factors.U.var(axis=0).sum())),
        "item_size": float(np.sqrt(factors.V.var(axis=0).sum())),
    }
    if quality:
        order = default_order(run.data)
        measures["ndcg"] = list_quality(Audience.of(run), [order], most=SAMPLED_LISTENERS)[
            order
        ].ndcg
    return dict.fromkeys(measures, np.nan) if run.diverged else measures


def best_point(found: list[Point]) -> Point | None:
    finite = [point for point in found if np.isfinite(point["holdout_rmse"])]
    return min(finite, key=lambda point: point["holdout_rmse"], default=None)


def swept(data: Data, settings: Settings, grid: list[Point], cv: bool) -> list[Point]:
    """All the points at once."""

    def point_for(changes: Point) -> Point:
        *_, point = points(data, settings, [changes], cv, every=max(settings.iterations, 1))
        return point or {}

    # Small runs go one to a core. Large ones share the cores well, and would crowd the cache.
    work = len(data) * settings.k * settings.iterations * len(grid) if len(data) < _LARGE else 0
    data.split(settings.split)
    with one_blas_thread:
        return for_each(point_for, grid, work)
