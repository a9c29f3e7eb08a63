"""Arithmetic on rows of factor matrices that are stored in lanes."""

from typing import NamedTuple

import numpy as np

from mfdemo.kernels.arrays import Floats, Ints
from mfdemo.kernels.compiling import inlined, unsigned
from mfdemo.kernels.lanes import SINGLE_LANES, load, multiply_add, prefetch, spread, store, total

USUAL_WIDTHS = (16, 32, 48, 64)
_FAR_BYTES = 2_000_000  # factors this large don't stay in a core's own cache
_AHEAD = np.uint64(12)  # pairs


class Plan(NamedTuple):
    """What the compiler should know about the factors, told as the lengths of tuples.

    Numba compiles a kernel anew for each length, and a loop of known length becomes straight code.
    """

    lines: tuple[None, ...]  # in a row; empty for an unusual width
    far: tuple[None, ...]  # not empty where rows are worth fetching early


def plan_for(U: Floats, V: Floats) -> Plan:
    lines = U.shape[1] // SINGLE_LANES if U.shape[1] in USUAL_WIDTHS else 0
    return Plan((None,) * lines, (None,) * (lines > 0 and U.nbytes + V.nbytes > _FAR_BYTES))


@inlined
def _width(U: Floats, plan: Plan) -> int:
    return SINGLE_LANES * len(plan.lines) if len(plan.lines) else U.shape[1]


@inlined
def dot(U: Floats, u: int, V: Floats, i: int, plan: Plan) -> np.float32:
    """U[u] · V[i]"""
    width = _width(U, plan)
    sums = load(U, 0, u * width) * load(V, 0, i * width)
    for j in range(SINGLE_LANES, width, SINGLE_LANES):
        sums = multiply_add(load(U, 0, u * width + j), load(V, 0, i * width + j), sums)
    return total(sums)


@inlined
def descend(
    U: Floats, u: int, lam_u: float, V: Floats, i: int, lam_i: float,
    eta: np.float32, e: np.float32, plan: Plan,
) -> None:  # fmt: skip
    """U[u], V[i] = (1 − η·λ_u)·U[u] + η·e·V[i], (1 − η·λ_i)·V[i] + η·e·U[u]"""
    width, one, pull = _width(U, plan), spread(np.float32(1)), spread(eta * e)
    keep_u = multiply_add(spread(-eta), spread(lam_u), one)
    keep_v = multiply_add(spread(-eta), spread(lam_i), one)
    for j in range(0, width, SINGLE_LANES):
        old_u, old_v = load(U, 0, u * width + j), load(V, 0, i * width + j)
        store(U, 0, u * width + j, multiply_add(pull, old_v, keep_u * old_u))
        store(V, 0, i * width + j, multiply_add(pull, old_u, keep_v * old_v))


@inlined
def fetch_ahead(U: Floats, listeners: Ints, V: Floats, items: Ints, pair: int, plan: Plan) -> None:
    """Ask for the rows of a later pair, so that they are in the cache when it comes."""
    if len(plan.far):
        later, width = min(np.uint64(pair) + _AHEAD, np.uint64(len(items) - 1)), _width(U, plan)
        for j in range(0, width, SINGLE_LANES):
            prefetch(U, unsigned(listeners[later]) * width + j)
            prefetch(V, unsigned(items[later]) * width + j)
