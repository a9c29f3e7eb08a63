"""Keeping each listener's n best items while scores stream past.

A podium is a heap with its worst entry first. An entry is one int64, with the score in its upper
half and the item in its lower, so one comparison orders by score, and gives ties to earlier items.
"""

from typing import Any

import numpy as np

from mfdemo.kernels.arrays import Floats, Ints
from mfdemo.kernels.compiling import inlined, kernel

_LOW_HALF, _MAGNITUDE = 0xFFFFFFFF, 0x7FFFFFFF
_VACANT = (-0x7F800001 << 32) | _LOW_HALF  # a score of −∞ for item 0, which any finite score beats


def empty(listeners: int, n: int) -> Ints:
    return np.full((listeners, n), _VACANT, np.int64)


def results(podiums: Ints) -> tuple[Ints, Floats]:
    """Items and scores, best first. A vacant place has the item −1."""
    podiums.sort(axis=1)
    items, scores = np.empty(podiums.shape, np.int32), np.empty(podiums.shape, np.float32)
    _unpack(podiums, items, scores)
    return items, scores


@inlined
def _in_order(bits: Any) -> int:
    """A float's bits rise with it, once a negative one's are flipped. This is its own inverse."""
    return bits ^ ((bits >> 31) & _MAGNITUDE)


@inlined
def score_of(entry: int) -> np.float32:
    return np.int32(_in_order(entry >> 32)).view(np.float32)


@inlined
def offer(podiums: Ints, row: int, item: int, score: np.float32) -> None:
    """Put the item in place of the worst entry, if it is better."""
    bits = np.float32(score + np.float32(0)).view(np.int32)  # adding 0 turns −0 into 0
    entry = (_in_order(np.int64(bits)) << 32) | (_LOW_HALF - item)
    if entry <= podiums[row, 0]:
        return
    one, last = np.uint64(1), np.uint64(podiums.shape[1] - 1)
    at, child = np.uint64(0), one
    while child <= last:
        child += np.uint64(podiums[row, min(child + one, last)] < podiums[row, child])
        if entry < podiums[row, child]:
            break
        podiums[row, at] = podiums[row, child]
        at, child = child, child + child + one
    podiums[row, at] = entry


@kernel
def offer_all(podiums: Ints, scores: Floats) -> None:
    for row in range(len(scores)):
        bar = score_of(podiums[row, 0])
        for item in range(scores.shape[1]):
            if scores[row, item] > bar:
                offer(podiums, row, item, scores[row, item])
                bar = score_of(podiums[row, 0])


@kernel
def _unpack(podiums: Ints, items: Ints, scores: Floats) -> None:
    n = podiums.shape[1]
    for row in range(len(podiums)):
        for place in range(n):
            entry = podiums[row, n - 1 - place]
            items[row, place] = -1 if entry == _VACANT else _LOW_HALF - (entry & _LOW_HALF)
            scores[row, place] = score_of(entry)
