"""Every listener's list, a block of listeners at a time, so that memory stays bounded."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mfdemo.engine.ranking import LIST_LENGTH, top_lists
from mfdemo.kernels.arrays import Floats, Ints
from mfdemo.kernels.cores import THREADS
from mfdemo.kernels.scanning import TEAM
from mfdemo.recommend.lists import OWN, Audience
from mfdemo.runs import Trained

# A block takes a few tenths of a second: so many multiplications, or so many scores in NumPy.
_MOST_PRODUCTS, _MOST_SCORES = 20_000_000_000, 50_000_000
_MOST_ROWS = 500_000


@dataclass(frozen=True, eq=False)
class Block:
    """A row for each place on some listeners' lists."""

    listeners: Ints
    ranks: Ints  # from 1
    items: Ints
    scores: Floats
    done: float  # the share of all listeners, with this block


def in_blocks(
    run: Trained, order: str = OWN, n: int = LIST_LENGTH, most_rows: int = _MOST_ROWS
) -> Iterator[Block]:
    """Lists of what each listener has not played or rated. To cancel, stop asking."""
    audience, (everyone, items) = Audience.of(run), run.split.pairs.shape
    scorer = audience.quick_scorer(order)
    scores = _MOST_SCORES if callable(scorer) else _MOST_PRODUCTS // max(scorer.k, 16)
    size = max(min(scores // items, most_rows // max(min(n, items), 1)), TEAM * THREADS)
    for first in range(0, everyone, size):
        last = min(first + size, everyone)
        listeners = np.arange(first, last, dtype=np.int32)
        lists, leading = top_lists(scorer, audience.left_out, listeners, items, n)
        filled = lists >= 0
        rows, places = np.nonzero(filled)
        yield Block(listeners[rows], places + 1, lists[filled], leading[filled], last / everyone)
