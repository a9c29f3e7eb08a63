"""Getting a server ready: the first screen's kernels first, and then the others.

Numba compiles one function at a time and holds the GIL. So on the very first start a second
process takes half of the first screen's kernels, and all of the rest.
"""

import gc
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event, Lock, Thread

from mfdemo.data import bundled
from mfdemo.engine.settings import DEFAULTS
from mfdemo.kernels.batches import solve_batches
from mfdemo.kernels.compiling import awaits_compiling
from mfdemo.kernels.cores import one_blas_thread
from mfdemo.lessons.presets import preset
from mfdemo.ui import rehearsals

first_screen, finished = Event(), Event()
_started = Lock()


def start() -> None:
    """Only the first call does anything."""
    if _started.acquire(blocking=False):
        Thread(target=_warm_up, name="warm-up", daemon=True).start()


def _warm_up() -> None:
    try:
        one_blas_thread.__enter__()  # never left, so it holds for the whole server
        helper = _start_helper()
        with _rare_collections():
            rehearsals.rehearse_solver(precise=False)
            rehearsals.rehearse(DEFAULTS)
            data = bundled.shared()
            if helper and helper.stdout:
                helper.stdout.readline()
            preset("Just right", data, DEFAULTS)  # where the page opens
            gc.freeze()  # later collections skip everything that start-up made
        first_screen.set()
        if helper:
            helper.wait()
        rehearsals.rehearse_all()
    finally:
        # After a failure too, so that the page meets the same error and shows it.
        first_screen.set()
        finished.set()


def _start_helper() -> subprocess.Popen[bytes] | None:
    """Whatever it fails to compile, this process compiles when it gets there."""
    if awaits_compiling(solve_batches):
        with suppress(OSError):
            return subprocess.Popen(
                [sys.executable, "-m", rehearsals.__name__],
                cwd=Path(__file__).parents[2],  # the folder that holds this package
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,  # or Ctrl-C would print its traceback
            )
    return None


@contextmanager
def _rare_collections() -> Iterator[None]:
    """Importing and compiling make millions of objects, and most of them stay."""
    usual = gc.get_threshold()
    gc.set_threshold(50_000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
