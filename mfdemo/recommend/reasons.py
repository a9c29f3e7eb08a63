"""Why an item is on a list.

A least-squares listener vector is a sum with one term for each of the listener's plays:

    u = A⁻¹ Σ_j v_j r_j        so        u·v_i = Σ_j (v_iᵀ A⁻¹ v_j) r_j

Each term is that play's exact part of the score.
"""

from dataclasses import dataclass

import numpy as np

from mfdemo.kernels.arrays import Floats, Ints
from mfdemo.recommend.lists import WITH_SECOND_MODEL, Audience, Top
from mfdemo.recommend.second_model import second_model, second_settings

_NEGLIGIBLE = 1e-4  # as a share of the score


@dataclass(frozen=True, eq=False)
class Reasons:
    """For each recommended item: its row of parts + its rest = its score."""

    played: Ints
    parts: Floats  # recommended items × played items
    rest: Floats
    scores: Floats

    def leading(self, row: int, n: int = 2) -> Ints:
        """Where in `played` the plays are that did most for one recommendation."""
        order = np.argsort(-self.parts[row], kind="stable")[:n]
        # A part that every listed item shares is the listener's bias, and is no reason for any.
        differs = np.ptp(self.parts[:, order], axis=0) > _NEGLIGIBLE * abs(self.scores[row])
        return order[(self.parts[row, order] > 0) & (differs | (len(self.scores) == 1))]


def reasons(audience: Audience, listener: int, top: Top) -> Reasons:
    return reasons_for(audience, listener, top.items, top.scores, top.order)


def reasons_for(
    audience: Audience, listener: int, items: Ints, scores: Floats, order: str
) -> Reasons:
    """For any items, given their scores under that order."""
    run, scores = audience.run, scores.astype(float)
    model, settings = run.model, run.settings
    if order in WITH_SECOND_MODEL:
        model, settings = second_model(run.split), second_settings(run.split)
    parts = settings.method.explain(model, audience.heard, listener, items, run.split, settings)
    if order in WITH_SECOND_MODEL:
        # The score is the match, clipped and perhaps multiplied by the amount. Parts scale alike.
        match = parts.sum(axis=1)
        parts *= np.divide(scores, match, out=np.zeros(len(match)), where=match > 0)[:, None]
    return Reasons(audience.heard.of(listener)[0], parts, scores - parts.sum(axis=1), scores)
