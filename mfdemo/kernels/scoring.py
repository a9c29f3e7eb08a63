"""Predictions for pairs, and sums of squares."""

import numpy as np

from mfdemo.kernels.arrays import Floats, Ints
from mfdemo.kernels.compiling import kernel, unsigned
from mfdemo.kernels.cores import share_out
from mfdemo.kernels.lanes import LANES, load_like, multiply_add, spread, total
from mfdemo.kernels.vectors import Plan, dot, fetch_ahead

Arrays = tuple[Floats, Floats, Floats, Floats, np.float32, bool, Plan]  # as `predict_into` takes

_PIECE = 4096


def sum_of_squared_errors(factors: Arrays, listeners: Ints, items: Ints, values: Floats) -> float:
    """Summed in fixed pieces, so that the number of threads can't change the rounding."""
    pieces = np.empty(-(-len(values) // _PIECE))

    def score(part: int, parts: int) -> None:
        room = np.empty((1, _PIECE), np.float32)
        _score_pieces(factors, listeners, items, values.reshape(1, -1), room, pieces, part, parts)

    if len(values):
        share_out(score, work=10 * len(values))
    return float(pieces.sum())


def squared_distance(a: Floats, b: Floats) -> float:
    return _squared_distance(a.reshape(1, -1), 0, b.astype(np.float32).reshape(1, -1), len(b))


@kernel
def predict_into(
    U: Floats, V: Floats, b_u: Floats, b_i: Floats, offset: np.float32, biased: bool, plan: Plan,
    listeners: Ints, items: Ints, predictions: Floats,
) -> None:  # fmt: skip
    for pair in range(len(items)):
        fetch_ahead(U, listeners, V, items, pair, plan)
        u, i = unsigned(listeners[pair]), unsigned(items[pair])
        prediction = dot(U, u, V, i, plan)
        if biased:
            prediction += offset + b_u[u] + b_i[i]
        predictions[pair] = prediction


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
def weighted_squares(vectors: Floats, weights: Floats, biases: Floats, bias_weight: float) -> float:
    sums, bias_squares = spread(0.0), 0.0
    for row in range(len(vectors)):
        squares = spread(0.0)
        for j in range(0, vectors.shape[1], LANES):
            x = load_like(vectors, row, j, squares)
            squares = multiply_add(x, x, squares)
        sums = multiply_add(spread(weights[row]), squares, sums)
        bias_squares += np.float64(biases[row]) ** 2
    return total(sums) + bias_weight * bias_squares
