"""What ALS and SGD both minimise.

J = Σ (r_ui − u·v)²  +  Σ_u λ_u‖u‖²  +  Σ_i λ_i‖v‖²
    └──── fit ────┘     └──────── penalty ────────┘
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from mfdemo.engine.model import Factors, Model, Side
from mfdemo.engine.pairs import Pairs
from mfdemo.kernels.arrays import Floats, Ints
from mfdemo.kernels.scoring import squared_distance, sum_of_squared_errors, weighted_squares

if TYPE_CHECKING:
    from mfdemo.engine.settings import Settings

# Biases have small penalties of their own, so that a huge λ leaves the biases-only baseline.
LISTENER_BIAS_PENALTY = 2.0
ITEM_BIAS_PENALTY = 5.0


class Marks(NamedTuple):
    """How a model does on the training pairs and on the holdout, and the two parts of J."""

    train: float
    holdout: float
    fit: float
    penalty: float


Marker = Callable[[Model], Marks]


@dataclass(frozen=True, eq=False)
class Penalty:
    """One side's penalties: λ for each row, and one for all its biases (0 without biases)."""

    rows: Floats
    bias: float

    def of(self, side: Side) -> float:
        return weighted_squares(side.lanes, self.rows, side.biases, self.bias)


def listener_penalty(settings: Settings, counts: Ints) -> Penalty:
    return _penalty(settings.lambdas[0], LISTENER_BIAS_PENALTY, settings, counts)


def penalties_of(train: Pairs, settings: Settings) -> tuple[Penalty, Penalty]:
    items = _penalty(settings.lambdas[1], ITEM_BIAS_PENALTY, settings, train.item_counts)
    return listener_penalty(settings, train.listener_counts), items


def typical_lambdas(settings: Settings, train: Pairs) -> tuple[float, float]:
    """λ_u and λ_i for a listener and an item with an average number of pairs."""
    listeners, items = penalties_of(train, settings)
    return float(listeners.rows.mean()), float(items.rows.mean())


def usual_lambda(train: Pairs, settings: Settings) -> float:
    """A λ that is seldom far from the best. It has the units of the values."""
    pairs_in_a_row = len(train) / (train.shape[0] * train.shape[1]) ** 0.5
    return 0.1 * train.spread * (1 if settings.per_play else pairs_in_a_row)


def _penalty(lam: float, bias: float, settings: Settings, counts: Ints) -> Penalty:
    rows = float(lam) * counts if settings.per_play else np.full(len(counts), float(lam))
    return Penalty(rows, bias if settings.biases else 0.0)


def squared_error(factors: Factors, pairs: Pairs) -> float:
    return sum_of_squared_errors(factors.arrays, pairs.listeners, pairs.items, pairs.values)


def rmse(values: Floats, predictions: Floats) -> float:
    return root_mean(squared_distance(values, predictions), len(values))


def root_mean(squares: float, count: int) -> float:
    """NaN where there is nothing to score."""
    return (squares / count) ** 0.5 if count else float("nan")


def error_marker(train: Pairs, holdout: Pairs, penalties: tuple[Penalty, Penalty]) -> Marker:
    def mark(model: Model) -> Marks:
        factors = model.factors
        fit, misses = squared_error(factors, train), squared_error(factors, holdout)
        penalty = penalties[0].of(factors.listeners) + penalties[1].of(factors.items)
        return Marks(root_mean(fit, len(train)), root_mean(misses, len(holdout)), fit, penalty)

    return mark
