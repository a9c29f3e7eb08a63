"""Finding many ids among the known ones. Each gives its position, or −1."""

from typing import NamedTuple

import numpy as np

from mfdemo.kernels.arrays import Ints
from mfdemo.kernels.compiling import inlined, kernel, span

_WORD = np.uint64(8)  # bytes
_ALL, _MIXER = np.uint64(2**64 - 1), np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ / the golden ratio
_HALF = np.uint64(32)


class Texts(NamedTuple):
    """Text n is the bytes from starts[n] to starts[n + 1], which are read eight at a time."""

    starts: Ints
    words: Ints  # the eight bytes from each byte on

    @classmethod
    def of(cls, starts: Ints, letters: Ints) -> "Texts":
        room = np.concatenate([letters[starts[0] : starts[-1]], np.zeros(8, np.uint8)])
        words = np.ndarray(len(room) - 7, np.uint64, room, strides=(1,))
        return cls((starts - starts[0]).view(np.uint64), words)


def hash_table(known: Texts) -> Ints:
    """Open addressing, at most a quarter full."""
    slots = np.full(1 << (4 * len(known.starts)).bit_length(), -1, np.int32)
    _insert(known, slots)
    return slots


@inlined
def _word(texts: Texts, at: int, end: int) -> int:
    """Up to eight bytes, with those from `end` on zeroed. There must be at least one."""
    length = np.minimum(end - at, _WORD)
    return texts.words[at] & (_ALL >> (_WORD * (_WORD - length)))


@inlined
def _first_slot(texts: Texts, n: int, slots: Ints) -> int:
    at, end = texts.starts[n], texts.starts[n + 1]
    mixed = end - at
    while at < end:
        mixed = (mixed ^ _word(texts, at, end)) * _MIXER
        mixed ^= mixed >> _HALF
        at += _WORD
    return np.int64(mixed * _MIXER >> _HALF) & (len(slots) - 1)  # type: ignore[return-value]


@inlined
def _same(these: Texts, n: int, those: Texts, m: int) -> bool:
    a, a_end, b, b_end = these.starts[n], these.starts[n + 1], those.starts[m], those.starts[m + 1]
    if a_end - a != b_end - b:
        return False
    while a < a_end:
        if _word(these, a, a_end) != _word(those, b, b_end):
            return False
        a, b = a + _WORD, b + _WORD
    return True


@kernel
def _insert(known: Texts, slots: Ints) -> None:
    for n in range(len(known.starts) - 1):
        slot = _first_slot(known, n, slots)
        while slots[slot] >= 0:
            slot = (slot + 1) & (len(slots) - 1)
        slots[slot] = n


@kernel
def find_texts(wanted: Texts, known: Texts, slots: Ints, found: Ints) -> None:
    for n in range(len(found)):
        slot = _first_slot(wanted, n, slots)
        while slots[slot] >= 0 and not _same(wanted, n, known, slots[slot]):
            slot = (slot + 1) & (len(slots) - 1)
        found[n] = slots[slot]


@kernel
def find_integers(wanted: Ints, positions: Ints, found: Ints) -> None:
    """`positions` has a place for each number from 0, and ends with a −1 for all the others."""
    for n in span(0, len(found)):
        found[n] = positions[min(np.uint64(wanted[n]), np.uint64(len(positions) - 1))]
