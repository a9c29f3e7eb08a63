"""Adding a listener without retraining: solve for their vector while the items stay frozen."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from mfdemo.data.dataset import Data
from mfdemo.english import unaccented
from mfdemo.kernels.rows import Rows
from mfdemo.recommend.lists import OWN, WITH_SECOND_MODEL, Audience
from mfdemo.recommend.second_model import second_model, second_settings
from mfdemo.runs import Trained

# How much someone plays or likes an item → a quantile of the training values.
LEVELS = {
    "plays": {"a lot": 0.9, "often": 0.6, "a little": 0.2},
    "ratings": {"a lot": 0.95, "somewhat": 0.5, "not at all": 0.05},
}


def fold_in(run: Trained, picks: Mapping[int, float], order: str = OWN) -> Audience:
    """An audience of one, listener 0, from item numbers and their plays or ratings."""
    items = np.array(list(picks), np.int32)
    values = run.data.to_model_scale(np.array(list(picks.values()), float))
    picked = Rows(np.array([0, len(items)]), items, values)
    # A model of "whether" would take any rating for a vote in favour, so it hears only the likes.
    likes = values >= run.split.train.least_liked
    liked = Rows(np.array([0, likes.sum()]), items[likes], values[likes])
    method, split = run.settings.method, run.split
    heard, second = picked if method.predicts_amounts else liked, None
    if order in WITH_SECOND_MODEL:
        heard, settings = liked, second_settings(split)
        second = settings.method.fold_in(second_model(split), liked, split, settings)
    model = method.fold_in(
        run.model, picked if method.predicts_amounts else liked, split, run.settings
    )
    return Audience(run, model, heard, picked, second=second)


def likes_any(run: Trained, picks: Mapping[int, float]) -> bool:
    values = run.data.to_model_scale(np.array(list(picks.values()), float))
    return bool((values >= run.split.train.least_liked).any())


def why_popular(run: Trained, picks: Mapping[int, float]) -> str | None:
    """Why a newcomer gets the popularity chart, if they do."""
    if likes_any(run, picks):
        return None
    state = "Nothing that you like is picked yet" if picks else "Nothing is picked yet"
    items = f"{run.data.words.item}s"
    return f"{state}, so this is the most popular list. Pick a few {items} that you like."


def amount_of(level: str, run: Trained) -> float:
    """What "a lot" means in this data's plays or ratings."""
    values = run.split.train.values
    typical = np.quantile(values[:: len(values) // 50_000 + 1], [LEVELS[run.data.kind][level]])
    return float(run.data.from_model_scale(typical)[0])


@dataclass(frozen=True)
class Match:
    picks: dict[int, float]
    unmatched: list[str]  # most played first


def match_history(history: Data, data: Data) -> Match:
    """One person's plays, matched to this data's items by name, whatever the case and accents."""
    exact = {name: number for number, name in enumerate(data.names.tolist())}
    loose: dict[str, int] = {}
    for number in np.argsort(-data.pairs.item_counts, kind="stable").tolist():
        loose.setdefault(loosely(data.names[number]), number)
    picks: dict[int, float] = {}
    unmatched = []
    order = np.argsort(-history.values, kind="stable")
    names = history.names.take(history.pair_items[order]).tolist()
    for name, plays in zip(names, history.values[order].tolist(), strict=True):
        found = exact.get(name, loose.get(loosely(name)))
        if found is None:
            unmatched.append(name)
        else:
            picks[found] = picks.get(found, 0) + plays
    if data.kind == "ratings" and picks:
        # Plays aren't ratings: rank them, and spread them over the upper half of the ratings.
        ranks = np.argsort(np.argsort(list(picks.values()))) + 1
        ratings = np.quantile(data.values, 0.5 + 0.5 * ranks / len(ranks))
        picks = dict(zip(picks, ratings.tolist(), strict=True))
    return Match(picks, unmatched)


def loosely(name: str) -> str:
    return " ".join(unaccented(name.casefold()).split())
