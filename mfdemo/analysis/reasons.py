"""Why an item is on a list.

A least-squares listener vector is a sum with one term for each of the listener's plays:

    u = A⁻¹ Σ_j v_j r_j        so        u·v_i = Σ_j (v_iᵀ A⁻¹ v_j) r_j

Each term is that play's exact part of the score.
"""

from dataclasses import dataclass

import numpy as np

from mfdemo.analysis.ranking import Audience, Scores
from mfdemo.engine.arrays import Floats, Ints
from mfdemo.engine.model import Side
from mfdemo.engine.objective import listener_penalty
from mfdemo.engine.settings import Settings


@dataclass(frozen=True, eq=False)
class Reasons:
    """base + the row's parts = the score that is explained, for each recommended item."""

    played: Ints
    parts: Floats  # recommended items × played items
    base: Floats
    explains: str  # the order whose score the parts add up to

    def leading(self, row: int, n: int = 2) -> Ints:
        """The plays that did most for one recommendation."""
        order = np.argsort(-self.parts[row], kind="stable")[:n]
        return self.played[order[self.parts[row, order] > 0]]


def reasons(
    audience: Audience, settings: Settings, listener: int, items: Ints, order: str
) -> Reasons:
    """SGD and Gibbs vectors are not least-squares answers, so there the chance is split instead."""
    played, values = audience.heard.of(listener)
    frozen = audience.model.solved_against
    if order == "predicted" and frozen is not None:
        return _of_prediction(audience, settings, frozen, played, values, items)

    chance = audience.split.chance
    Y = chance.Y.astype(np.float64)
    extra = chance.confidence(values)
    A = Y.T @ Y + chance.lam * np.eye(Y.shape[1]) + (Y[played].T * extra) @ Y[played]
    parts = Y[items] @ np.linalg.solve(A, Y[played].T * (1 + extra))
    # The score is the chance, clipped and perhaps multiplied by the amount. Its parts scale alike.
    explains = "expected" if order == "expected" else "chance"
    scores = Scores(audience, np.array([listener], np.int32)).by(explains)[0, items]
    raw = parts.sum(axis=1)
    parts *= np.divide(scores, raw, out=np.zeros(len(items)), where=raw > 0)[:, None]
    return Reasons(played, parts, np.where(raw > 0, 0, scores), explains)


def normal_equations(
    frozen: Side,
    k: int,
    lam: float,
    bias_penalty: float,
    offset: float,
    played: Ints,
    values: Floats,
) -> tuple[Floats, Floats, Floats]:
    """(A, X, y) for one listener, whose vector solves A·u = Xᵀy. A bias is one more column."""
    X = _design(frozen, played, k, bool(bias_penalty))
    diagonal = [lam] * k + [bias_penalty] * bool(bias_penalty)
    return X.T @ X + np.diag(diagonal), X, values - offset - frozen.biases[played]


def _of_prediction(
    audience: Audience, settings: Settings, frozen: Side, played: Ints, values: Floats, items: Ints
) -> Reasons:
    factors = audience.model.factors
    penalty = listener_penalty(settings, np.array([len(played)]))
    A, X, y = normal_equations(
        frozen, factors.k, penalty.rows[0], penalty.bias, factors.offset, played, values
    )
    terms = np.linalg.pinv(A, rcond=1e-13, hermitian=True) @ (X.T * y)
    parts = _design(factors.items, items, factors.k, factors.biased) @ terms
    return Reasons(played, parts, factors.offset + factors.items.biases[items], "predicted")


def _design(side: Side, rows: Ints, k: int, biased: bool) -> Floats:
    vectors = side.lanes[rows, :k].astype(np.float64)
    return np.column_stack([vectors, np.ones(len(rows))]) if biased else vectors
