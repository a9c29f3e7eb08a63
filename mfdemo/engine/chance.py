"""Would this listener play this item at all? Implicit ALS (Hu, Koren and Volinsky, 2008).

Prediction:  chance = x·y
Objective:   Σ c_ui (p_ui − x·y)² + λ (Σ‖x‖² + Σ‖y‖²), over every cell of the table.
             A played cell has p = 1 and c = 1 + log(1 + plays); the others p = 0 and c = 1.
Update:      (YᵀY + λI + Y_uᵀ(C_u − I)Y_u) x = Y_uᵀ c_u

The score ranks well, but it is not a calibrated probability.
"""

from dataclasses import dataclass

import numpy as np

from mfdemo.engine.cache import remembered
from mfdemo.engine.model import START_SIZE
from mfdemo.engine.pairs import Pairs
from mfdemo.engine.split import Split, Stream
from mfdemo.kernels.arrays import Floats
from mfdemo.kernels.cores import one_blas_thread
from mfdemo.kernels.lanes import in_lanes
from mfdemo.kernels.ridge import solve_rows
from mfdemo.kernels.rows import Rows

K, LAMBDA, SWEEPS = 32, 30.0, 6
_FULL_SIZE = 50_000  # training pairs; smaller tables get fewer factors and a smaller λ
_OVERSHOOT = 0.5
_LEAST_CONFIDENCE = 1e-3


@dataclass(frozen=True)
class Confidence:
    """Turns a value into c − 1. Ratings below zero are shifted up, since c must be positive."""

    floor: float

    def __call__(self, values: Floats) -> Floats:
        return np.maximum(values - np.float32(self.floor), np.float32(_LEAST_CONFIDENCE))


@dataclass(frozen=True, eq=False)
class Chance:
    """The listener vectors X are the exact least-squares answer to the item vectors Y."""

    X: Floats
    Y: Floats
    lam: float
    confidence: Confidence

    def fold_in(self, rows: Rows) -> Floats:
        return _solve_side(rows, self.Y, self.lam, self.confidence)


@remembered
def chance_of(split: Split) -> Chance:
    return fit(split.train, Stream.CHANCE.rng(split.seed))


def fit(train: Pairs, rng: np.random.Generator, sweeps: int = SWEEPS, k: int = K) -> Chance:
    size = min(len(train) / _FULL_SIZE, 1) ** 0.5
    k, lam = max(round(k * size), 2), LAMBDA * size
    confidence = Confidence(min(float(train.values.min()), 0))
    # A positive start leans towards popularity, which the first sweeps would have to find anyway.
    X: Floats = rng.random((train.shape[0], k), np.float32) * np.float32(START_SIZE)
    Y = np.empty((0, k))
    for sweep in range(sweeps):
        solved = _solve_side(train.by_item, X, lam, confidence)
        # ALS creeps in a steady direction here, so going past each answer saves sweeps.
        Y = solved + _OVERSHOOT * (solved - Y) if sweep > 1 else solved
        X = _solve_side(train.by_listener, Y, lam, confidence)
    return Chance(X, Y, lam, confidence)


def _solve_side(rows: Rows, Y: Floats, lam: float, confidence: Confidence) -> Floats:
    """The update above, as a ridge regression over the played cells alone.

    With W chosen so that Wᵀ(YᵀY + λI)W = I, and x = W·z, the unplayed cells and the penalty
    together become the plain penalty ‖z‖².
    """
    k = Y.shape[1]
    scales = np.sqrt(confidence(rows.values))
    with one_blas_thread:
        shared = (Y.T @ Y).astype(np.float64) + lam * np.eye(k)
        W = np.linalg.inv(np.linalg.cholesky(shared)).T.astype(np.float32)
        penalties = np.ones(len(rows.counts))
        z, _ = solve_rows(rows, scales + 1 / scales, in_lanes(Y @ W), k, penalties, scales=scales)
        return z[:, :k] @ W.T
