"""Trial runs, which tuning and advice are made of.

They are generators that pause every few iterations, so that a page can answer in between.
`yield from` gets one's result inside another, and `finished` gets it anywhere else.
"""

import math
from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import TypeVar

from mfdemo.data.dataset import Data
from mfdemo.engine.cache import notebook
from mfdemo.engine.settings import Settings
from mfdemo.engine.split import Split
from mfdemo.runs import Trained, train_stepwise

Result = TypeVar("Result")
Work = Generator[None, None, Result]

_PAIRS_BETWEEN_PAUSES = 1_000_000
_MOST_REMEMBERED = 5000


def finished(work: Work[Result], at_each_pause: Callable[[], object] = lambda: None) -> Result:
    while True:
        try:
            next(work)
        except StopIteration as end:
            return end.value
        at_each_pause()


@dataclass(frozen=True)
class Trial:
    """How a run ended. Both numbers are NaN if it diverged."""

    settings: Settings
    train: float
    holdout: float

    @classmethod
    def of(cls, run: Trained) -> "Trial":
        marks = (math.nan, math.nan) if run.diverged else (run.step.train, run.step.holdout)
        return cls(run.settings, *marks)

    @property
    def loss(self) -> float:
        """Lower is better, whatever the metric."""
        return (
            math.inf
            if math.isnan(self.holdout)
            else self.settings.method.metric.sign * self.holdout
        )

    def worse_than(self, holdout: float) -> float:
        """As a share. Negative if this run is the better one."""
        if math.isnan(self.holdout):
            return math.inf
        return self.settings.method.metric.worse_by(self.holdout, holdout)


def trained(data: Data, settings: Settings) -> Work[Trained]:
    """A run that is scored only now and then, so its curve has gaps."""
    every = max(_PAIRS_BETWEEN_PAUSES // len(data), 1)
    for _, run in train_stepwise(data, settings, every):  # noqa: B007
        yield
    return run


def trial(data: Data, settings: Settings) -> Work[Trial]:
    found = _tried(data.split(settings.split)).get(settings.identity)
    found = found or noted((yield from trained(data, settings)))
    return Trial(settings, found.train, found.holdout)


def noted(run: Trained) -> Trial:
    """Remember how a run ended, so that no trial has to repeat it."""
    tried = _tried(run.split)
    if len(tried) > _MOST_REMEMBERED:
        tried.clear()
    return tried.setdefault(run.settings.identity, Trial.of(run))


def _tried(split: Split) -> dict[object, Trial]:
    return notebook(split).setdefault("trials", {})
