"""One exact ridge regression for each row of a sparse table.

ALS, Bayesian PMF, the chance model and folding in all stand on this solver. A row gets float32
arithmetic where its penalty is shown to keep the system well conditioned, float64 elsewhere, and
a singular value decomposition where it has no single answer.
"""

import numpy as np

from mfdemo.kernels.arrays import Flags, Floats, Ints
from mfdemo.kernels.batches import Batch, Problem, solve_batches
from mfdemo.kernels.cores import share_out
from mfdemo.kernels.lanes import aligned, padded
from mfdemo.kernels.rows import Rows

_UNWEIGHTED = np.empty(0, np.float32)
_FLOAT32_NOISE = 2e-7
# Rounding errors grow with a system's condition number, and with the length of its sums.
_FLOAT32_CONDITION, _FLOAT32_PAIRS = 500, 4096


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
    n, vectors = len(penalties), vectors.view()
    vectors.flags.writeable = False  # or Numba would compile the solver once for each kind
    certain, likely = _float32_prospects(rows.counts, vectors, scales, penalties)
    norms = np.zeros(0 if np.array_equal(certain, likely) else n, np.float32)
    solutions = aligned(n, padded(k), zeroed=k < padded(k))
    problem = Problem(
        rows.starts, rows.partners, targets, scales, vectors, k, penalties, float(bias_penalty),
        solutions, np.zeros(n, np.float32), np.zeros(n, np.bool_), norms,
    )  # fmt: skip
    order = rows.longest_first
    _solve_all(problem, order[likely[order]], rows.counts, np.float32)
    if len(norms):
        # The Frobenius norm of the finished system gives a much closer bound.
        certain |= likely & (norms < _FLOAT32_CONDITION * penalties)
    if not certain.all():
        problem.singular[~certain] = False
        unchecked = problem._replace(norms=norms[:0])
        _solve_all(unchecked, order[~certain[order]], rows.counts, np.float64)
    for row in problem.singular.nonzero()[0].tolist():
        problem.solutions[row, :k], problem.biases[row] = _minimum_norm(problem, row)
    return problem.solutions, problem.biases


def _float32_prospects(
    counts: Ints, vectors: Floats, scales: Floats, penalties: Floats
) -> tuple[Flags, Flags]:
    """Where float32 is sure to be enough, and where it is at least worth a try.

    The condition number of XᵀX + λI is at most 1 + ‖X‖² / λ, and usually under half of that.
    """
    squares = np.einsum("ij,ij->i", vectors, vectors)
    total, limit = squares.sum(dtype=np.float64), _FLOAT32_CONDITION * penalties
    if len(scales):
        limit /= float(scales.max()) ** 2
    limit[counts > _FLOAT32_PAIRS] = 0
    certain = np.minimum(counts * float(squares.max()), total) < limit
    return certain, certain | (counts * (total / len(vectors) / 2) < limit)


def _solve_all(problem: Problem, order: Ints, counts: Ints, dtype: type) -> None:
    lengths = counts[order]
    long = int(np.count_nonzero(lengths > problem.k))

    def solve_part(part: int, parts: int) -> None:
        batch = Batch.room_for(problem, int(lengths[0]), dtype)
        solve_batches(problem, order, long, part, parts, batch)

    if len(order):
        share_out(solve_part, work=int(lengths.sum()) * (problem.k + 8) ** 2 / 4)


def _minimum_norm(problem: Problem, row: int) -> tuple[Floats, float]:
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
