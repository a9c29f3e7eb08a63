"""What `sweep` returns: a DataFrame whose `plot()` is the page's chart."""

from typing import Any, ClassVar

import pandas as pd
from pandas.plotting import PlotAccessor

from mfdemo.data.dataset import Data
from mfdemo.engine.settings import Settings
from mfdemo.lessons.sweeps import Point


class Sweep(pd.DataFrame):
    """A row for each value. Tables that are made from it are plain DataFrames."""

    _metadata: ClassVar[list[str]] = ["_swept"]  # what pandas keeps in a pickle
    _swept: tuple[str, list[Point], Data, Settings]

    @classmethod
    def of(
        cls, name: str, points: list[Point], data: Data, settings: Settings, cv: bool
    ) -> "Sweep":
        metric = settings.method.metric.name
        columns = {name: name, "train": f"train_{metric}", "holdout": f"holdout_{metric}"}
        if cv:
            columns |= {"train_sd": f"train_{metric}_sd", "holdout_sd": f"holdout_{metric}_sd"}
        table = cls(pd.DataFrame(points, columns=list(columns)).rename(columns=columns))
        table._swept = name, points, data, settings
        return table

    @property
    def plot(self) -> "_Plot":
        """`plot()` is a Plotly figure. With any argument, it is pandas' own `plot`."""
        return _Plot(self)


class _Plot(PlotAccessor):
    def __call__(self, *arguments: Any, **options: Any) -> Any:
        if arguments or options:
            return super().__call__(*arguments, **options)
        from mfdemo.render.charts.sweeps import any_curve
        from mfdemo.render.notebook import as_plotly

        return as_plotly(any_curve(*self._parent._swept))
