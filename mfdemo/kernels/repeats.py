"""What a table holds more than once: the same id, or the same pair."""

import numpy as np

from mfdemo.kernels.arrays import Flags, Floats, Ints
from mfdemo.kernels.compiling import kernel, span, unsigned
from mfdemo.kernels.rows import group


def number_integers(cells: Ints) -> tuple[Ints, Ints] | None:
    """A number for each cell, and the distinct cells. None if they lie too far apart."""
    least, most = int(cells.min()), int(cells.max())
    if most - least > 4 * len(cells):
        return None
    slots, numbers = np.full(most - least + 1, -1, np.int32), np.empty(len(cells), np.int32)
    distinct = np.empty(min(len(cells), len(slots)), np.int64)
    return numbers, distinct[: _number_by_slot(cells, least, slots, distinct, numbers)]


@kernel
def _number_by_slot(cells: Ints, least: int, slots: Ints, distinct: Ints, numbers: Ints) -> int:
    found = 0
    for row in range(len(cells)):
        slot = unsigned(cells[row] - least)
        if slots[slot] < 0:
            slots[slot], distinct[found] = found, cells[row]
            found += 1
        numbers[row] = slots[slot]
    return found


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
