"""Ridge regressions for rows of about the same length, side by side, one in each lane.

With X the vectors of a row's partners and y its targets, the answer is

    x = (XᵀX + λI)⁻¹ Xᵀy            the k × k "primal" system, or the same vector as
    x = Xᵀ (XXᵀ + λI)⁻¹ y           the n × n "dual" system, when the rows have n ≤ k pairs.
"""

from typing import NamedTuple

import numpy as np

from mfdemo.kernels import gram
from mfdemo.kernels.arrays import Flags, Floats, Ints
from mfdemo.kernels.compiling import inlined, kernel, span, unsigned
from mfdemo.kernels.lanes import (
    SINGLE_LANES,
    aligned,
    constant,
    gather_across,
    lanes_of,
    load,
    padded,
    prefetch,
    square_root,
    store,
)
from mfdemo.kernels.linear import SPARE, add_scaled, cholesky_solve, row_products, squared_norm

_FIRST_PAIRS = 32  # of each row, fetched a batch ahead
_SCALE, _TARGET, _ANSWER, _PENALTY, _BIAS, _NORM, _MARGIN = range(7)


class Problem(NamedTuple):
    """The arguments of `ridge.solve_rows`, then the arrays that receive its results."""

    starts: Ints
    partners: Ints
    targets: Floats
    scales: Floats
    vectors: Floats
    k: int
    penalties: Floats
    bias_penalty: float
    solutions: Floats
    biases: Floats
    singular: Flags
    norms: Floats  # the Frobenius norm of each row's system; leave it empty to save the time


class Batch(NamedTuple):
    """Working room. The last axis of each array is the lane."""

    picks: Ints  # the partner of each pair
    notes: Floats  # a row for each of _SCALE to _MARGIN
    dual: Floats  # X, then a column for the bias
    A: Floats  # the system, then its right-hand side
    inverses: Floats
    # `gram` takes one row at a time, so the lane comes first in its sums.
    sums: Floats
    chunk: Floats
    places: Ints
    counting: Ints  # 0, 1, 2, ...

    @classmethod
    def room_for(cls, problem: Problem, longest: int, dtype: type) -> "Batch":
        k, lanes = problem.k, lanes_of(dtype)
        # Odd lengths keep rows from competing for the same place in the cache.
        width, size = padded(k) + SPARE + 1, min(longest, k + 1) + SPARE | 1
        primal_k = k if longest > k else 0  # dual rows need no sums
        places = gram.places(primal_k, problem.bias_penalty > 0, lanes, size)
        shapes = (_MARGIN + 1, width), (size, width), (size, size), (1, size)
        notes, dual, A, inverses = (aligned(*shape, lanes, dtype=dtype) for shape in shapes)
        sums = aligned(lanes, len(places) | 1, lanes, dtype=dtype)
        chunk = aligned(gram.CHUNK, padded(k), dtype=dtype, zeroed=False)
        picks, counting = np.zeros((width, lanes), np.int32), np.arange(lanes, dtype=np.int32)
        return cls(picks, notes, dual, A, inverses, sums, chunk, places, counting)


@kernel
def solve_batches(
    problem: Problem, order: Ints, long: int, part: int, parts: int, batch: Batch
) -> None:
    """Solve one part of the rows in `order`. It is longest first, and `long` have over k pairs."""
    k, notes, lanes = problem.k, batch.notes, batch.picks.shape[1]
    # The first batch is cut short, so that none has both primal and dual rows.
    for first in range(part * lanes - (-long % lanes), len(order), parts * lanes):
        rows = order[max(first, 0) : first + lanes]
        for lane in range(len(rows)):
            notes[_PENALTY, 0, lane] = problem.penalties[rows[lane]]
        _fetch_ahead(problem, order[first + parts * lanes : first + (parts + 1) * lanes])
        longest = problem.starts[rows[0] + 1] - problem.starts[rows[0]]
        size = k + (problem.bias_penalty > 0) if longest > k else longest
        if longest > k:
            _primal_system(problem, rows, size, batch)
        else:
            _dual_system(problem, rows, size, batch)
        if len(problem.norms):
            store(notes, _NORM, 0, square_root(squared_norm(batch.A, size)))
        store(notes, _MARGIN, 0, cholesky_solve(batch.A, size, batch.inverses))
        _answers(problem, longest > k, size, batch)
        for lane in range(len(rows)):
            row = unsigned(rows[lane])
            for j in span(0, k):
                problem.solutions[row, j] = notes[_ANSWER, j, lane]
            # Neighbouring rows belong to other cores, so write here only where there is a need.
            if problem.bias_penalty > 0:
                problem.biases[row] = notes[_ANSWER, k, lane]
            if len(problem.norms):
                problem.norms[row] = notes[_NORM, 0, lane]
            if not notes[_MARGIN, 0, lane] > 0:
                problem.singular[row] = True


