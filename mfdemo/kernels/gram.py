"""XᵀX, Xᵀy and the column sums of X for one row, where X stacks its partners' vectors.

XᵀX is cut into squares, a line wide. The sums of a square stay in registers while the pairs go by,
and then join a flat list of lines. `places` says where in the system each number belongs.
"""

from functools import lru_cache
from itertools import combinations

import numpy as np

from mfdemo.kernels.arrays import Floats, Ints
from mfdemo.kernels.bundles import (
    added,
    load_all,
    orders_between,
    orders_within,
    outer,
    products_between,
    products_within,
    store_all,
    zeros_like,
)
from mfdemo.kernels.compiling import inlined, span, unsigned
from mfdemo.kernels.lanes import constant, load, load_like, prefetch, store

CHUNK = 96  # pairs at a time, so that their vectors stay in the nearest cache


@lru_cache(16)
def places(k: int, biased: bool, lanes: int, width: int) -> Ints:
    """For each number of the flat list, i·width + j for its entry (i, j) of the system."""
    size, lefts = k + biased, range(0, k, lanes)
    unwanted = width - 1  # far above the diagonal

    def below_diagonal(a: Ints, b: Ints) -> Ints:
        j, i = np.sort([a, b], axis=0)
        return np.where(i < k, i * width + j, unwanted)

    lines = []
    for left in lefts:
        j = left + np.arange(lanes)
        lines += [below_diagonal(j[a], j[b]) for a, b in orders_within(lanes)]
        lines.append(np.where(j < k, size * width + j, unwanted))
        lines.append(np.where((j < k) & biased, k * width + j, unwanted))
    for left, top in combinations(lefts, 2):
        lines += [below_diagonal(np.add(a, left), np.add(b, top)) for a, b in orders_between(lanes)]
    return np.array(lines, np.int32).reshape(-1, lanes)


@inlined
def add_up(
    vectors: Floats, k: int, partners: Ints, scales: Floats, targets: Floats,
    start: int, end: int, following: int, X: Floats, sums: Floats, row: int,
) -> None:  # fmt: skip
    """Fill sums[row] from the pairs start to end. The next call's pairs begin at `following`."""
    one, lanes = constant(X, 1), sums.shape[2]
    for first in range(start, end, CHUNK):
        depth, line = min(CHUNK, end - first), 0
        ahead = min(first + CHUNK if first + CHUNK < end else following, len(partners) - depth)
        for left in range(0, k, lanes):
            # The squares on the diagonal come first, and gather X as they go.
            later, column = (first, left + lanes) if left + lanes < k else (ahead, 0)
            diagonal = zeros_like(products_within(one) + (one, one))  # noqa: RUF005
            for p in span(0, depth):
                upcoming = unsigned(partners[np.uint64(later) + p])
                prefetch(vectors, upcoming * vectors.shape[1] + column)
                pair = np.uint64(first) + p
                x = load_like(vectors, unsigned(partners[pair]), left, one)
                if len(scales):
                    x = x * constant(X, scales[pair])
                store(X, p, left, x)
                beside = outer((x,), (constant(X, targets[pair]), one))
                diagonal = added(diagonal, products_within(x) + beside)
            if first > start:
                diagonal = added(diagonal, load_all(sums, row, line, diagonal))
            store_all(sums, row, line, diagonal)
            line += len(diagonal)
        for left in range(0, k, lanes):
            for top in range(left + lanes, k, lanes):
                square = zeros_like(products_between(one, one))
                for p in span(0, depth):
                    square = added(square, products_between(load(X, p, left), load(X, p, top)))
                if first > start:
                    square = added(square, load_all(sums, row, line, square))
                store_all(sums, row, line, square)
                line += len(square)
