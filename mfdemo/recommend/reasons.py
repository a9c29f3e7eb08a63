"""Why an item is on a list.

A least-squares listener vector is a sum with one term for each of the listener's plays:

    u = A⁻¹ Σ_j v_j r_j        so        u·v_i = Σ_j (v_iᵀ A⁻¹ v_j) r_j

Each term is that play's exact part of the score.
"""

from dataclasses import dataclass

import numpy as np

from mfdemo.engine import textbook
from mfdemo.engine.chance import chance_of
from mfdemo.engine.settings import Settings
from mfdemo.kernels.arrays import Floats, Ints
from mfdemo.recommend.lists import Audience, ItemScores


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
    if order == "predicted" and (explain := settings.method.explain):
        parts, base = explain(audience.model, audience.heard, listener, items, settings)
        return Reasons(played, parts, base, order)

    chance = chance_of(audience.split)
    Y, r = chance.Y.astype(np.float64), np.full(len(chance.Y), np.nan)
    r[played] = chance.confidence(values)
    A = textbook.implicit(r, Y, chance.lam, alpha=1).A
    parts = Y[items] @ np.linalg.solve(A, Y[played].T * (1 + r[played]))
    # The score is the chance, clipped and perhaps multiplied by the amount. Its parts scale alike.
    explains = "expected" if order == "expected" else "chance"
    scores = ItemScores(audience, np.array([listener], np.int32)).by(explains)[0, items]
    raw = parts.sum(axis=1)
    parts *= np.divide(scores, raw, out=np.zeros(len(items)), where=raw > 0)[:, None]
    return Reasons(played, parts, np.where(raw > 0, 0, scores), explains)
