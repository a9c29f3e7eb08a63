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
import psutil

from mfdemo.data.dataset import About, Data, from_ids
from mfdemo.engine.settings import DEFAULTS, Settings, defaults_for
from mfdemo.kernels.lanes import in_lanes
from mfdemo.kernels.ridge import solve_rows
from mfdemo.kernels.rows import Rows
from mfdemo.kernels.vectors import USUAL_WIDTHS
from mfdemo.runs import train_to_end


@cache
def _tiny() -> Data:
    listeners, items = np.indices((4, 4)).reshape(2, -1).astype(str)
    return from_ids(listeners, items, np.arange(16), "plays", About())


def rehearse(settings: Settings) -> None:
    run = train_to_end(_tiny(), settings.but(iterations=1, **DEFAULTS.split._asdict()))
    first = np.zeros(1, np.int32)
    run.model.predict(first, first)


def rehearse_all() -> None:
    """Every algorithm, and every row width that the sliders reach."""
    for algorithm, lam in (("als", 1), ("als", 1e-6), ("bpmf", 1), ("implicit", 1)):
        rehearse(defaults_for(algorithm).but(k=2, lam=lam, biases=True))
    for k, biases in product(USUAL_WIDTHS, (False, True)):
        rehearse(DEFAULTS.but(algorithm="sgd", k=k, biases=biases))


def _rehearse_float64_solver() -> None:
    """With so small a penalty the solver skips float32, which the server is compiling."""
    one = np.ones(1, np.float32)
    row = Rows(np.arange(2), np.zeros(1, np.int32), one)
    solve_rows(row, one, in_lanes(one[:, None]), 1, np.full(1, 1e-9))


def _end_with_the_server() -> None:
    """The server holds the other end of this pipe, so it closes however the server ends."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def main() -> None:
    Thread(target=_end_with_the_server, daemon=True).start()
    gc.disable()  # collecting would take an eighth of this short life
    _rehearse_float64_solver()
    rehearse(DEFAULTS.but(algorithm="sgd"))
    print("The first screen's kernels are on disk.", flush=True)
    psutil.Process().nice(getattr(psutil, "IDLE_PRIORITY_CLASS", 10))  # the name is Windows's
    rehearse_all()


if __name__ == "__main__":
    main()
