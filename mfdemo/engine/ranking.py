"""An exam for lists: rank every item for each listener, and look for their hidden ones."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mfdemo.engine.cache import notebook, remembered
from mfdemo.engine.model import Factors, Side
from mfdemo.engine.split import Part, Split
from mfdemo.kernels import podium, scanning
from mfdemo.kernels.arrays import Floats, Ints
from mfdemo.kernels.cores import for_each, one_blas_thread
from mfdemo.kernels.rows import Rows
from mfdemo.pausing import checkpoint

# Factors, which is quickest; or listeners → a new array, with a row of item scores for each.
Scorer = Factors | Callable[[Ints], Floats]

_PRODUCTS_BETWEEN_PAUSES, _NUMPY_EFFORT = 10**10, 400  # a score in NumPy costs so many
LIST_LENGTH = 10
_BLOCK_CELLS = 1 << 18  # the whole table of scores is never built
_QUICK_CELLS, _QUICK_LISTENERS = 30_000_000, (200, 3000)


@dataclass(frozen=True)
class Quality:
    recall: float  # of a listener's hidden items, the share on their list
    ndcg: float  # like recall, but a hit counts for more near the top
    hit_rate: float  # the share of listeners with at least one hit
    coverage: float  # the share of all items that are on someone's list
    listeners: int


@dataclass(frozen=True, eq=False)
class Exam:
    listeners: Ints  # who sit it
    counts: Ints  # how many items each of them could find
    wanted: Ints  # listener × number of items + item, sorted
    left_out: Rows  # what may not be on each listener's list
    items: int
    sampled: bool

    def quality(self, scorer: Scorer) -> Quality:
        width = _NUMPY_EFFORT if callable(scorer) else scorer.k
        pieces = 1 + len(self.listeners) * self.items * width // _PRODUCTS_BETWEEN_PAUSES
        lists = []
        for some in np.array_split(self.listeners, pieces):
            checkpoint()
            lists.append(top_lists(scorer, self.left_out, some, self.items)[0])
        return self.mark(np.concatenate(lists))

    def mark(self, lists: Ints) -> Quality:
        if not len(lists):
            return Quality(np.nan, np.nan, np.nan, np.nan, 0)
        listed = self.listeners[:, None].astype(np.int64) * self.items + lists
        nearest = self.wanted.take(np.searchsorted(self.wanted, listed), mode="clip")
        hits = (nearest == listed) & (lists >= 0)
        gains = 1 / np.log2(np.arange(lists.shape[1]) + 2)
        ideal = np.cumsum(gains)[np.minimum(self.counts, len(gains)) - 1]
        return Quality(
            recall=float(np.mean(hits.sum(axis=1) / self.counts)),
            ndcg=float(np.mean((hits * gains).sum(axis=1) / ideal)),
            hit_rate=float(hits.any(axis=1).mean()),
            coverage=np.count_nonzero(np.bincount(lists[lists >= 0])) / self.items,
            listeners=len(lists),
        )


def exam(split: Split, part: Part = Part.HOLDOUT, most: int | None = None) -> Exam:
    """For everyone with something to find in `part`, or an even sample that is quick to rank."""
    key, items = ("exam", part, most), split.pairs.shape[1]
    if key not in notebook(split):
        hidden = split.part(part)
        # A model is fitted to all its training pairs, so there the low ratings count too.
        least = -np.inf if part is Part.TRAIN else split.train.least_liked
        wanted = hidden.take(hidden.values >= least)
        listeners = np.flatnonzero(wanted.listener_counts).astype(np.int32)
        most = most or int(np.clip(_QUICK_CELLS // items, *_QUICK_LISTENERS))
        if sampled := len(listeners) > most:
            listeners = listeners[np.linspace(0, len(listeners) - 1, most).astype(int)]
            wanted = wanted.take(np.isin(wanted.listeners, listeners))
        keys = np.sort(wanted.listeners.astype(np.int64) * items + wanted.items)
        counts = wanted.listener_counts[listeners]
        notebook(split)[key] = Exam(listeners, counts, keys, outside(split, part), items, sampled)
    return notebook(split)[key]


def outside(split: Split, part: Part) -> Rows:
    """Each listener's pairs in all the other parts."""
    kept, key = notebook(split), ("outside", part)
    if key not in kept:
        kept[key] = split.pairs.take(split.parts != part.value).by_listener
    return kept[key]


@remembered
def popularity(split: Split) -> Factors:
    """A chart that is the same for everyone: u is 1, and v is an item's training pairs."""
    everyone = np.ones((split.pairs.shape[0], 1))
    return Factors(Side.of(everyone), Side.of(split.train.item_counts[:, None].astype(float)), k=1)


def top_lists(
    scorer: Scorer, left_out: Rows, listeners: Ints, items: int, n: int = LIST_LENGTH
) -> tuple[Ints, Floats]:
    """Each listener's n best items, padded with −1, and their scores. Earlier items win ties."""
    best = podium.empty(len(listeners), min(n, items))
    if not best.size:
        return podium.results(best)
    if isinstance(scorer, Factors):
        U, V = scorer.listeners.lanes, _catalogue(scorer)
        scanning.fill(best, U, V, left_out, listeners.astype(np.int32, copy=False))
        lists, scores = podium.results(best)
        if scorer.biased:  # the same for every item, so it plays no part in the order
            scores += scorer.listeners.biases[listeners, None] + np.float32(scorer.offset)
        return lists, scores
    size = max(_BLOCK_CELLS // items, 1)

    def list_block(first: int) -> None:
        block = listeners[first : first + size]
        scores = np.ascontiguousarray(scorer(block), np.float32)
        known = left_out.partners[left_out.positions(block)]
        scores[np.arange(len(block)).repeat(left_out.counts[block]), known] = -np.inf
        podium.offer_all(best[first : first + size], scores)

    with one_blas_thread:
        for_each(list_block, range(0, len(listeners), size), work=len(listeners) * items * 10)
    return podium.results(best)


@remembered
def _catalogue(factors: Factors) -> scanning.Catalogue:
    items = factors.items
    return scanning.catalogue(items.lanes, items.biases, factors.k, factors.listeners.lanes)
