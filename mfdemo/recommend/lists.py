"""From predictions to a list.

The model sees only what was played, so it knows how much someone would play an artist, not
whether they would. The default order multiplies the two: chance × predicted plays.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mfdemo.data.dataset import Data
from mfdemo.engine.chance import chance_of
from mfdemo.engine.model import Model, Posterior
from mfdemo.engine.split import Split
from mfdemo.kernels.arrays import Flags, Floats, Ints
from mfdemo.kernels.rows import Rows
from mfdemo.runs import Trained

ORDERS = ("expected", "predicted", "chance", "popular")
LIST_LENGTH = 10
_LEAST_CHANCE = 1e-6
_WELL_FILLED = 0.25
_SHORT_LIST = 50  # for which picking the best again and again beats sorting


def order_label(order: str, data: Data) -> str:
    value = data.words.value
    return {
        "expected": "Expected plays" if data.kind == "plays" else "Chance × rating",
        "predicted": f"Predicted {value}",
        "chance": "Chance",
        "popular": "Most popular",
    }[order]


def default_order(data: Data) -> str:
    if data.all_equal:
        return "chance"
    # Where people were asked to rate nearly everything, what they rated says nothing of taste.
    asked = data.kind == "ratings" and (data.density > _WELL_FILLED or data.about.true_rank)
    return "predicted" if asked else "expected"


@dataclass(frozen=True, eq=False)
class Top:
    """One listener's list, best first."""

    items: Ints
    scores: Floats
    hits: Flags
    interval: tuple[Floats, Floats] | None  # Bayesian PMF's 90%, in plays or ratings
    _all: "ItemScores"

    @property
    def chances(self) -> Floats:
        return self._all.chance[0, self.items]

    @property
    def amounts(self) -> Floats:
        return self._all.amount[0, self.items]


@dataclass(frozen=True, eq=False)
class Audience:
    """Listeners to recommend to: those of the training data, or one who was just folded in."""

    data: Data
    split: Split
    model: Model
    heard: Rows
    folded_chance: Floats | None = None

    @classmethod
    def of(cls, run: Trained, model: Model | None = None) -> "Audience":
        """The run's listeners, under its own model or that of another step."""
        return cls(run.data, run.split, model or run.model, run.split.train.by_listener)

    @property
    def chance_vectors(self) -> Floats:
        return chance_of(self.split).X if self.folded_chance is None else self.folded_chance

    def top(self, listener: int, order: str, n: int = LIST_LENGTH) -> Top:
        scores = ItemScores(self, np.array([listener], np.int32))
        items = scores.top(order, n)[0]
        items = items[items >= 0]
        interval = None
        if isinstance(self.model, Posterior):
            low, high = self.model.interval(np.full_like(items, listener), items)
            interval = self.data.from_model_scale(low), self.data.from_model_scale(high)
        hits = (items[:, None] == self.hits(listener)).any(axis=1)
        return Top(items, scores.by(order)[0, items], hits, interval, scores)

    def hits(self, listener: int) -> Ints:
        """The listener's held-out items that a good list would hold."""
        if self.folded_chance is not None:
            return np.empty(0, np.int32)
        items, values = self.split.holdout.by_listener.of(listener)
        return items[is_hit(values, self.data, self.split)]


def is_hit(values: Floats, data: Data, split: Split) -> Flags:
    """Any held-out play is a hit. A held-out rating is one if it is at least average."""
    return values >= (split.train.mean if data.kind == "ratings" else -np.inf)


@dataclass(frozen=True, eq=False)
class ItemScores:
    """Every item's score for a block of listeners. Each part is worked out when first needed."""

    audience: Audience
    listeners: Ints

    @cached_property
    def predicted(self) -> Floats:
        return self.audience.model.predict_all_items(self.listeners)

    @cached_property
    def amount(self) -> Floats:
        """Predicted plays, or the predicted rating."""
        return self.audience.data.from_model_scale(self.predicted)

    @cached_property
    def chance(self) -> Floats:
        raw = self.audience.chance_vectors[self.listeners] @ chance_of(self.audience.split).Y.T
        return raw.clip(_LEAST_CHANCE, 1, out=raw)

    def by(self, order: str) -> Floats:
        split = self.audience.split
        if order == "expected":
            # Ratings below zero are counted from the lowest, or a good chance would hurt.
            floor = chance_of(split).confidence.floor
            return self.chance * (self.amount - floor if floor else self.amount)
        if order == "predicted":
            return self.predicted
        if order == "chance":
            return self.chance
        if order == "popular":
            counts = split.train.item_counts.astype(np.float32)
            return np.broadcast_to(counts, (len(self.listeners), len(counts)))
        raise ValueError(f"order must be one of {', '.join(map(repr, ORDERS))}, not {order!r}.")

    def top(self, order: str, n: int = LIST_LENGTH) -> Ints:
        return top_unheard(self.by(order), self.audience.heard, self.listeners, n)


def top_unheard(scores: Floats, heard: Rows, listeners: Ints, n: int) -> Ints:
    """For each listener's row, the n best items outside `heard`, padded with −1."""
    scores, rows = np.array(scores, np.float32, order="C"), np.arange(len(scores))
    played = heard.partners[heard.positions(listeners)]
    scores[rows.repeat(heard.counts[listeners]), played] = -np.inf
    if n > _SHORT_LIST:
        best = np.argsort(-scores, kind="stable")[:, :n]
        return np.where(scores[rows[:, None], best] > -np.inf, best, -1).astype(np.int32)
    best = np.empty((len(scores), min(n, scores.shape[1])), np.int32)
    for place in range(best.shape[1]):
        items = scores.argmax(axis=1)
        best[:, place] = np.where(scores[rows, items] > -np.inf, items, -1)
        scores[rows, items] = -np.inf
    return best


def nothing_left(data: Data) -> str:
    words = data.words
    return f"This listener has {words.verb} every {words.item}, so there is nothing new to suggest."
