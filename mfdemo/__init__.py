"""Matrix factorization that you can watch. See docs/api.md."""

from mfdemo.api import Run, steps, sweep, train, tune
from mfdemo.data.dataset import Data, DataError
from mfdemo.data.loading import load
from mfdemo.engine.training import Diverged

__all__ = ["Data", "DataError", "Diverged", "Run", "load", "steps", "sweep", "train", "tune"]
