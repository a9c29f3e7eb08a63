from unittest.mock import patch

import numpy as np
from hypothesis import given
from hypothesis import strategies as some

from mfdemo.kernels import cores
from mfdemo.kernels.rows import Rows, group


@given(keys=some.lists(some.integers(0, 9)), threads=some.integers(1, 5))
def test_grouping_is_a_stable_sort_on_any_number_of_threads(keys, threads):
    keys = np.array(keys, np.int32)
    positions = np.arange(len(keys), dtype=np.int32)
    with patch.multiple(cores, THREADS=threads, _WORTH_A_THREAD=1):
        starts, order, halves = group(keys, 12, positions, (positions / 2).astype("f4"))
    counts = np.bincount(keys, minlength=12)
    assert np.array_equal(starts, np.r_[0, counts.cumsum()])
    assert np.array_equal(order, np.argsort(keys, kind="stable"))
    assert np.array_equal(halves, order / 2)
    rows = np.array([7, 2, 11, 7])
    owned = [at for row in rows for at in range(starts[row], starts[row + 1])]
    assert Rows(starts, order, halves).positions(rows).tolist() == owned
