"""Training as a stream of scored, immutable steps."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from time import perf_counter
from typing import Any

import numpy as np

from mfdemo.engine import als, bpmf, sgd
from mfdemo.engine.fast.cores import alongside
from mfdemo.engine.model import Factors, Model, start
from mfdemo.engine.objective import (
    Penalty,
    item_penalty,
    listener_penalty,
    root_mean,
    squared_distance,
    squared_error,
)
from mfdemo.engine.pairs import Pairs
from mfdemo.engine.settings import Settings
from mfdemo.engine.split import Split, Stream

_BLOW_UP = 10  # training error this many times the values' own size has diverged
_SCORING_EFFORT = 80  # for each pair, as `cores` counts work


class Diverged(ArithmeticError):
    """Training blew up. When `train` raises this, `run` and `history` hold the steps before."""

    run: Any = None
    history: Any = None


@dataclass(frozen=True)
class Score:
    iteration: float  # a whole number, except after half an ALS sweep
    train_rmse: float
    holdout_rmse: float
    fit: float
    penalty: float
    seconds: float  # spent training and scoring so far

    @property
    def objective(self) -> float:
        return self.fit + self.penalty


@dataclass(frozen=True)
class Step(Score):
    model: Model

    @property
    def score(self) -> Score:
        """The numbers alone, which are cheap to keep."""
        return Score(
            self.iteration, self.train_rmse, self.holdout_rmse, self.fit, self.penalty, self.seconds
        )


def steps(split: Split, settings: Settings, every: int = 1) -> Iterator[Step]:
    """Step 0, then a step per iteration, until the last one, an early stop or `Diverged`.

    A caller that needs only the end can save time by scoring only `every` few iterations.
    """
    clock, seconds = perf_counter(), 0.0
    train, holdout = split.train, split.holdout
    penalties = penalties_of(train, settings)
    sampled = settings.method == "bpmf"
    # SGD's own copy of the pairs is in an order that suits the cache.
    train_error = _scorer(split.tiles.pairs if settings.method == "sgd" else train, sampled)
    holdout_error = _scorer(holdout, sampled)
    size = max(float(train.values.max()), -float(train.values.min()), 1.0)
    best_error, best_iteration = math.inf, 0.0

    def measure(step: tuple[float, Model]) -> tuple[float, float, float]:
        _, model = step
        factors, penalty = model.factors, 0.0
        if not sampled:
            penalty = penalties[0].of(factors.listeners) + penalties[1].of(factors.items)
        return train_error(model), penalty, holdout_error(model)

    wanted = _wanted(_models(split, settings, *penalties), settings, every)
    # SGD leaves a core free to score one model while it makes the next.
    work = _SCORING_EFFORT * len(train) if settings.method == "sgd" else 0
    for (iteration, model), (fit, penalty, misses) in alongside(measure, wanted, work):
        train_rmse = root_mean(fit, len(train))
        if not (train_rmse < _BLOW_UP * size and math.isfinite(penalty)):
            raise Diverged(_advice(iteration, settings))
        holdout_rmse = root_mean(misses, len(holdout))
        seconds += perf_counter() - clock
        yield Step(iteration, train_rmse, holdout_rmse, fit, penalty, seconds, model)
        clock = perf_counter()

        if holdout_rmse < best_error:
            best_error, best_iteration = holdout_rmse, iteration
        waited = iteration - best_iteration if len(holdout) else 0
        if waited >= (settings.patience or math.inf):
            return


def first_factors(train: Pairs, settings: Settings) -> Factors:
    biased = settings.biases and settings.uses("biases")
    return start(train, settings.k, biased, Stream.START.rng(settings.seed))


def penalties_of(train: Pairs, settings: Settings) -> tuple[Penalty, Penalty]:
    return (
        listener_penalty(settings, train.listener_counts),
        item_penalty(settings, train.item_counts),
    )


def _models(
    split: Split, settings: Settings, for_listeners: Penalty, for_items: Penalty
) -> Iterator[tuple[float, Model]]:
    factors = first_factors(split.train, settings)
    rng = Stream.SOLVER.rng(settings.seed)
    if settings.method == "als":
        halves = als.half_sweeps(split.train, factors, for_listeners, for_items)
        return (
            (half / 2 if half % 2 else half // 2, model)
            for half, model in enumerate(chain([Model((factors,))], halves))
            if settings.half_sweeps or half % 2 == 0
        )
    if settings.method == "sgd":
        records = sgd.records_for(split.train, for_listeners, for_items, settings.eta)
        later = sgd.epochs(split.tiles, factors, records, settings.eta, rng)
        return enumerate(chain([Model((factors,))], later))
    first = Model((factors,), noise=bpmf.spread_of(split.train))
    return enumerate(chain([first], bpmf.draws(split.train, factors, rng)))


def _wanted(
    models: Iterator[tuple[float, Model]], settings: Settings, every: int
) -> Iterator[tuple[float, Model]]:
    """The models to score, up to the last iteration."""
    for iteration, model in models:
        last = iteration >= settings.iterations
        if last or every == 1 or settings.patience or iteration % every == 0:
            yield iteration, model
        if last:
            return


def _scorer(pairs: Pairs, sampled: bool) -> Callable[[Model], float]:
    """A function from a model to its squared error on `pairs`."""
    if not sampled:
        return lambda model: squared_error(model.factors, pairs)
    sums = np.zeros(len(pairs))
    counted: tuple[Factors, ...] = ()

    def error_of_average(model: Model) -> float:
        # Only a draw or two changes per step, so keep the sum and correct it.
        nonlocal sums, counted
        for draw in counted:
            if draw not in model.draws:
                sums -= draw.predict(pairs.listeners, pairs.items)
        for draw in model.draws:
            if draw not in counted:
                sums += draw.predict(pairs.listeners, pairs.items)
        counted = model.draws
        return squared_distance(pairs.values, (sums / len(counted)).astype(np.float32))

    return error_of_average


def _advice(iteration: float, settings: Settings) -> str:
    cause = f"Training diverged at step {iteration:g}"
    if settings.method == "sgd":
        return (
            f"{cause}: steps of η = {settings.eta:g} overshoot, and the error grows without limit."
            f" Lower η, for example to {min(settings.eta / 5, 0.02):g}."
        )
    return f"{cause}: the factors grew without limit. Raise λ or lower k."
