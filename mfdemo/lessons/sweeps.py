"""Training again and again while one or two settings vary."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np

from mfdemo.data.dataset import Data
from mfdemo.engine.settings import Settings
from mfdemo.engine.split import FOLDS
from mfdemo.kernels.cores import for_each, one_blas_thread
from mfdemo.lessons.advice import fault
from mfdemo.lessons.trials import Trial
from mfdemo.recommend.lists import Audience
from mfdemo.runs import Trained, train_stepwise

Point = dict[str, Any]

_LARGE = 500_000  # pairs
_LAMBDAS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.5, 0.7, 1.0)
_VECTOR_LAMBDAS = (0.001, 0.003, 0.01, 0.03, 0.1, 0.2, 0.5, 1, 2, 3, 5, 10, 20, 50, 100)
_IMPLICIT_LAMBDAS = (0.1, 0.3, 1, 2, 3, 5, 7, 10, 20, 30, 50, 70, 100, 200, 500)
_OTHER_VALUES = {
    "k": (1, 2, 3, 4, 6, 8, 10, 12, 16, 24, 32, 48, 64),
    "eta": (0.0001, 0.0003, 0.001, 0.002, 0.005, 0.01, 0.02, 0.03, 0.05, 0.1, 0.2, 0.5),
    "alpha": (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100),
}


def usual_values(name: str, settings: Settings, data: Data) -> tuple[float, ...]:
    """The points of the page's curves."""
    if name == "k" and data.about.true_rank:
        return tuple(sorted({*_OTHER_VALUES["k"], data.about.true_rank}))
    if name != "lam":
        return _OTHER_VALUES[name]
    if not settings.method.predicts_amounts:
        return _IMPLICIT_LAMBDAS
    # λ has the units of the values, so ratings out of 100 need a larger one.
    scale = 1 if data.all_equal else 10.0 ** int(np.log10(data.pairs.spread / 0.5))
    return tuple(
        float(f"{lam * scale:.3g}") for lam in (_LAMBDAS if settings.per_play else _VECTOR_LAMBDAS)
    )


def why_not(name: str, settings: Settings) -> str | None:
    """Why varying this setting would change nothing, if so."""
    if reason := settings.method.why_no.get(name):
        return reason
    if settings.start and name == "k":
        return "start fixes k, so k can't be swept."
    if settings.own_holdout and name == "holdout":
        return "Your holdout has a size of its own, so holdout can't be swept."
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
    order: str | None = None,
    every: int = 5,
) -> Iterator[Point | None]:
    """A point for each set of changes, with None after `every` few steps, for a page to pause."""
    for changes in grid:
        measured = []
        for fold in range(FOLDS) if cv else [settings.fold]:
            for _, run in train_stepwise(data, varied(settings.but(fold=fold), changes), every):  # noqa: B007
                yield None
            measured.append(_measure(run, order))
        point = dict(changes)
        for name in measured[0]:
            folds = [fold[name] for fold in measured]
            point[name] = float(np.mean(folds))
            if cv:
                point[f"{name}_sd"] = float(np.std(folds, ddof=1))
        yield point


def _measure(run: Trained, order: str | None) -> dict[str, float]:
    measures = {"train": run.step.train, "holdout": run.step.holdout}
    if order:
        measures["ndcg"] = Audience.of(run).quality(order).ndcg
    return dict.fromkeys(measures, np.nan) if run.diverged else measures


def best_point(found: list[Point], settings: Settings) -> Point | None:
    finite, sign = [p for p in found if np.isfinite(p["holdout"])], settings.method.metric.sign
    return min(finite, key=lambda point: sign * point["holdout"], default=None)


@dataclass(frozen=True)
class Region:
    """A stretch of a sweep that earns one word of the verdict."""

    kind: str
    low: float
    high: float


def regions(name: str, found: list[Point], settings: Settings) -> list[Region]:
    """Each point is judged as a run would be, beside the sweep's best point."""

    def trial_of(point: Point) -> Trial:
        return Trial(varied(settings, {name: point[name]}), point["train"], point["holdout"])

    best, close = best_point(found, settings), settings.method.metric.close

    def kind_of(point: Point) -> str:
        if best is None:
            return "diverged"
        ours = trial_of(point)
        return "good" if ours.worse_than(best["holdout"]) <= close else fault(ours, trial_of(best))

    stretches = (
        (kind, [point[name] for point in group]) for kind, group in groupby(found, kind_of)
    )
    return [Region(kind, values[0], values[-1]) for kind, values in stretches]


def swept(
    data: Data,
    settings: Settings,
    grid: list[Point],
    cv: bool,
    report: Callable[[float], None] = lambda share: None,
) -> list[Point]:
    """All the points at once. It reports the share that is done, from any thread."""
    done: list[Point] = []

    def point_for(changes: Point) -> Point:
        for point in points(data, settings, [changes], cv, every=max(settings.iterations, 1)):
            if point:
                done.append(point)
            report(len(done) / len(grid))
        return point or {}

    # Small runs go one to a core. Large ones share the cores well, and would crowd the cache.
    work = len(data) * settings.k * settings.iterations * len(grid) if len(data) < _LARGE else 0
    if settings.update:  # a student's code need not be safe on threads
        work = 0
    data.split(settings.split)
    with one_blas_thread:
        return for_each(point_for, grid, work)
