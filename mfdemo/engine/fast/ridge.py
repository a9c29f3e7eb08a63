"""One exact ridge regression for each row of a sparse table.

ALS, Bayesian PMF, the chance model and folding in all stand on this solver. With X the
vectors of a row's partners and y its targets, it finds

    x = (XᵀX + λI)⁻¹ Xᵀy            the k × k "primal" system, or the same vector as
    x = Xᵀ (XXᵀ + λI)⁻¹ y           the n × n "dual" system, when the row has n ≤ k pairs.

Vectors are stored as float32. All the arithmetic here is float64.
"""

from typing import NamedTuple

import numpy as np

from mfdemo.engine.arrays import Flags, Floats, Ints
from mfdemo.engine.fast.cores import inlined, kernel, share_out, unsigned
from mfdemo.engine.fast.lanes import (
    LANES,
    aligned,
    load,
    load_double,
    multiply_add,
    padded,
    spread,
    store,
)
from mfdemo.engine.fast.linear import add_gram, cholesky_solve
from mfdemo.engine.pairs import Rows

_CHUNK = 48  # partners gathered at a time: they should fit the first-level cache
_UNWEIGHTED = np.empty(0, np.float32)
_FLOAT32_NOISE = 2e-7


class _Problem(NamedTuple):
    starts: Ints
    partners: Ints
    targets: Floats
    scales: Floats
    vectors: Floats
    k: int
    penalties: Floats
    bias_penalty: float


def solve_rows(
    rows: Rows,
    targets: Floats,
    vectors: Floats,
    k: int,
    penalties: Floats,
    bias_penalty: float = 0.0,
    scales: Floats = _UNWEIGHTED,
) -> tuple[Floats, Floats]:
    """Minimise Σ (target − scale · x·v − bias)² + penalty·‖x‖² + bias_penalty·bias² per row.

    `vectors` comes from `in_lanes`. There is a bias only where `bias_penalty` is positive,
    and it does not combine with `scales`. Returns every x, in lanes, and every bias.
    """
    problem = _Problem(
        rows.starts, rows.partners, targets, scales, vectors, k, penalties, float(bias_penalty)
    )
    solutions = aligned(len(penalties), padded(k))
    biases = np.zeros(len(penalties), np.float32)
    singular = np.zeros(len(penalties), np.bool_)
    order, width = rows.longest_first, padded(k + 1, LANES)

    def solve_part(part: int, parts: int) -> None:
        X = aligned(max(_CHUNK, width), width, dtype=np.float64)
        G = aligned(width + 1, width, dtype=np.float64)
        A = aligned(k + 6, (width + 1) * LANES, dtype=np.float64)
        _solve_batches(problem, order, part, parts, X, G, A, solutions, biases, singular)

    share_out(solve_part, work=len(targets) * width * width)
    for row in singular.nonzero()[0].tolist():
        solutions[row, :k], biases[row] = _minimum_norm(problem, row)
    return solutions, biases


def _minimum_norm(problem: _Problem, row: int) -> tuple[Floats, float]:
    """The shortest of the many solutions that a singular row has."""
    pairs, k = slice(problem.starts[row], problem.starts[row + 1]), problem.k
    X = problem.vectors[problem.partners[pairs], :k].astype(np.float64)
    if len(problem.scales):
        X *= problem.scales[pairs, None]
    X = np.column_stack([X, np.full(len(X), problem.bias_penalty > 0)])
    penalty = np.diag(np.sqrt([problem.penalties[row]] * k + [problem.bias_penalty]))
    targets = np.concatenate([problem.targets[pairs], np.zeros(k + 1)])
    x = np.linalg.lstsq(np.vstack([X, penalty]), targets, rcond=_FLOAT32_NOISE)[0]
    return x[:k], x[k]


@inlined
def _scale(problem: _Problem, pair: int) -> float:
    return np.float64(problem.scales[pair]) if len(problem.scales) else 1.0


@inlined
def _dual_bias(problem: _Problem, row: int) -> float:
    """A bias acts in the dual system like a constant feature with this square."""
    return problem.penalties[row] / problem.bias_penalty if problem.bias_penalty > 0 else 0.0


