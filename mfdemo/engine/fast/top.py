"""The best few items in each row of scores."""

import numpy as np

from mfdemo.engine.arrays import Floats, Ints
from mfdemo.engine.fast.cores import kernel
from mfdemo.engine.pairs import Rows


def top_unheard(scores: Floats, heard: Rows, listeners: Ints, n: int) -> Ints:
    """For each listener's row, the n best items outside `heard`, padded with −1.

    Ties go to the earlier item.
    """
    n = min(n, scores.shape[1])
    best = np.full((len(scores), n), -1, np.int32)
    if n:
        scores = np.array(scores, np.float32, order="C")
        _top(scores, heard.starts, heard.partners, listeners, best, np.empty(n, np.float32))
    return best


@kernel
def _top(
    scores: Floats, starts: Ints, heard: Ints, listeners: Ints, best: Ints, leading: Floats
) -> None:
    n = len(leading)
    for row, listener in enumerate(listeners):
        for pair in range(starts[listener], starts[listener + 1]):
            scores[row, heard[pair]] = -np.inf
        for place in range(n):
            leading[place] = -np.inf
        bar = leading[n - 1]
        for item in range(scores.shape[1]):
            score = scores[row, item]
            if score > bar:
                place = n - 1
                while place > 0 and leading[place - 1] < score:
                    leading[place], best[row, place] = leading[place - 1], best[row, place - 1]
                    place -= 1
                leading[place], best[row, place] = score, item
                bar = leading[n - 1]