@inlined
def _fetch_ahead(problem: Problem, rows: Ints) -> None:
    """Rows of one length lie all over memory, so ask for the next batch's early."""
    for row in rows:
        for pair in range(
            problem.starts[row], problem.starts[row] + _FIRST_PAIRS + 1, SINGLE_LANES
        ):
            prefetch(problem.partners, pair)
            prefetch(problem.targets, pair)
        for j in range(0, problem.k, SINGLE_LANES):
            prefetch(problem.solutions, row * problem.solutions.shape[1] + j)


@inlined
def _note_pairs(problem: Problem, rows: Ints, depth: int, batch: Batch) -> None:
    """Each row's pairs. Past its end the scale is 0, which adds nothing."""
    picks, notes = batch.picks, batch.notes
    for p in range(depth):
        store(notes, _SCALE, p, constant(notes, 0))
        store(notes, _TARGET, p, constant(notes, 0))
    for lane in range(len(rows)):
        start, end = problem.starts[rows[lane]], problem.starts[rows[lane] + 1]
        for p in range(end - start):
            pair = np.uint64(start + p)
            picks[p, lane] = problem.partners[pair]
            notes[_SCALE, p, lane] = problem.scales[pair] if len(problem.scales) else np.float32(1)
            notes[_TARGET, p, lane] = problem.targets[pair]


@inlined
def _primal_system(problem: Problem, rows: Ints, size: int, batch: Batch) -> None:
    """XᵀX + λI, then Xᵀy. A bias is one more column of X, all ones."""
    k, A, notes = problem.k, batch.A, batch.notes
    for lane in range(len(rows)):
        start, end = problem.starts[rows[lane]], problem.starts[rows[lane] + 1]
        following = problem.starts[rows[min(lane + 1, len(rows) - 1)]]
        gram.add_up(
            problem.vectors, k, problem.partners, problem.scales, problem.targets,
            start, end, following, batch.chunk, batch.sums, lane,
        )  # fmt: skip
        if size > k:
            A[k, k, lane], A[size, k, lane] = end - start, _sum(problem.targets, start, end)
    for line in range(len(batch.places)):
        gather_across(batch.sums, line, batch.counting, constant(A, 1), A, 0, batch.places[line])
    for j in range(size):
        penalty = load(notes, _PENALTY, 0) if j < k else constant(A, problem.bias_penalty)
        store(A, j, j, load(A, j, j) + penalty)


@inlined
def _sum(values: Floats, start: int, end: int) -> float:
    total = 0.0
    for at in span(start, end):
        total += values[at]
    return total


@inlined
def _dual_system(problem: Problem, rows: Ints, size: int, batch: Batch) -> None:
    """XXᵀ + λI, then y. A shorter row's system is filled up with the identity."""
    k, M, A, notes = problem.k, batch.dual, batch.A, batch.notes
    # A bias acts here like one more feature, the same for every pair.
    weight = 1 / problem.bias_penalty if problem.bias_penalty > 0 else 0.0
    store(notes, _BIAS, 0, square_root(load(notes, _PENALTY, 0) * constant(A, weight)))
    _note_pairs(problem, rows, size, batch)
    for p in range(size):
        scales = load(notes, _SCALE, p)
        for j in range(0, k, M.shape[2]):
            at = p * M.shape[1] + j
            gather_across(problem.vectors, j, batch.picks[p], scales, M, at, batch.counting)
        store(M, p, k, scales * load(notes, _BIAS, 0))
    row_products(M, size, k + (weight > 0), A)
    for p in range(size):
        store(A, p, p, load(A, p, p) + load(notes, _PENALTY, 0))
        store(A, size, p, load(notes, _TARGET, p))
    for lane in range(len(rows)):
        for p in range(problem.starts[rows[lane] + 1] - problem.starts[rows[lane]], size):
            A[p, p, lane] = 1


@inlined
def _answers(problem: Problem, primal: bool, size: int, batch: Batch) -> None:
    """From a solved system to x, then the bias."""
    k, A, notes = problem.k, batch.A, batch.notes
    for j in range(k + 1):
        store(notes, _ANSWER, j, load(A, size, j) if primal and j < size else constant(A, 0))
    if not primal:
        for p in range(size):
            add_scaled(notes, _ANSWER, load(A, size, p), batch.dual, p, k + 1)
        store(notes, _ANSWER, k, load(notes, _ANSWER, k) * load(notes, _BIAS, 0))