@inlined
def _primal_system(problem: _Problem, row: int, X: Floats, G: Floats, size: int) -> None:
    """XᵀX + λI in G, and Xᵀy in its last row. A bias is one more column of X, all ones."""
    k, last = problem.k, len(G) - 1
    start, end = problem.starts[row], problem.starts[row + 1]
    for j in range(0, size, LANES):
        store(G, last, j, spread(0.0))
    for first in range(start, end, _CHUNK):
        height = min(_CHUNK, end - first)
        for p in range(height):
            pair = unsigned(first + p)
            partner, scale = problem.partners[pair], spread(_scale(problem, pair))
            for j in range(0, k, LANES):
                store(X, p, j, load_double(problem.vectors, partner, j) * scale)
            if size > k:
                X[p, k] = 1.0
        for j in range(0, size, LANES):
            right = load(G, last, j)
            for p in range(height):
                target = spread(np.float64(problem.targets[unsigned(first + p)]))
                right = multiply_add(load(X, p, j), target, right)
            store(G, last, j, right)
        add_gram(X, height, size, G, first == start)
    for j in range(size):
        G[j, j] += problem.penalties[row] if j < k else problem.bias_penalty


@inlined
def _dual_system(problem: _Problem, row: int, X: Floats, G: Floats, size: int) -> None:
    """XXᵀ + λI in G, and y in its last row."""
    start = problem.starts[row]
    for p in range(size):
        partner, scale = unsigned(problem.partners[start + p]), _scale(problem, start + p)
        for j in range(problem.k):
            X[j, p] = problem.vectors[partner, j] * scale
        X[problem.k, p] = np.sqrt(_dual_bias(problem, row))
        G[len(G) - 1, p] = problem.targets[start + p]
    add_gram(X, problem.k + 1, size, G, True)
    for p in range(size):
        G[p, p] += problem.penalties[row]


@inlined
def _copy_to_lane(G: Floats, own_size: int, A: Floats, size: int, lane: int) -> None:
    """Put one system in a lane of A, padded with the identity to the batch's size."""
    for i in range(own_size):
        for j in range(i + 1):
            A[i, unsigned(j * LANES + lane)] = G[i, j]
        A[size, i * LANES + lane] = G[len(G) - 1, i]
    for i in range(own_size, size):
        for j in range(i):
            A[i, j * LANES + lane] = 0.0
        A[i, i * LANES + lane] = 1.0
        A[size, i * LANES + lane] = 0.0


@kernel
def _solve_batches(
    problem: _Problem,
    order: Ints,
    part: int,
    parts: int,
    X: Floats,
    G: Floats,
    A: Floats,
    solutions: Floats,
    biases: Floats,
    singular: Flags,
) -> None:
    """Solve eight rows at a time. `order` is longest first, so a batch's sizes are alike."""
    k, starts = problem.k, problem.starts
    unknowns = k + (problem.bias_penalty > 0)
    for first in range(part * LANES, len(order), parts * LANES):
        filled = min(LANES, len(order) - first)
        size = min(starts[order[first] + 1] - starts[order[first]], unknowns)
        for lane in range(filled):
            row = order[first + lane]
            count = starts[row + 1] - starts[row]
            if count > k:
                _primal_system(problem, row, X, G, unknowns)
            else:
                _dual_system(problem, row, X, G, count)
            _copy_to_lane(G, min(count, unknowns), A, size, lane)

        cholesky_solve(A, size)

        for lane in range(filled):
            row = order[first + lane]
            start, count = starts[row], starts[row + 1] - starts[row]
            singular[row] = not A[size + 1, lane] > 0
            if count > k:
                for j in range(k):
                    solutions[row, j] = A[size, j * LANES + lane]
                biases[row] = A[size, k * LANES + lane] if unknowns > k else 0.0
                continue
            for j in range(0, k, LANES):
                x, weights = spread(0.0), 0.0
                for p in range(count):
                    weight = A[size, p * LANES + lane] * _scale(problem, start + p)
                    vector = load_double(problem.vectors, problem.partners[start + p], j)
                    x = multiply_add(spread(weight), vector, x)
                    weights += weight
                store(solutions, row, j, x)
                biases[row] = weights * _dual_bias(problem, row)
            if singular[row]:
                for j in range(k, solutions.shape[1]):
                    solutions[row, j] = 0.0
