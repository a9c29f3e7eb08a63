"""How good the lists are, over all listeners and all the items that each has not heard."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mfdemo.data.dataset import Data
from mfdemo.engine.chance import chance_of
from mfdemo.engine.pairs import Pairs
from mfdemo.kernels.arrays import Ints
from mfdemo.kernels.cores import for_each, one_blas_thread
from mfdemo.recommend.lists import LIST_LENGTH, ORDERS, Audience, ItemScores, is_hit, order_label

_BLOCK_CELLS = 1 << 17  # scores held at a time; the whole table is never built
_FEWEST_IN_BLOCK = 16
_MOST_CELLS = 2_000_000_000

RMSE_IS_NOT_QUALITY = (
    "A low RMSE and a good list are different things: RMSE only checks the amounts for what "
    "people chose, while a list has to guess what they will choose."
)


@dataclass(frozen=True)
class Quality:
    recall: float  # of a listener's held-out items, the share on their list
    ndcg: float  # like recall, but a hit counts for more near the top
    hit_rate: float  # the share of listeners with at least one hit
    coverage: float  # the share of all items that are on someone's list
    listeners: int


def list_quality(
    audience: Audience, orders: Sequence[str] = ORDERS, most: int | None = None
) -> dict[str, Quality]:
    """Each order's quality, over every listener with a hit to find or an even sample of `most`."""
    holdout = audience.split.holdout
    wanted = holdout.take(is_hit(holdout.values, audience.data, audience.split))
    listeners = np.flatnonzero(wanted.listener_counts).astype(np.int32)
    if most and len(listeners) > most:
        listeners = listeners[np.linspace(0, len(listeners) - 1, most).astype(int)]
    lists = top_lists(audience, listeners, orders)
    return {order: measure(lists[order], listeners, wanted) for order in orders}


def affordable_listeners(data: Data) -> int:
    """How many listeners can be ranked in a few seconds. For most data, that is all of them."""
    return _MOST_CELLS // len(data.items)


def top_lists(audience: Audience, listeners: Ints, orders: Sequence[str]) -> dict[str, Ints]:
    """Each listener's top ten under each order, padded with −1."""
    items = len(audience.data.items)
    lists: dict[str, Ints] = {
        order: np.empty((len(listeners), min(LIST_LENGTH, items)), np.int32) for order in orders
    }
    block = max(_BLOCK_CELLS // items, _FEWEST_IN_BLOCK)
    audience = replace(audience, model=audience.model.flattened())

    def list_block(first: int) -> None:
        scores = ItemScores(audience, listeners[first : first + block])
        for order in orders:
            lists[order][first : first + block] = scores.top(order)

    with one_blas_thread:
        chance_of(audience.split)  # fit it once, before the threads ask for it
        for_each(list_block, range(0, len(listeners), block), work=len(listeners) * items * 10)
    return lists


def measure(lists: Ints, listeners: Ints, wanted: Pairs) -> Quality:
    """Measures `lists`, a row for each of `listeners`, against the pairs that they should find."""
    if not len(listeners):
        return Quality(np.nan, np.nan, np.nan, np.nan, 0)
    items = wanted.shape[1]
    keys = np.sort(wanted.listeners.astype(np.int64) * items + wanted.items)
    listed = listeners[:, None].astype(np.int64) * items + lists
    hits = (keys[np.searchsorted(keys, listed).clip(max=len(keys) - 1)] == listed) & (lists >= 0)
    counts = wanted.listener_counts[listeners]
    gains = 1 / np.log2(np.arange(lists.shape[1]) + 2)
    ideal = np.cumsum(gains)[np.minimum(counts, len(gains)) - 1]
    return Quality(
        recall=float(np.mean(hits.sum(axis=1) / counts)),
        ndcg=float(np.mean((hits * gains).sum(axis=1) / ideal)),
        hit_rate=float(hits.any(axis=1).mean()),
        coverage=np.count_nonzero(np.bincount(lists[lists >= 0])) / items,
        listeners=len(listeners),
    )


def in_a_sentence(quality: dict[str, Quality], order: str, data: Data) -> str:
    ours, popular = quality[order], quality["popular"]
    if not ours.listeners:
        return "Nothing was held out, so the lists can't be checked."
    hidden = "really played" if data.kind == "plays" else "really liked"
    best = max(quality, key=lambda name: quality[name].ndcg)
    return (
        f"For {ours.hit_rate:.0%} of listeners, the top ten holds something that they {hidden} "
        f"but the model never saw, against {popular.hit_rate:.0%} for a most-popular chart"
        + (
            "."
            if best == order
            else f"; the order that scores best here is “{order_label(best, data)}”."
        )
    )
