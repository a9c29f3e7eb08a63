"""Tiny runs, whose only use is that Numba compiles their kernels, or loads them from disk.

As a program, this fills the disk for a server's first start, and leaves the server's GIL alone.
"""

import gc
import os
import sys
from functools import cache
from itertools import product
from threading import Thread

import numpy as np
import pandas as pd
import psutil

from mfdemo.data.dataset import About, Data, from_ids
from mfdemo.data.loading import load
from mfdemo.engine.model import Factors, Side
from mfdemo.engine.settings import DEFAULTS, Settings, defaults_for
from mfdemo.kernels.lanes import in_lanes
from mfdemo.kernels.ridge import solve_rows
from mfdemo.kernels.rows import Rows
from mfdemo.kernels.scoring import sum_of_squared_errors
from mfdemo.kernels.vectors import USUAL_WIDTHS
from mfdemo.runs import train_to_end

_FIRST, _ONE = np.zeros(1, np.int32), np.ones((1, 1), np.float32)


@cache
def _tiny() -> Data:
    listeners, items = np.indices((4, 4)).reshape(2, -1).astype(str)
    return from_ids(listeners, items, np.arange(16), "plays", About())


def rehearse(settings: Settings) -> None:
    run = train_to_end(_tiny(), settings.but(iterations=1, **DEFAULTS.split._asdict()))
    run.model.predict(_FIRST, _FIRST)


def rehearse_all() -> None:
    """Reading a table, every algorithm, and every row width that the sliders reach."""
    load(pd.DataFrame({"listener": [1, 1, 2, 2], "item": [1, 1, 1, 2], "plays": [1, 2, 3, 4]}))
    for algorithm, lam in (("als", 1), ("als", 1e-6), ("bpmf", 1), ("implicit", 1)):
        rehearse(defaults_for(algorithm).but(k=2, lam=lam, biases=True))
    for k, biases in product(USUAL_WIDTHS, (False, True)):
        rehearse(DEFAULTS.but(algorithm="sgd", k=k, biases=biases))


def rehearse_solver(precise: bool) -> None:
    """One of the two slowest things to compile. A tiny penalty makes the solver use float64."""
    row = Rows(np.arange(2), _FIRST, _ONE[0])
    solve_rows(row, row.values, in_lanes(_ONE), 1, np.full(1, 1e-9 if precise else 1.0))


def _end_with_the_server() -> None:
    """The server holds the other end of this pipe, so it closes however the server ends."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def main() -> None:
    Thread(target=_end_with_the_server, daemon=True).start()
    gc.disable()  # collecting would take an eighth of this short life
    # The server takes the float32 solver and the small kernels, which is about as much work.
    factors = Factors(Side.of(_ONE), Side.of(_ONE), 1)
    sum_of_squared_errors(factors.arrays, _FIRST, _FIRST, _ONE[0])
    rehearse_solver(precise=True)
    rehearse(DEFAULTS.but(algorithm="sgd"))
    print("The first screen's kernels are on disk.", flush=True)
    psutil.Process().nice(getattr(psutil, "IDLE_PRIORITY_CLASS", 10))  # the name is Windows's
    rehearse_all()


if __name__ == "__main__":
    main()
