"""An overfitted model, a tuned one and the popularity chart, on the same split."""

from typing import NamedTuple

from mfdemo.lessons.tuning import preset
from mfdemo.recommend.lists import Audience
from mfdemo.runs import Trained, train_to_end


class Column(NamedTuple):
    title: str
    audience: Audience
    order: str


def contrast(run: Trained, order: str) -> list[Column]:
    right = preset("Just right", run.data, run.settings)
    overfitted = right.but(lam=right.lam / 100, k=max(right.k, 16))
    over, tuned = (Audience.of(train_to_end(run.data, chosen)) for chosen in (overfitted, right))
    return [
        Column(f"Overfitted (λ = {overfitted.lam:g})", over, order),
        Column(f"Tuned (λ = {right.lam:g})", tuned, order),
        Column("Most popular", Audience.of(run), "popular"),
    ]
