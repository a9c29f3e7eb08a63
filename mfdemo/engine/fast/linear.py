"""The two dense routines under the ridge solver: a Gram product and a Cholesky solve."""

from mfdemo.engine.arrays import Floats
from mfdemo.engine.fast.cores import inlined
from mfdemo.engine.fast.lanes import LANES, load, multiply_add, smaller, spread, square_root, store

# A pivot this much smaller than its diagonal entry has lost too many digits to trust.
PIVOT_TOLERANCE = 1e-10


@inlined
def add_gram(X: Floats, height: int, width: int, G: Floats, fresh: bool) -> None:
    """G += XᵀX (G = XᵀX if `fresh`) for X[:height, :width], on and below the diagonal.

    Each 8 × 8 tile of G stays in registers while the rows of X stream past.
    """
    for i in range(0, width, LANES):
        for j in range(0, i + 1, LANES):
            if fresh:
                g0 = g1 = g2 = g3 = g4 = g5 = g6 = g7 = spread(0.0)
            else:
                g0, g1 = load(G, i, j), load(G, i + 1, j)
                g2, g3 = load(G, i + 2, j), load(G, i + 3, j)
                g4, g5 = load(G, i + 4, j), load(G, i + 5, j)
                g6, g7 = load(G, i + 6, j), load(G, i + 7, j)
            for p in range(height):
                x = load(X, p, j)
                g0 = multiply_add(spread(X[p, i]), x, g0)
                g1 = multiply_add(spread(X[p, i + 1]), x, g1)
                g2 = multiply_add(spread(X[p, i + 2]), x, g2)
                g3 = multiply_add(spread(X[p, i + 3]), x, g3)
                g4 = multiply_add(spread(X[p, i + 4]), x, g4)
                g5 = multiply_add(spread(X[p, i + 5]), x, g5)
                g6 = multiply_add(spread(X[p, i + 6]), x, g6)
                g7 = multiply_add(spread(X[p, i + 7]), x, g7)
            store(G, i, j, g0)
            store(G, i + 1, j, g1)
            store(G, i + 2, j, g2)
            store(G, i + 3, j, g3)
            store(G, i + 4, j, g4)
            store(G, i + 5, j, g5)
            store(G, i + 6, j, g6)
            store(G, i + 7, j, g7)


@inlined
def cholesky_solve(A: Floats, size: int) -> None:
    """Solve eight symmetric systems at once, one in each lane.

    Entry (i, j) of a lane's matrix is A[i, j * LANES + lane], and row `size` holds its
    right-hand side. That row is left holding the solution. The row after it holds a number
    that is positive in each lane whose matrix was safely positive definite.
    """
    margin = spread(1.0)
    # Factor A = L·Lᵀ by columns. Treating the right-hand side as a row solves L·y = b for free.
    for j in range(size):
        column = j * LANES
        diagonal = load(A, j, column)
        inverse = spread(0.0)
        for i in range(j, size + 1, 4):
            s0 = s1 = s2 = s3 = spread(0.0)
            for p in range(0, column, LANES):
                known = load(A, j, p)
                s0 = multiply_add(load(A, i, p), known, s0)
                s1 = multiply_add(load(A, i + 1, p), known, s1)
                s2 = multiply_add(load(A, i + 2, p), known, s2)
                s3 = multiply_add(load(A, i + 3, p), known, s3)
            if i == j:
                pivot = diagonal - s0
                margin = smaller(margin, pivot - diagonal * spread(PIVOT_TOLERANCE))
                inverse = spread(1.0) / square_root(pivot)
            store(A, i, column, (load(A, i, column) - s0) * inverse)
            store(A, i + 1, column, (load(A, i + 1, column) - s1) * inverse)
            store(A, i + 2, column, (load(A, i + 2, column) - s2) * inverse)
            store(A, i + 3, column, (load(A, i + 3, column) - s3) * inverse)
        store(A, j, column, inverse)
    # Solve Lᵀ·x = y from the bottom up.
    for j in range(size - 1, -1, -1):
        x = load(A, size, j * LANES) * load(A, j, j * LANES)
        store(A, size, j * LANES, x)
        for p in range(0, j * LANES, LANES):
            store(A, size, p, load(A, size, p) - load(A, j, p) * x)
    store(A, size + 1, 0, margin)
