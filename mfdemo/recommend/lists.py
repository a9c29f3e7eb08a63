"""From a model to a list.

A list for a person holds nothing that they have played or rated. In an exam their held-out items
compete too, so that we can see whether the model finds them.
"""

from dataclasses import dataclass, replace

import numpy as np

from mfdemo.data.dataset import Data
from mfdemo.engine import ranking
from mfdemo.engine.model import Model, Posterior
from mfdemo.engine.ranking import LIST_LENGTH, Quality, Scorer
from mfdemo.engine.settings import Settings
from mfdemo.engine.split import Part
from mfdemo.kernels.arrays import Flags, Floats, Ints
from mfdemo.kernels.rows import Rows
from mfdemo.recommend.second_model import second_model
from mfdemo.runs import Trained

OWN, POPULAR = "predicted", "popular"
ORDERS = {
    OWN: "This model",
    "expected": "This model × a second model",
    "chance": "A second model alone",
    POPULAR: "Popularity chart",
}
WITH_SECOND_MODEL = ("expected", "chance")
_LEAST_MATCH = 1e-6


def orders_for(settings: Settings) -> list[str]:
    """Only a predicted amount can be multiplied by the second model's match."""
    amounts = settings.method.predicts_amounts
    return [order for order in ORDERS if amounts or order != "expected"]


@dataclass(frozen=True, eq=False)
class Top:
    """One listener's list, best first."""

    order: str
    items: Ints
    scores: Floats  # what it is sorted by
    amounts: Floats | None  # predicted plays or ratings, if the model predicts them
    interval: tuple[Floats, Floats] | None  # Bayesian PMF's 90%, in plays or ratings
    hidden: Floats  # in an exam, the held-out value of each item, or NaN
    hits: Flags


@dataclass(frozen=True, eq=False)
class Audience:
    """Listeners to recommend to: those of the run, or one who was just folded in."""

    run: Trained
    model: Model
    heard: Rows  # what the model has seen of them
    left_out: Rows
    held_out: Rows | None = None  # in an exam
    second: Model | None = None  # the second model's view of a newcomer

    @classmethod
    def of(cls, run: Trained) -> "Audience":
        return cls(run, run.model, run.split.train.by_listener, run.split.pairs.by_listener)

    @classmethod
    def examined(cls, run: Trained, model: Model | None = None) -> "Audience":
        """Under the run's own model, or that of another step."""
        split = run.split
        heard, left_out = split.train.by_listener, ranking.outside(split, Part.HOLDOUT)
        return cls(run, model or run.model, heard, left_out, split.holdout.by_listener)

    @property
    def data(self) -> Data:
        return self.run.data

    def scorer(self, order: str) -> Scorer:
        if order not in orders_for(self.run.settings):
            allowed = ", ".join(map(repr, orders_for(self.run.settings)))
            raise ValueError(f"order must be one of {allowed}, not {order!r}.")
        if order == OWN:
            alone = len(self.model.draws) == 1
            return self.model.factors if alone else self.model.predict_all_items
        if order == POPULAR:
            return ranking.popularity(self.run.split)
        second = self.second or second_model(self.run.split)
        # Ratings below zero are counted from the lowest, or a good match would hurt.
        floor = np.float32(min(self.run.split.train.lowest, 0))

        def with_second_model(listeners: Ints) -> Floats:
            match = second.predict_all_items(listeners).clip(_LEAST_MATCH, 1)
            if order == "chance":
                return match
            return match * (
                self.data.from_model_scale(self.model.predict_all_items(listeners)) - floor
            )

        return with_second_model

    def top(self, listener: int, order: str = OWN, n: int = LIST_LENGTH) -> Top:
        one, data = np.array([listener], np.int32), self.data
        lists, scores = ranking.top_lists(
            self.scorer(order), self.left_out, one, len(data.items), n
        )
        items, scores = lists[lists >= 0], scores[lists >= 0]
        pairs, interval = (np.full_like(items, listener), items), None
        if isinstance(self.model, Posterior):
            low, high = self.model.interval(*pairs)
            interval = data.as_shown(low), data.as_shown(high)
        hidden = np.full(len(data.items), np.nan, np.float32)
        if self.held_out:
            held, values = self.held_out.of(listener)
            hidden[held] = values
        hits = hidden[items] >= self.run.split.train.least_liked
        return Top(order, items, scores, self.amounts(*pairs), interval, hidden[items], hits)

    def amounts(self, listeners: Ints, items: Ints) -> Floats | None:
        """Predicted plays or ratings, if the model predicts them."""
        if not self.run.settings.method.predicts_amounts:
            return None
        return self.data.as_shown(self.model.predict(listeners, items))

    def fans(self, item: int, n: int) -> tuple[Ints, Floats]:
        """The listeners who score an item highest, of those who don't know it, and the scores."""
        pairs = self.run.split.pairs
        strangers = np.ones(pairs.shape[0], bool)
        strangers[pairs.by_item.of(item)[0]] = False
        listeners = np.flatnonzero(strangers).astype(np.int32)
        scores = self.model.predict(listeners, np.full_like(listeners, item))
        best = np.argsort(-scores, kind="stable")[:n]
        return listeners[best], scores[best]

    def to_find(self, listener: int) -> int:
        """How many of the listener's held-out items would be hits."""
        values = self.run.split.holdout.by_listener.of(listener)[1]
        return int((values >= self.run.split.train.least_liked).sum())

    def quick_scorer(self, order: str) -> Scorer:
        """For many listeners at a time."""
        return replace(self, model=self.model.flattened()).scorer(order)

    def quality(
        self, order: str = OWN, most: int | None = None, part: Part = Part.HOLDOUT
    ) -> Quality:
        return ranking.exam(self.run.split, part, most).quality(self.quick_scorer(order))


def nothing_left(data: Data) -> str:
    words = data.words
    return f"This listener has {words.verb} every {words.item}, so there is nothing new to suggest."
