from threadpoolctl import threadpool_info, threadpool_limits

from mfdemo.engine.fast import cores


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
