"""Dense linear algebra on many matrices at once, one in each lane.

A[i, j] is a line of numbers: entry (i, j) of every matrix. So these are the textbook loops, and
each operation in them serves 8 or 16 problems. Arrays need `SPARE` rows and columns to spare.
"""

from typing import Any

from mfdemo.engine.arrays import Floats
from mfdemo.engine.fast.cores import inlined
from mfdemo.engine.fast.lanes import load, multiply_add, smaller, spread, square_root, store

SPARE = 4
# A pivot this much smaller than its diagonal entry has lost too many digits to trust.
_PIVOT_TOLERANCE = 1e-10


@inlined
def constant(A: Floats, number: float) -> Any:
    """The number in every lane, at the precision of A."""
    return spread(A.dtype.type(number))


@inlined
def _products(M: Floats, i: int, j: int, depth: int) -> tuple[Any, ...]:
    """The dot products of rows i to i + 3 with rows j and j + 1. They stay in registers."""
    a0 = a1 = a2 = a3 = b0 = b1 = b2 = b3 = constant(M, 0)
    for p in range(depth):
        a, b = load(M, j, p), load(M, j + 1, p)
        m0, m1, m2, m3 = load(M, i, p), load(M, i + 1, p), load(M, i + 2, p), load(M, i + 3, p)
        a0, b0 = multiply_add(m0, a, a0), multiply_add(m0, b, b0)
        a1, b1 = multiply_add(m1, a, a1), multiply_add(m1, b, b1)
        a2, b2 = multiply_add(m2, a, a2), multiply_add(m2, b, b2)
        a3, b3 = multiply_add(m3, a, a3), multiply_add(m3, b, b3)
    return (a0, b0), (a1, b1), (a2, b2), (a3, b3)


@inlined
def add_gram(M: Floats, rows: int, columns: int, depth: int, A: Floats, fresh: bool) -> None:
    """A += M·Mᵀ (A = M·Mᵀ if `fresh`) for M[:, :depth], on and below the diagonal."""
    for i in range(0, rows, 4):
        for j in range(0, min(i + 4, columns), 2):
            products = _products(M, i, j, depth)
            for r in range(4):
                a, b = products[r]
                if not fresh:
                    a, b = a + load(A, i + r, j), b + load(A, i + r, j + 1)
                store(A, i + r, j, a)
                store(A, i + r, j + 1, b)


@inlined
def add_scaled(A: Floats, row: int, factor: Any, M: Floats, source: int, length: int) -> None:
    """A[row] += factor · M[source]"""
    for j in range(length):
        store(A, row, j, multiply_add(factor, load(M, source, j), load(A, row, j)))


@inlined
def cholesky_solve(A: Floats, size: int, inverses: Floats) -> Any:
    """Solve the symmetric system whose right-hand side is row `size`, and leave x in that row.

    Returns a number that is positive in each lane whose matrix was safely positive definite.
    """
    one = margin = constant(A, 1)
    for j in range(size):
        store(inverses, 0, j, load(A, j, j) * constant(A, _PIVOT_TOLERANCE))
    # Factor A = L·Lᵀ. Treating the right-hand side as one more row solves L·y = b for free.
    for i in range(0, size + 1, 4):
        for j in range(0, min(i + 4, size), 2):
            products = _products(A, i, j, j)
            if j >= i:
                left, right = products[j - i][0], products[j + 1 - i]
                pivot = load(A, j, j) - left
                margin = smaller(margin, pivot - load(inverses, 0, j))
                store(inverses, 0, j, one / square_root(pivot))
                below = (load(A, j + 1, j) - right[0]) * load(inverses, 0, j)
                if j + 1 < size:
                    pivot = load(A, j + 1, j + 1) - right[1] - below * below
                    margin = smaller(margin, pivot - load(inverses, 0, j + 1))
                    store(inverses, 0, j + 1, one / square_root(pivot))
            else:
                below = load(A, j + 1, j)
            first, second = load(inverses, 0, j), load(inverses, 0, j + 1)
            for r in range(4):
                a = (load(A, i + r, j) - products[r][0]) * first
                store(A, i + r, j, a)
                store(
                    A, i + r, j + 1, (load(A, i + r, j + 1) - products[r][1] - a * below) * second
                )
    # Solve Lᵀ·x = y from the bottom up.
    for j in range(size - 1, -1, -1):
        x = load(A, size, j) * load(inverses, 0, j)
        store(A, size, j, x)
        add_scaled(A, size, constant(A, 0) - x, A, j, j)
    return margin
