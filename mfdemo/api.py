"""The public calls, which docs/api.md describes."""

from collections.abc import Iterable, Iterator
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from mfdemo.data.dataset import Data
from mfdemo.data.ids import numbers_of
from mfdemo.engine import training
from mfdemo.engine.algorithms import implicit
from mfdemo.engine.metrics import NDCG, RMSE
from mfdemo.engine.model import Posterior
from mfdemo.engine.settings import DEFAULTS, SPECS, Settings, defaults_for
from mfdemo.engine.split import SplitSettings
from mfdemo.engine.training import Diverged, Step
from mfdemo.kernels.arrays import Floats
from mfdemo.kernels.cores import one_blas_thread
from mfdemo.lessons import sweeps
from mfdemo.lessons.advice import changes
from mfdemo.lessons.trials import finished
from mfdemo.lessons.tuning import never_worse_than_biases, search
from mfdemo.lessons.verdict import Verdict, judge
from mfdemo.recommend.lists import OWN, Audience, nothing_left
from mfdemo.render import tables
from mfdemo.runs import Trained, train_to_end


class Run(Trained):
    """What `train` returns."""

    def __repr__(self) -> str:
        step, label = self.step, self.metric.label
        return (
            f"<Run: {self.settings.algorithm} at step {step.iteration:g}, train {label} "
            f"{step.train:.3f}, holdout {label} {step.holdout:.3f}>"
        )

    @property
    def verdict(self) -> Verdict:
        """What the run shows, with advice that a trial has confirmed. It tunes to find out."""
        return finished(judge(self))

    def predict(self, listeners: Any, items: Any) -> Floats:
        """Predictions on the model's scale: log(1 + plays), or the rating.

        Where an id is unknown, the answer is the training mean plus the known side's bias.
        Implicit ALS gives its score instead, and 0 for an unknown id.
        """
        rows, columns = self._numbers(listeners, items)
        known = (rows >= 0) & (columns >= 0)
        predictions = np.zeros(len(rows))
        predictions[known] = self.model.predict(rows[known], columns[known])
        if not known.all() and self.settings.method.predicts_amounts:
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

    def recommend(
        self, listener: Any, n: int = 10, order: str | None = None, held_out: bool = False
    ) -> pd.DataFrame:
        """The n best items that the listener has not played or rated.

        With `held_out`, it is the Train page's exam: their held-out items compete too.
        """
        if not isinstance(n, Integral) or n < 0:
            raise ValueError(f"n must be a whole number, 0 or more, not {n!r}.")
        data, audience = self.data, Audience.examined(self) if held_out else Audience.of(self)
        top = audience.top(data.listener_number(listener), order or OWN, int(n))
        table = tables.listed(data, top.items, top.scores, top.amounts)
        if top.interval:
            table["low"], table["high"] = top.interval
        if held_out:
            table["held_out"], table["hit"] = ~np.isnan(top.hidden), top.hits
        if n and table.empty:
            table.attrs["reason"] = nothing_left(data)
        return table

    def test_rmse(self) -> float:
        """The error on the sealed test pairs. Look once, after all tuning is done."""
        if not self.settings.method.predicts_amounts:
            raise ValueError("This model predicts no amounts, so it has no RMSE. Use test_ndcg().")
        return self.on_test(RMSE)

    def test_ndcg(self) -> float:
        """The quality of the lists at finding the sealed test pairs."""
        return self.on_test(NDCG)

    def _numbers(self, listeners: Any, items: Any) -> list[Any]:
        rows = numbers_of(listeners, self.data.listeners)
        columns = numbers_of(items, self.data.items)
        if len(rows) != len(columns) and 1 not in (len(rows), len(columns)):
            raise ValueError(f"There are {len(rows)} listeners but {len(columns)} items.")
        return list(np.broadcast_arrays(rows, columns))


def _checked(data: Any, given: dict[str, Any]) -> Settings:
    if not isinstance(data, Data):
        raise ValueError(f"data must come from mfdemo.load(), not be a {type(data).__name__}.")
    settings = defaults_for(given.get("algorithm", DEFAULTS.algorithm)).but(**given)
    if "lam" not in given or settings.uses("lam") or not settings.method.has_lambda:
        return settings
    derived = settings.with_lambda(settings.lam)
    if clashes := sorted(changes(settings, derived).keys() & given.keys()):
        raise ValueError(
            f"Under {settings.record.label}, lam sets {clashes[0]}. Give only one of them."
        )
    return derived


def train(data: Data, algorithm: str = "als", **settings: Any) -> Run:
    """Train to the end. docs/api.md lists the settings: k, lam, eta, iterations and more."""
    return _run(data, _checked(data, {"algorithm": algorithm, **settings}))


def tune(data: Data, algorithm: str | None = None, **fixed: Any) -> Run:
    """The best run that a search finds on the holdout. Settings given here stay as they are."""
    if algorithm is None:  # where every value is the same, only "whether" can be learned
        algorithm = (
            implicit.RECORD.name if getattr(data, "all_equal", False) else DEFAULTS.algorithm
        )
    start = _checked(data, {"algorithm": algorithm, **fixed})
    if not len(data.split(start.split).holdout):
        raise ValueError("tune needs a holdout to judge by, and no pair could be held out.")
    held = set(fixed) | ({"lam"} if fixed.keys() & {"sigma_u", "sigma_v", "lam_v"} else set())
    with one_blas_thread:
        best = finished(search(data, start, held))
        if held <= set(SplitSettings._fields):
            best = finished(never_worse_than_biases(data, best))
    return _run(data, best.settings)


def _run(data: Data, settings: Settings) -> Run:
    run = Run(**vars(train_to_end(data, settings)))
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
    if any(sweeps.varied(chosen, point).method.metric != chosen.method.metric for point in grid):
        raise ValueError(
            "One sweep can't hold both errors and list quality. Sweep implicit ALS apart."
        )
    found, metric = sweeps.swept(data, chosen, grid, cv), chosen.method.metric.name
    columns = {name: name, "train": f"train_{metric}", "holdout": f"holdout_{metric}"}
    if cv:
        columns |= {"train_sd": f"train_{metric}_sd", "holdout_sd": f"holdout_{metric}_sd"}
    return pd.DataFrame(found, columns=list(columns)).rename(columns=columns)
