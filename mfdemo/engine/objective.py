"""What ALS and SGD both minimise.

J = Σ (r_ui − u·v)²  +  Σ_u λ_u‖u‖²  +  Σ_i λ_i‖v‖²
    └──── fit ────┘     └──────── penalty ────────┘
"""

from dataclasses import dataclass

import numpy as np

from mfdemo.engine.arrays import Floats, Ints
from mfdemo.engine.fast.cores import kernel, share_out
from mfdemo.engine.fast.lanes import LANES, load_like, multiply_add, spread, total
from mfdemo.engine.model import Arrays, Factors, Side, predict_into
from mfdemo.engine.pairs import Pairs
from mfdemo.engine.settings import Settings

# Biases have small penalties of their own, so that a huge λ leaves the biases-only baseline.
LISTENER_BIAS_PENALTY = 2.0
ITEM_BIAS_PENALTY = 5.0
_PIECE = 4096


@dataclass(frozen=True, eq=False)
class Penalty:
    """One side's penalties: λ for each row, and one for all its biases (0 without biases)."""

    rows: Floats
    bias: float

    def of(self, side: Side) -> float:
        return _weighted_squares(side.lanes, self.rows, side.biases, self.bias)


def listener_penalty(settings: Settings, counts: Ints) -> Penalty:
    rows = _per_row(settings.lambdas[0], settings, counts)
    return Penalty(rows, LISTENER_BIAS_PENALTY * settings.biases)


def item_penalty(settings: Settings, counts: Ints) -> Penalty:
    rows = _per_row(settings.lambdas[1], settings, counts)
    return Penalty(rows, ITEM_BIAS_PENALTY * settings.biases)


def typical_lambdas(settings: Settings, train: Pairs) -> tuple[float, float]:
    """λ_u and λ_i for a listener and an item with an average number of pairs."""
    listeners, items = (np.array([len(train) / rows]) for rows in train.shape)
    return listener_penalty(settings, listeners).rows[0], item_penalty(settings, items).rows[0]


def _per_row(lam: float, settings: Settings, counts: Ints) -> Floats:
    return float(lam) * counts if settings.per_play else np.full(len(counts), float(lam))


def squared_error(factors: Factors, pairs: Pairs) -> float:
    """Summed in fixed pieces, so that the number of threads can't change the rounding."""
    pieces = np.empty(-(-len(pairs) // _PIECE))

    def score(part: int, parts: int) -> None:
        room = np.empty((1, _PIECE), np.float32)
        values = pairs.values.reshape(1, -1)
        _score_pieces(
            factors.arrays, pairs.listeners, pairs.items, values, room, pieces, part, parts
        )

    if len(pairs):
        share_out(score, work=10 * len(pairs))
    return float(pieces.sum())


def rmse(values: Floats, predictions: Floats) -> float:
    """The root of the mean squared error; NaN where there is nothing to score."""
    return root_mean(squared_distance(values, predictions.astype(np.float32)), len(values))


def root_mean(squares: float, count: int) -> float:
    return (squares / count) ** 0.5 if count else float("nan")


def squared_distance(a: Floats, b: Floats) -> float:
    return _squared_distance(a.reshape(1, -1), 0, b.reshape(1, -1), len(b))


@kernel
def _score_pieces(
    factors: Arrays, listeners: Ints, items: Ints, values: Floats,
    room: Floats, pieces: Floats, part: int, parts: int,
) -> None:  # fmt: skip
    for piece in range(len(pieces) * part // parts, len(pieces) * (part + 1) // parts):
        first, last = piece * _PIECE, min((piece + 1) * _PIECE, len(items))
        predict_into(*factors, listeners[first:last], items[first:last], room[0])
        pieces[piece] = _squared_distance(values, first, room, last - first)


@kernel
def _squared_distance(a: Floats, first: int, b: Floats, length: int) -> float:
    """Between `length` numbers of `a`, from `first` on, and those at the start of `b`."""
    whole = length - length % LANES
    sums = spread(0.0)
    for j in range(0, whole, LANES):
        error = load_like(a, 0, first + j, sums) - load_like(b, 0, j, sums)
        sums = multiply_add(error, error, sums)
    squares = total(sums)
    for j in range(whole, length):
        squares += (np.float64(a[0, first + j]) - b[0, j]) ** 2
    return squares


@kernel
def _weighted_squares(
    vectors: Floats, weights: Floats, biases: Floats, bias_weight: float
) -> float:
    sums, bias_squares = spread(0.0), 0.0
    for row in range(len(vectors)):
        squares = spread(0.0)
        for j in range(0, vectors.shape[1], LANES):
            x = load_like(vectors, row, j, squares)
            squares = multiply_add(x, x, squares)
        sums = multiply_add(spread(weights[row]), squares, sums)
        bias_squares += np.float64(biases[row]) ** 2
    return total(sums) + bias_weight * bias_squares
