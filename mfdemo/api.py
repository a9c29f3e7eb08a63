"""The public calls, which docs/api.md describes."""

from collections.abc import Iterable, Iterator
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from mfdemo.data.dataset import Data
from mfdemo.data.ids import numbers_of
from mfdemo.engine import training
from mfdemo.engine.model import Posterior
from mfdemo.engine.settings import DEFAULTS, SPECS, Settings
from mfdemo.engine.training import Diverged, Step
from mfdemo.kernels.arrays import Floats
from mfdemo.lessons import sweeps
from mfdemo.recommend.lists import Audience, default_order, nothing_left
from mfdemo.runs import Trained, train_to_end


class Run(Trained):
    """What `train` returns."""

    def __repr__(self) -> str:
        return (
            f"<Run: {self.settings.algorithm} at step {self.step.iteration:g}, train RMSE "
            f"{self.step.train_rmse:.3f}, holdout RMSE {self.step.holdout_rmse:.3f}>"
        )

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
        if not isinstance(self.model, Posterior):
            raise ValueError('Only algorithm="bpmf" gives intervals.')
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
        number = data.listener_number(listener)
        top = Audience.of(self).top(number, order or default_order(data), int(n))
        table = pd.DataFrame(
            {"item": data.items.take(top.items), "name": data.names.take(top.items)}
        )
        table["score"] = top.scores.astype(float)
        if top.interval:
            table["low"], table["high"] = top.interval
        if n and table.empty:
            table.attrs["reason"] = nothing_left(self.data)
        return table

    def _numbers(self, listeners: Any, items: Any) -> list[Any]:
        rows = numbers_of(listeners, self.data.listeners)
        columns = numbers_of(items, self.data.items)
        if len(rows) != len(columns) and 1 not in (len(rows), len(columns)):
            raise ValueError(f"There are {len(rows)} listeners but {len(columns)} items.")
        return list(np.broadcast_arrays(rows, columns))


def _checked(data: Any, settings: dict[str, Any]) -> Settings:
    if not isinstance(data, Data):
        raise ValueError(f"data must come from mfdemo.load(), not be a {type(data).__name__}.")
    return DEFAULTS.but(**settings)


def train(data: Data, algorithm: str = "als", **settings: Any) -> Run:
    """Train to the end. docs/api.md lists the settings: k, lam, eta, iterations and more."""
    run = Run(**vars(train_to_end(data, _checked(data, {"algorithm": algorithm, **settings}))))
    if run.diverged:
        error = Diverged(*run.diverged.args)
        error.run, error.history = run, run.history
        raise error
    return run


def steps(data: Data, algorithm: str = "als", **settings: Any) -> Iterator[Step]:
    """The same run as `train`, one step at a time."""
    chosen = _checked(data, {"algorithm": algorithm, **settings})
    return training.steps(data.split(chosen.split), chosen)


def sweep(
    data: Data, name: str, values: Iterable[Any], cv: bool = False, **settings: Any
) -> pd.DataFrame:
    """Train once for each value of one setting. A run that diverges gives NaN.

    With `cv=True` each row is the mean of 5 folds, with their standard deviations beside it.
    """
    chosen = _checked(data, settings)
    if name not in SPECS:
        raise ValueError(
            f"There is no setting {name!r} to sweep. The settings are {', '.join(SPECS)}."
        )
    if reason := sweeps.why_not(name, chosen):
        raise ValueError(reason)
    grid = [{name: SPECS[name].check(name, value)} for value in values]
    spreads = ["train_rmse_sd", "holdout_rmse_sd"] if cv else []
    columns = [name, "train_rmse", "holdout_rmse", *spreads]
    return pd.DataFrame(sweeps.swept(data, chosen, grid, cv), columns=columns)
