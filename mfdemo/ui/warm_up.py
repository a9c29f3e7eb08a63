"""Getting a server ready, so that no visitor's slider waits for the compiler."""

import gc
from itertools import product
from threading import Event, Lock

import numpy as np

from mfdemo.api import train
from mfdemo.data import bundled
from mfdemo.data.dataset import About, from_ids
from mfdemo.engine.settings import DEFAULTS
from mfdemo.kernels.cores import one_blas_thread
from mfdemo.kernels.vectors import USUAL_WIDTHS
from mfdemo.lessons.presets import preset

ready = Event()
_lock = Lock()


def warm_up() -> None:
    """Run every kernel once. Numba compiles them the first time, and later loads its cache."""
    with _lock:
        if ready.is_set():
            return
        one_blas_thread.__enter__()  # never left, so it holds for the whole server
        listeners, items = np.indices((4, 4)).reshape(2, -1).astype(str)
        data = from_ids(listeners, items, np.arange(16), "plays", About())
        for algorithm, lam in (("als", 1), ("als", 1e-6), ("bpmf", 1), ("implicit", 1)):
            train(data, algorithm, k=2, lam=lam, biases=True, iterations=1).recommend("0")
        for k, biases in product(USUAL_WIDTHS, (False, True)):
            train(data, "sgd", k=k, biases=biases, iterations=1).predict("0", "0")
        preset("Just right", bundled.shared(), DEFAULTS)  # where the page opens
        gc.freeze()  # later collections skip everything that start-up made
        ready.set()
