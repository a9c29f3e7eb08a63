"""Finding and merging the pairs that a table holds more than once."""

import numpy as np

from mfdemo.kernels.arrays import Flags, Floats, Ints
from mfdemo.kernels.compiling import kernel, span, unsigned
from mfdemo.kernels.rows import group


def merge(keys: Ints, partners: Ints, shape: tuple[int, int], values: Floats, add: bool) -> Flags:
    """Add each repeat's value to the first one, or let it replace that. Returns what to keep."""
    if shape[0] > shape[1]:  # few keys sort faster
        keys, partners, shape = partners, keys, shape[::-1]
    starts, firsts = group(keys, shape[0], partners)
    keep = np.ones(len(keys), np.bool_)
    if _find_firsts(starts, firsts, np.full(shape[1], -1, np.int32)):
        _, positions = group(keys, shape[0], np.arange(len(keys), dtype=np.int32))
        _merge(firsts, positions, add, values, keep)
    return keep


@kernel
def _find_firsts(starts: Ints, partners: Ints, seen_at: Ints) -> int:
    """Replace each partner by the slot where its row first had it. Returns how many repeat."""
    repeats = 0
    for row in range(len(starts) - 1):
        start = starts[row]
        for slot in span(start, starts[row + 1]):
            partner = unsigned(partners[slot])
            if seen_at[partner] < start:
                seen_at[partner] = slot
            else:
                repeats += 1
            partners[slot] = seen_at[partner]
    return repeats


@kernel
def _merge(firsts: Ints, positions: Ints, add: bool, values: Floats, keep: Flags) -> None:
    for slot, first in enumerate(firsts):
        if first != slot:
            original, repeat = positions[first], positions[slot]
            values[original] = values[repeat] + (values[original] if add else 0)
            keep[repeat] = False
