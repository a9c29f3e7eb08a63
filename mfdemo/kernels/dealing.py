"""Shuffling pairs, and dealing them into parts and tiles."""

import numpy as np

from mfdemo.kernels.arrays import Floats, Ints
from mfdemo.kernels.compiling import kernel, span, unsigned

# Knuth's 64-bit linear congruential generator, whose upper half is ample for a shuffle.
_MULTIPLIER, _INCREMENT = np.uint64(6364136223846793005), np.uint64(1442695040888963407)
_HALF = np.uint64(32)


@kernel
def shuffle(order: Ints, uniforms: Floats) -> None:
    """Fisher–Yates, several times faster than NumPy's since the random numbers come in bulk."""
    for last in range(len(order)):
        pick = unsigned(uniforms[last] * (last + 1))
        order[last], order[pick] = order[pick], order[last]


@kernel
def set_aside(
    listeners: Ints, items: Ints, listeners_left: Ints, items_left: Ints, parts: Ints,
    part: int, candidates: Ints, wanted: int,
) -> int:  # fmt: skip
    """Move up to `wanted` training pairs to `part`. Returns how many candidates it used up."""
    for used, pair in enumerate(candidates):
        if wanted == 0:
            return used
        u, i = listeners[pair], items[pair]
        if parts[pair] == 0 and listeners_left[u] > 1 and items_left[i] > 1:
            parts[pair] = part
            listeners_left[u] -= 1
            items_left[i] -= 1
            wanted -= 1
    return len(candidates)


@kernel
def locate(
    listeners: Ints, items: Ints, rows: Ints, columns: Ints, tiles: Ints, part: int, parts: int
) -> None:
    for pair in span(len(tiles) * part // parts, len(tiles) * (part + 1) // parts):
        tiles[pair] = rows[unsigned(listeners[pair])] + columns[unsigned(items[pair])]


@kernel
def shuffle_pairs(
    listeners: Ints, items: Ints, values: Floats, first: int, last: int, state: np.uint64
) -> None:
    """Fisher–Yates, in place."""
    for a in span(first, last):
        state = state * _MULTIPLIER + _INCREMENT
        b = unsigned(
            first + np.int64((state >> _HALF) * np.uint64(np.int64(a) - first + 1) >> _HALF)
        )
        listeners[a], listeners[b] = listeners[b], listeners[a]
        items[a], items[b] = items[b], items[a]
        values[a], values[b] = values[b], values[a]
