"""A model trained on some data, with the curve that led to it."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from mfdemo.data.dataset import Data
from mfdemo.engine import training
from mfdemo.engine.metrics import Metric
from mfdemo.engine.model import Model
from mfdemo.engine.settings import Settings
from mfdemo.engine.split import Part, Split
from mfdemo.engine.training import Diverged, Measures, Step


@dataclass(frozen=True, eq=False, repr=False)
class Trained:
    data: Data
    settings: Settings
    split: Split
    curve: tuple[Measures, ...]
    step: Step  # the last step or, with early stopping, the best
    diverged: Diverged | None = None

    @property
    def model(self) -> Model:
        return self.step.model

    @property
    def position(self) -> int:
        """Where the run's own step is on its curve."""
        return self.curve[-1].best if self.settings.patience else len(self.curve) - 1

    @property
    def history(self) -> pd.DataFrame:
        metric = self.metric.name
        rows = [(step.iteration, step.train, step.holdout, step.objective) for step in self.curve]
        columns = ["iteration", f"train_{metric}", f"holdout_{metric}", "objective"]
        return pd.DataFrame(rows, columns=columns)

    @property
    def metric(self) -> Metric:
        return self.settings.method.metric

    def on_test(self, metric: Metric) -> float:
        return metric.of_model(self.model, self.split, Part.TEST)


def train_stepwise(
    data: Data, settings: Settings, every: int = 1
) -> Iterator[tuple[Step, Trained]]:
    """Each step, with the run up to it. A run that diverges comes once more, marked as such."""
    split = data.split(settings.split)
    curve: tuple[Measures, ...] = ()
    try:
        for step in training.steps(split, settings, every):
            if step.best == len(curve) or not settings.patience:
                kept = step
            curve += (step.measures,)
            yield step, Trained(data, settings, split, curve, kept)
    except Diverged as error:
        yield step, Trained(data, settings, split, curve, kept, error.with_traceback(None))


def train_to_end(data: Data, settings: Settings) -> Trained:
    """The whole run, diverged or not."""
    return deque(train_stepwise(data, settings), maxlen=1)[0][1]
