"""Matrix factorization that you can watch. See docs/api.md."""

from mfdemo.analysis.run import Run, steps, train
from mfdemo.analysis.sweeps import sweep
from mfdemo.data.dataset import Data, DataError
from mfdemo.data.loading import load
from mfdemo.engine.training import Diverged

__all__ = ["Data", "DataError", "Diverged", "Run", "load", "steps", "sweep", "train"]
