"""Where a recommender falls short: it favours the stars, and knows little of a newcomer."""

from dataclasses import dataclass, replace

import numpy as np

from mfdemo.engine.ranking import exam, popularity, top_lists
from mfdemo.engine.split import Part, random_order, split_as
from mfdemo.engine.training import Diverged, last_step
from mfdemo.kernels.arrays import Ints
from mfdemo.lessons.trials import Work
from mfdemo.recommend.lists import Audience
from mfdemo.runs import Trained

STARS = 0.05
_HISTORIES = (1, 2, 3, 5, 10, 20)
_MOST_NEWCOMERS, _FEWEST_NEWCOMERS = 400, 20


@dataclass(frozen=True)
class Stars:
    count: int
    of_places: float  # their share of the places on everyone's lists
    of_pairs: float


def stars(run: Trained, order: str) -> Stars:
    counts, audience = run.split.train.item_counts, Audience.of(run)
    famous = np.argsort(-counts, kind="stable")[: max(round(STARS * len(counts)), 1)]
    listeners = np.unique(np.linspace(0, len(run.data.listeners) - 1, 3000).astype(np.int32))
    lists, _ = top_lists(audience.quick_scorer(order), audience.left_out, listeners, len(counts))
    places = np.isin(lists, famous).sum() / max((lists >= 0).sum(), 1)
    return Stars(len(famous), float(places), float(counts[famous].sum() / counts.sum()))


@dataclass(frozen=True)
class Newcomers:
    hit_rates: dict[int, float]  # by how many of their items the model has seen
    popular: float

    @property
    def enough(self) -> int | None:
        """The shortest history from which they always do better than with a popularity chart."""
        losing = max((n for n, rate in self.hit_rates.items() if rate <= self.popular), default=0)
        return min((n for n in self.hit_rates if n > losing), default=None)


def newcomers(run: Trained, order: str) -> Work[Newcomers | None]:
    """Train again with most of some listeners' histories taken away. None if there are too few."""
    split, everyone = run.split, exam(run.split)
    lengths = split.train.listener_counts[everyone.listeners]
    histories = [n for n in _HISTORIES if len(lengths) and n <= np.median(lengths)]
    able = np.flatnonzero(lengths >= max(histories, default=0))
    count = min(len(able), len(everyone.listeners) // 5, _MOST_NEWCOMERS)
    if count < _FEWEST_NEWCOMERS or run.diverged:
        return None
    chosen = able[np.linspace(0, len(able) - 1, count).astype(int)]
    sitting = replace(
        everyone, listeners=everyone.listeners[chosen], counts=everyone.counts[chosen]
    )
    places, hit_rates = _places_in_history(run, sitting.listeners), {}
    for n in histories:
        shorter = split_as(split.pairs, np.where(places < n, split.parts, Part.UNUSED), split.seed)
        try:
            step = last_step(
                shorter, run.settings.but(iterations=int(run.step.iteration), patience=None)
            )
        except Diverged:
            return None
        audience = Audience.examined(replace(run, split=shorter, step=step))
        hit_rates[n] = sitting.quality(audience.quick_scorer(order)).hit_rate
        yield
    return Newcomers(hit_rates, sitting.quality(popularity(split)).hit_rate)


def _places_in_history(run: Trained, listeners: Ints) -> Ints:
    """Their training pairs, numbered in a random order within each listener. Other pairs get 0."""
    pairs, order = run.split.pairs, random_order(len(run.data), run.split.seed + 1)
    training = order[run.split.parts[order] == Part.TRAIN]
    theirs = training[np.isin(pairs.listeners[training], listeners)]
    theirs = theirs[np.argsort(pairs.listeners[theirs], kind="stable")]
    owners, places = pairs.listeners[theirs], np.zeros(len(pairs), np.int32)
    places[theirs] = np.arange(len(theirs)) - np.searchsorted(owners, owners)
    # Every item must keep a training pair.
    others = (
        np.bincount(pairs.items[theirs], minlength=pairs.shape[1]) < run.split.train.item_counts
    )
    orphans = theirs[~others[pairs.items[theirs]]]
    places[orphans[np.unique(pairs.items[orphans], return_index=True)[1]]] = 0
    return places
