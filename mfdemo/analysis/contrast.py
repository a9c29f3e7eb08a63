"""An overfitted model, a tuned one and the popularity chart, on the same split."""

from typing import NamedTuple

from mfdemo.analysis.ranking import Audience
from mfdemo.analysis.run import Run, finish
from mfdemo.analysis.tuning import preset


class Column(NamedTuple):
    title: str
    audience: Audience
    order: str


def contrast(run: Run, order: str) -> list[Column]:
    right = preset("Just right", run.data, run.settings)
    overfitted = right.but(lam=right.lam / 100, k=max(right.k, 16))
    return [
        Column(
            f"Overfitted (λ = {overfitted.lam:g})", finish(run.data, overfitted).audience, order
        ),
        Column(f"Tuned (λ = {right.lam:g})", finish(run.data, right).audience, order),
        Column("Most popular", run.audience, "popular"),
    ]
