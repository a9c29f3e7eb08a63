"""Arithmetic on rows of factor matrices that are stored in lanes.

The first 64 factors have a loop of fixed length, which the compiler turns into straight code.
"""

import numpy as np

from mfdemo.engine.arrays import Floats
from mfdemo.engine.fast.cores import inlined
from mfdemo.engine.fast.lanes import SINGLE_LANES, load, multiply_add, spread, store, total

_USUAL = 64


@inlined
def dot(U: Floats, u: int, V: Floats, i: int) -> np.float32:
    """U[u] · V[i]"""
    sums = load(U, u, 0) * load(V, i, 0)
    for j in range(SINGLE_LANES, _USUAL, SINGLE_LANES):
        if j >= U.shape[1]:
            return total(sums)
        sums = multiply_add(load(U, u, j), load(V, i, j), sums)
    for j in range(_USUAL, U.shape[1], SINGLE_LANES):
        sums = multiply_add(load(U, u, j), load(V, i, j), sums)
    return total(sums)


@inlined
def blend(
    U: Floats, u: int, keep_u: float, V: Floats, i: int, keep_v: float, pull: np.float32
) -> None:
    """U[u], V[i] = keep_u·U[u] + pull·V[i], keep_v·V[i] + pull·U[u]"""
    for j in range(0, _USUAL, SINGLE_LANES):
        _blend_line(U, u, keep_u, V, i, keep_v, pull, j)
        if j + SINGLE_LANES >= U.shape[1]:
            return
    for j in range(_USUAL, U.shape[1], SINGLE_LANES):
        _blend_line(U, u, keep_u, V, i, keep_v, pull, j)


@inlined
def _blend_line(
    U: Floats, u: int, keep_u: float, V: Floats, i: int, keep_v: float, pull: np.float32, j: int
) -> None:
    old_u, old_v = load(U, u, j), load(V, i, j)
    store(U, u, j, multiply_add(spread(pull), old_v, spread(keep_u) * old_u))
    store(V, i, j, multiply_add(spread(pull), old_u, spread(keep_v) * old_v))
