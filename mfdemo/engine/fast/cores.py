"""Compiling kernels, and sharing their work between cores."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from typing import Any, TypeVar, cast

import numba
from threadpoolctl import ThreadpoolController

Function = TypeVar("Function", bound=Callable[..., Any])

THREADS: int = min(numba.config.NUMBA_NUM_THREADS, 8)
# Waking a thread takes about as long as this many multiplications.
_WORTH_A_THREAD = 1_500_000
_PARTS_PER_THREAD = 4

# One pool for the process: Numba's own `parallel=True` can abort when two visitors enter it.
_pool = ThreadPoolExecutor(max(THREADS - 1, 1), thread_name_prefix="mfdemo")


def kernel(function: Function) -> Function:
    """Compile a loop over arrays. It may not allocate, which spares it all reference counting."""
    compiler = numba.njit(nogil=True, cache=True, error_model="numpy", _nrt=False)
    return cast(Function, compiler(function))


def inlined(function: Function) -> Function:
    """Compile a helper into each kernel that calls it."""
    compiler = numba.njit(
        error_model="numpy",
        _nrt=False,
        forceinline=True,
        no_cpython_wrapper=True,
        no_cfunc_wrapper=True,
    )
    return cast(Function, compiler(function))


def share_out(task: Callable[[int, int], object], work: float) -> None:
    """Call `task(part, parts)` for every part of a job of about `work` multiplications.

    The caller works too, and never waits for a thread that is busy with another visitor.
    """
    threads = min(THREADS, int(work / _WORTH_A_THREAD))
    if threads < 2:
        task(0, 1)
        return
    parts = threads * (_PARTS_PER_THREAD if work > 100 * _WORTH_A_THREAD else 1)
    waiting = iter(range(parts))

    def take_parts() -> None:
        for part in waiting:
            task(part, parts)

    helpers = [_pool.submit(take_parts) for _ in range(threads - 1)]
    take_parts()
    for helper in helpers:
        if not helper.cancel():
            helper.result()


_libraries = cache(ThreadpoolController)


def one_blas_thread() -> AbstractContextManager[Any]:
    """Keep NumPy's own threads from competing with the pool, and from reordering sums."""
    return cast(AbstractContextManager[Any], _libraries().limit(limits=1, user_api="blas"))
