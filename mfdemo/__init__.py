"""Matrix factorization that you can watch. See docs/api.md."""

from mfdemo import datasets
from mfdemo.api import Run, Sweep, load_run, steps, sweep, train, tune
from mfdemo.data.dataset import Data, DataError
from mfdemo.data.loading import load
from mfdemo.engine.training import Diverged

__all__ = [
    "Data",
    "DataError",
    "Diverged",
    "Run",
    "Sweep",
    "datasets",
    "load",
    "load_run",
    "steps",
    "sweep",
    "train",
    "tune",
]
