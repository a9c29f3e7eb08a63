"""The public calls, which docs/api.md describes."""

from mfdemo.api.calls import load_run, steps, sweep, train, tune
from mfdemo.api.run import Run
from mfdemo.api.sweep_table import Sweep

__all__ = ["Run", "Sweep", "load_run", "steps", "sweep", "train", "tune"]
