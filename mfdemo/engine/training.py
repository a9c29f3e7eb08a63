"""Training as a stream of scored, immutable steps."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, fields
from time import perf_counter

from mfdemo.engine.model import Model
from mfdemo.engine.record import Diverged as Diverged
from mfdemo.engine.record import Models
from mfdemo.engine.settings import Settings
from mfdemo.engine.split import Split
from mfdemo.kernels.cores import alongside
from mfdemo.pausing import checkpoint

_BLOW_UP = 10  # training error this many times the values' own size has diverged
_MARKING_EFFORT = 80  # for each pair, as `cores` counts work


@dataclass(frozen=True)
class Measures:
    """A step's numbers, which are cheap to keep."""

    iteration: float  # a whole number, except after half an ALS sweep
    train: float  # these two are in the method's metric
    holdout: float
    fit: float
    penalty: float
    seconds: float  # spent training and scoring so far
    best: int  # the position of the best step so far, on the holdout

    @property
    def objective(self) -> float:
        return self.fit + self.penalty


@dataclass(frozen=True)
class Step(Measures):
    model: Model
    metric: str

    @property
    def measures(self) -> Measures:
        return Measures(*(getattr(self, field.name) for field in fields(Measures)))

    def __getattr__(self, name: str) -> float:
        """train_rmse and holdout_rmse, or train_ndcg and holdout_ndcg."""
        part, _, metric = name.partition("_")
        if part in ("train", "holdout") and metric == self.metric:
            return vars(self)[part]
        raise AttributeError(f"This step has no {name}.")


def steps(split: Split, settings: Settings, every: int = 1) -> Iterator[Step]:
    """Step 0, then a step per iteration, until the last one, an early stop or `Diverged`.

    A caller that needs only the end can save time by scoring only `every` few iterations.
    """
    clock, seconds, method = perf_counter(), 0.0, settings.method
    size = max(float(split.train.values.max()), -float(split.train.values.min()), 1.0)
    best, best_loss, best_iteration = 0, math.inf, 0.0
    mark = method.marker(split, settings)
    wanted = _wanted(method.models(split, settings), settings, every)
    work = _MARKING_EFFORT * len(split.train) if method.one_core else 0
    marked = alongside(lambda step: mark(step[1]), wanted, work)
    for position, ((iteration, model), marks) in enumerate(marked):
        if marks.train >= _BLOW_UP * size or not math.isfinite(marks.fit + marks.penalty):
            raise Diverged(iteration, *method.divergence(settings))
        loss = method.metric.sign * marks.holdout
        if loss < best_loss or math.isnan(loss):  # with nothing held out, the latest is best
            best, best_loss, best_iteration = position, loss, iteration
        seconds += perf_counter() - clock
        yield Step(iteration, *marks, seconds, best, model, method.metric.name)
        checkpoint()
        clock = perf_counter()
        if settings.patience and iteration - best_iteration >= settings.patience:
            return


def _wanted(models: Models, settings: Settings, every: int) -> Models:
    """The models to score, up to the last iteration."""
    for iteration, model in models:
        last = iteration >= settings.iterations
        if last or every == 1 or settings.patience or iteration % every == 0:
            yield iteration, model
        if last:
            return


def last_step(split: Split, settings: Settings) -> Step:
    """For a split that was made by hand. It may raise `Diverged`."""
    return deque(steps(split, settings, every=max(settings.iterations, 1)), maxlen=1)[0]
