"""Dense linear algebra on many matrices at once, one in each lane.

A[i, j] is a line of numbers: entry (i, j) of every matrix. So these are the textbook loops, and
each operation in them serves 8 or 16 problems. Arrays need `SPARE` rows and columns to spare.
"""

from typing import Any

from mfdemo.kernels.arrays import Floats
from mfdemo.kernels.bundles import added, load_all, outer, store_all
from mfdemo.kernels.compiling import inlined
from mfdemo.kernels.lanes import constant, load, multiply_add, smaller, square_root, store

SPARE = 4
# A pivot this much smaller than its diagonal entry has lost too many digits to trust.
_PIVOT_TOLERANCE = 1e-10


@inlined
def _products(M: Floats, i: int, j: int, depth: int) -> Any:
    """For each of rows i to i + 3, its dot products with rows j to j + 3."""
    zero = constant(M, 0)
    four = zero, zero, zero, zero
    sums = outer(four, four)
    for p in range(depth):
        left = load(M, i, p), load(M, i + 1, p), load(M, i + 2, p), load(M, i + 3, p)
        right = load(M, j, p), load(M, j + 1, p), load(M, j + 2, p), load(M, j + 3, p)
        sums = added(sums, outer(left, right))
    return sums[:4], sums[4:8], sums[8:12], sums[12:]


@inlined
def row_products(M: Floats, rows: int, depth: int, A: Floats) -> None:
    """A = M·Mᵀ for M[:rows, :depth], on and below the diagonal."""
    for i in range(0, rows, 4):
        for j in range(0, i + 1, 4):
            products = _products(M, i, j, depth)
            for r in range(4):
                store_all(A, i + r, j, products[r])


@inlined
def add_scaled(A: Floats, row: int, factor: Any, M: Floats, source: int, length: int) -> None:
    """A[row] += factor · M[source]"""
    for j in range(length):
        store(A, row, j, multiply_add(factor, load(M, source, j), load(A, row, j)))


@inlined
def squared_norm(A: Floats, size: int) -> Any:
    """The sum of squares of a symmetric matrix, of which A holds the lower half."""
    squares = constant(A, 0)
    for i in range(size):
        below = constant(A, 0)
        for j in range(i):
            below = multiply_add(load(A, i, j), load(A, i, j), below)
        squares = squares + below + below + load(A, i, i) * load(A, i, i)
    return squares


@inlined
def cholesky_solve(A: Floats, size: int, inverses: Floats) -> Any:
    """Solve the symmetric system whose right-hand side is row `size`, and leave x in that row.

    Returns a number that is positive in each lane whose matrix was safely positive definite.
    """
    one = margin = constant(A, 1)
    # Factor A = L·Lᵀ, in squares of 4 × 4. In place of L's diagonal, `inverses` holds 1 over it.
    # Treating the right-hand side as one more row solves L·y = b for free.
    for i in range(0, size + 1, 4):
        for j in range(0, min(i + 1, size), 4):
            products = _products(A, i, j, j)
            for r in range(4):
                row, known = i + r, products[r]
                given = load_all(A, row, j, known)
                by = load_all(inverses, 0, j, known)
                a = (given[0] - known[0]) * by[0]
                b = (given[1] - known[1] - a * load(A, j + 1, j)) * by[1]
                c = given[2] - known[2] - a * load(A, j + 2, j)
                c = (c - b * load(A, j + 2, j + 1)) * by[2]
                d = given[3] - known[3] - a * load(A, j + 3, j)
                d = (d - b * load(A, j + 3, j + 1) - c * load(A, j + 3, j + 2)) * by[3]
                store_all(A, row, j, (a, b, c, d))
                if j == i and row < size:
                    pivot = given[r] - known[r]
                    for column in range(j, row):
                        pivot = pivot - load(A, row, column) * load(A, row, column)
                    margin = smaller(margin, pivot - given[r] * constant(A, _PIVOT_TOLERANCE))
                    store(inverses, 0, row, one / square_root(pivot))
    # Solve Lᵀ·x = y from the bottom up.
    for j in range(size - 1, -1, -1):
        x = load(A, size, j) * load(inverses, 0, j)
        store(A, size, j, x)
        add_scaled(A, size, constant(A, 0) - x, A, j, j)
    return margin
