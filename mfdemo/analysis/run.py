"""A training run: `mfdemo.train` and `mfdemo.steps`."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from mfdemo.analysis.ranking import Audience, default_order
from mfdemo.data.dataset import Data, numbers_of
from mfdemo.engine import training
from mfdemo.engine.arrays import Floats
from mfdemo.engine.model import Model
from mfdemo.engine.objective import rmse
from mfdemo.engine.settings import DEFAULTS, Settings
from mfdemo.engine.split import Split
from mfdemo.engine.training import Diverged, Score, Step


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    data: Data
    settings: Settings
    split: Split
    scores: tuple[Score, ...]
    step: Step  # the last step or, with early stopping, the best
    diverged: str | None = None

    def __repr__(self) -> str:
        return (
            f"<Run: {self.settings.algorithm} at step {self.step.iteration:g}, train RMSE "
            f"{self.step.train_rmse:.3f}, holdout RMSE {self.step.holdout_rmse:.3f}>"
        )

    @property
    def model(self) -> Model:
        return self.step.model

    @property
    def position(self) -> int:
        """Where the run's own model is among its scores."""
        return next(
            n for n, score in enumerate(self.scores) if score.iteration == self.step.iteration
        )

    @property
    def audience(self) -> Audience:
        return Audience.of(self.data, self.split, self.model)

    @property
    def history(self) -> pd.DataFrame:
        columns = ("iteration", "train_rmse", "holdout_rmse", "objective")
        return pd.DataFrame({name: [getattr(s, name) for s in self.scores] for name in columns})

    def predict(self, listeners: Any, items: Any) -> Floats:
        """Predictions on the model's scale: log(1 + plays), or the rating.

        Where an id is unknown, the answer is the training mean plus the known side's bias.
        """
        rows, columns = self._numbers(listeners, items)
        known = (rows >= 0) & (columns >= 0)
        predictions = np.empty(len(rows))
        predictions[known] = self.model.predict(rows[known], columns[known])
        if not known.all():
            predictions[~known] = self.split.baselines.predict(rows[~known], columns[~known])
        return predictions

    def interval(self, listeners: Any, items: Any, level: float = 0.9) -> tuple[Floats, Floats]:
        """Bayesian PMF's (low, high) on the model's scale. NaN where an id is unknown."""
        if not 0 < level < 1:
            raise ValueError(f"level must be between 0 and 1, not {level!r}.")
        rows, columns = self._numbers(listeners, items)
        known = (rows >= 0) & (columns >= 0)
        ends = np.full((2, len(rows)), np.nan)
        ends[:, known] = self.model.interval(rows[known], columns[known], level)
        return ends[0], ends[1]

    def recommend(self, listener: Any, n: int = 10, order: str | None = None) -> pd.DataFrame:
        """The n best items outside the listener's training plays: item, name and score."""
        if not isinstance(n, Integral) or n < 0:
            raise ValueError(f"n must be a whole number, 0 or more, not {n!r}.")
        data = self.data
        top = self.audience.top(
            data.listener_number(listener), order or default_order(data), int(n)
        )
        table = pd.DataFrame(
            {
                "item": data.items.take(top.items),
                "name": data.names.take(top.items),
                "score": top.scores.astype(float),
            }
        )
        if top.interval:
            table["low"], table["high"] = top.interval
        if n and table.empty:
            table.attrs["reason"] = nothing_left(self.data)
        return table

    def test_rmse(self) -> float:
        """The score on the sealed test pairs. Look once, after all tuning is done."""
        test = self.split.test
        return rmse(test.values, self.model.predict(test.listeners, test.items))

    def _numbers(self, listeners: Any, items: Any) -> list[Any]:
        rows, columns = (
            numbers_of(listeners, self.data.listeners),
            numbers_of(items, self.data.items),
        )
        if len(rows) != len(columns) and 1 not in (len(rows), len(columns)):
            raise ValueError(f"There are {len(rows)} listeners but {len(columns)} items.")
        return list(np.broadcast_arrays(rows, columns))


def nothing_left(data: Data) -> str:
    words = data.words
    return f"This listener has {words.verb} every {words.item}, so there is nothing new to suggest."


def growing(data: Data, settings: Settings, every: int = 1) -> Iterator[tuple[Step, Run]]:
    """Each step, with the run up to it. A run that diverges comes once more, marked as such."""
    split = data.split(settings.split)
    scores: tuple[Score, ...] = ()
    chosen = None
    try:
        for step in training.steps(split, settings, every):
            scores += (step.score,)
            if chosen is None or not (
                settings.patience and step.holdout_rmse >= chosen.holdout_rmse
            ):
                chosen = step
            yield step, Run(data, settings, split, scores, chosen)
    except Diverged as error:
        assert chosen is not None
        yield step, Run(data, settings, split, scores, chosen, str(error))


def finish(data: Data, settings: Settings) -> Run:
    """The whole run, diverged or not."""
    return deque(growing(data, settings), maxlen=1)[0][1]


def checked(data: Any, settings: dict[str, Any]) -> Settings:
    if not isinstance(data, Data):
        raise ValueError(f"data must come from mfdemo.load(), not be a {type(data).__name__}.")
    return DEFAULTS.but(**settings)


def train(data: Data, algorithm: str = "als", **settings: Any) -> Run:
    """Train to the end. docs/api.md lists the settings: k, lam, eta, iterations and more."""
    run = finish(data, checked(data, {"algorithm": algorithm, **settings}))
    if run.diverged:
        error = Diverged(run.diverged)
        error.run, error.history = run, run.history
        raise error
    return run


def steps(data: Data, algorithm: str = "als", **settings: Any) -> Iterator[Step]:
    """The same run as `train`, one step at a time."""
    chosen = checked(data, {"algorithm": algorithm, **settings})
    return training.steps(data.split(chosen.split), chosen)
