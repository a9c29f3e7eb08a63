"""Giving each distinct id a number. Arrow's own way took longer than parsing the file."""

import numpy as np
import pyarrow as pa

from mfdemo.engine.arrays import Ints
from mfdemo.engine.fast.cores import inlined, kernel, unsigned

_MIX = np.uint64(0x9E3779B97F4A7C15)
_FULL = -1


def number_texts(cells: pa.ChunkedArray | pa.Array) -> tuple[Ints, pa.Array]:
    """A number for each cell, in order of first appearance, and the distinct texts."""
    chunks = [chunk for chunk in getattr(cells, "chunks", [cells]) if len(chunk)]
    # Eight spare bytes let the last text be read as whole words too.
    joined = pa.concat_arrays([*chunks, pa.array([" " * 8], cells.type)]).cast(pa.string())
    _, ends, content = joined.buffers()
    offsets = np.frombuffer(ends, np.int32)[: len(cells) + 1]
    words = np.ndarray(len(content) - 7, np.uint64, content, strides=(1,))  # one at every byte
    offsets.flags.writeable = words.flags.writeable = False
    numbers, room = np.empty(len(cells), np.int32), 1 << min(len(cells).bit_length(), 16)
    while True:
        slots, firsts = np.full(4 * room, -1, np.int32), np.empty(room, np.int32)
        distinct = _number(words, offsets, slots, np.empty(room, np.uint64), firsts, numbers)
        if distinct != _FULL:
            return numbers, joined.take(firsts[:distinct])
        room *= 8


def number_integers(cells: Ints) -> tuple[Ints, pa.Array] | None:
    """The same for integers, unless they lie too far apart to have a slot each."""
    least, most = int(cells.min()), int(cells.max())
    if most - least > 4 * len(cells):
        return None
    slots = np.full(most - least + 1, -1, np.int32)
    numbers, distinct = (
        np.empty(len(cells), np.int32),
        np.empty(min(len(cells), len(slots)), np.int64),
    )
    return numbers, pa.array(distinct[: _number_by_slot(cells, least, slots, distinct, numbers)])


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


@inlined
def _word(words: Ints, at: int, end: int) -> np.uint64:
    """Up to eight bytes from `at`, with zeros for those from `end` on. Assumes little-endian."""
    spare = np.uint64(8 * max(at + 8 - end, 0))
    return np.uint64(words[unsigned(at)]) << spare if at < end else np.uint64(0)


@inlined
def _same(words: Ints, offsets: Ints, row: int, other: int) -> bool:
    start, end = offsets[row], offsets[row + 1]
    shift = offsets[other] - start
    if offsets[other + 1] - shift != end:
        return False
    for at in range(start, end, 8):
        if _word(words, at, end) != _word(words, at + shift, end + shift):
            return False
    return True


@kernel
def _number(
    words: Ints, offsets: Ints, slots: Ints, keys: Ints, firsts: Ints, numbers: Ints
) -> int:
    """A hash table with open addressing. Returns the count of distinct texts, or _FULL."""
    distinct, mask, shift = 0, np.uint64(len(slots) - 1), np.uint64(64 - round(np.log2(len(slots))))
    for row in range(len(numbers)):
        start, end = offsets[row], offsets[row + 1]
        # The key of a text under eight bytes is the text itself, with its length in the low byte.
        short, key = end - start < 8, _word(words, start, end)
        for at in range(start + 8, end, 8):
            key = ((key ^ key >> np.uint64(29)) * _MIX) ^ _word(words, at, end)
        key = (
            key | np.uint64(end - start)
            if short
            else (key ^ key >> np.uint64(29)) * _MIX | np.uint64(8)
        )
        slot = (key ^ key >> np.uint64(32)) * _MIX >> shift  # the top bits are the best mixed
        while slots[slot] >= 0:
            number = unsigned(slots[slot])
            if keys[number] == key and (short or _same(words, offsets, row, firsts[number])):
                break
            slot = slot + np.uint64(1) & mask
        if slots[slot] < 0:
            if distinct == len(firsts):
                return _FULL
            slots[slot], keys[distinct], firsts[distinct] = distinct, key, row
            distinct += 1
        numbers[row] = slots[slot]
    return distinct
