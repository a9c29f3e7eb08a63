import weakref
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import mfdemo
from mfdemo.engine.tiles import Tiles
from mfdemo.kernels import cores


def blas_threads():
    return {found["num_threads"] for found in threadpool_info() if found["user_api"] == "blas"}


def test_blas_stays_on_one_thread_until_the_last_caller_leaves():
    cores._libraries.cache_clear()
    guard = type(cores.one_blas_thread)()
    with threadpool_limits(2, "blas"):
        before = blas_threads()
        guard.__enter__()
        guard.__enter__()
        guard.__exit__()
        assert blas_threads() <= {1}
        guard.__exit__()
        assert blas_threads() == before


@pytest.mark.parametrize(("threads", "made_ahead"), [(1, 0), (2, 1)])
def test_alongside_keeps_the_order_and_runs_at_most_one_item_ahead(
    monkeypatch, threads, made_ahead
):
    monkeypatch.setattr(cores, "THREADS", threads)
    items = iter(range(10))
    squares = cores.alongside(lambda n: n * n, items, work=1e12)
    assert [next(squares) for _ in range(3)] == [(0, 0), (1, 1), (2, 4)]
    assert next(items) == 3 + made_ahead


def test_alongside_passes_on_the_error_of_its_task(monkeypatch):
    monkeypatch.setattr(cores, "THREADS", 2)
    with pytest.raises(ZeroDivisionError):
        list(cores.alongside(lambda n: 1 / n, iter([1, 0, 2]), work=1e12))


@pytest.mark.parametrize("options", [{"biases": True}, {"lam": 0, "patience": 2}])
def test_scoring_beside_the_next_epoch_changes_nothing(monkeypatch, bundled, options):
    runs = []
    for threads in (1, 2):
        monkeypatch.setattr(cores, "THREADS", threads)
        runs.append(mfdemo.train(bundled, "sgd", iterations=25, **options))
    assert runs[0].history.equals(runs[1].history)
    assert (runs[0].model.factors.U == runs[1].model.factors.U).all()


def test_no_epoch_is_run_past_the_last(monkeypatch, bundled):
    epochs, new_order = [], Tiles.new_order
    monkeypatch.setattr(cores, "THREADS", 2)
    monkeypatch.setattr(Tiles, "new_order", lambda *given: epochs.append(1) or new_order(*given))
    mfdemo.train(bundled, "sgd", iterations=3)
    assert len(epochs) == 3


def test_a_busy_pool_keeps_nothing_of_work_that_was_done_without_it(monkeypatch):
    monkeypatch.setattr(cores, "THREADS", 2)
    monkeypatch.setattr(cores, "_pool", ThreadPoolExecutor(1))
    free = Event()
    cores._pool.submit(free.wait)
    try:
        given = np.arange(2)
        results = cores.for_each(given.__add__, [given, given], work=1e12)
        references = [weakref.ref(array) for array in (given, *results)]
        del given, results
        assert [reference() for reference in references] == [None] * 3
    finally:
        free.set()
