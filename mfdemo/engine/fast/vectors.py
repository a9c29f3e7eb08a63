"""Arithmetic on rows of factor matrices that are stored in lanes."""

import numpy as np

from mfdemo.engine.arrays import Floats
from mfdemo.engine.fast.cores import inlined
from mfdemo.engine.fast.lanes import LANES, load, multiply_add, spread, store, total


@inlined
def dot(U: Floats, u: int, V: Floats, i: int) -> np.float32:
    """U[u] · V[i]"""
    sums = load(U, u, 0) * load(V, i, 0)
    for j in range(LANES, U.shape[1], LANES):
        sums = multiply_add(load(U, u, j), load(V, i, j), sums)
    return total(sums)


@inlined
def blend(
    U: Floats, u: int, keep_u: float, V: Floats, i: int, keep_v: float, pull: np.float32
) -> None:
    """U[u], V[i] = keep_u·U[u] + pull·V[i], keep_v·V[i] + pull·U[u]"""
    for j in range(0, U.shape[1], LANES):
        old_u, old_v = load(U, u, j), load(V, i, j)
        store(U, u, j, multiply_add(spread(pull), old_v, spread(keep_u) * old_u))
        store(V, i, j, multiply_add(spread(pull), old_u, spread(keep_v) * old_v))
