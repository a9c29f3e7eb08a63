"""An order for SGD that is random, quick to read, and safe to share between cores.

A large table is cut into a grid of tiles. Tiles that share no listener and no item can be
worked on at once, so the result is the same on any number of threads.
"""

from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from mfdemo.engine.arrays import Floats, Ints
from mfdemo.engine.fast.columns import group
from mfdemo.engine.fast.cores import for_each, kernel, share_out, span, unsigned
from mfdemo.engine.pairs import Pairs

Blocks = Ints  # rows of (first pair, one past the last)
Round = list[Blocks]  # tiles that don't touch one another

_LARGE, _BANDS, _LAPS = 300_000, 4, 2
_BLOCKS, _RUNS = 512, 16  # in the whole table, and in each band
# Knuth's 64-bit linear congruential generator, whose upper half is ample for a shuffle.
_MULTIPLIER, _INCREMENT = np.uint64(6364136223846793005), np.uint64(1442695040888963407)
_HALF = np.uint64(32)


@dataclass(frozen=True, eq=False)
class Tiles:
    pairs: Pairs  # tile by tile, in random order within each
    blocks: list[Blocks]  # for each tile
    bands: int

    def new_order(self, rng: np.random.Generator) -> list[Round]:
        """One epoch. Pairs within a block are random already, so only blocks are shuffled."""
        n = self.bands
        mixed = [blocks.take(rng.permutation(len(blocks)), axis=0) for blocks in self.blocks]
        if n == 1:
            return [mixed]
        # Going round the grid more than once keeps any one band from having the last word.
        return [
            [_share(mixed[row * n + (row + shift) % n], lap) for row in range(n)]
            for lap in range(_LAPS)
            for shift in rng.permutation(n).tolist()
        ]


def _share(blocks: Blocks, lap: int) -> Blocks:
    return blocks[len(blocks) * lap // _LAPS : len(blocks) * (lap + 1) // _LAPS]


def tiled(pairs: Pairs, rng: np.random.Generator) -> Tiles:
    bands = _BANDS if len(pairs) >= _LARGE else 1
    starts, listeners, items, values = _cut(pairs, bands)
    edges = list(pairwise(starts))
    seeds = rng.integers(2**63, size=len(edges), dtype=np.uint64)
    for_each(
        lambda n: _shuffle(listeners, items, values, *edges[n], seeds[n]),
        range(len(edges)),
        work=8 * len(pairs),
    )
    blocks = [_blocks(first, last, len(pairs)) for first, last in edges]
    return Tiles(Pairs(listeners, items, values, pairs.shape), blocks, bands)


def _cut(pairs: Pairs, bands: int) -> tuple[Any, ...]:
    """Where each tile starts, then a copy of each column, tile by tile."""
    columns = pairs.listeners, pairs.items, pairs.values
    if bands == 1:
        return [0, len(pairs)], *(column.copy() for column in columns)
    across, down = _bands(pairs.listener_counts, bands), _bands(pairs.item_counts, bands)
    tile = np.empty(len(pairs), np.int32)
    locate = partial(_locate, pairs.listeners, pairs.items, bands * across, down, tile)
    share_out(locate, work=8 * len(pairs))
    return group(tile, bands**2, *columns)


def _bands(counts: Ints, bands: int) -> Ints:
    """Runs of neighbouring rows are dealt out in turn, so bands are alike in rows and in pairs."""
    run = (np.cumsum(counts) - counts) * (bands * _RUNS) // counts.sum()
    return (run % bands).astype(np.uint8)


def _blocks(first: int, last: int, pairs: int) -> Blocks:
    edges = np.append(np.arange(first, last, max(pairs // _BLOCKS, 1)), last)
    return np.column_stack([edges[:-1], edges[1:]])


@kernel
def _locate(
    listeners: Ints, items: Ints, rows: Ints, columns: Ints, tiles: Ints, part: int, parts: int
) -> None:
    for pair in span(len(tiles) * part // parts, len(tiles) * (part + 1) // parts):
        tiles[pair] = rows[unsigned(listeners[pair])] + columns[unsigned(items[pair])]


@kernel
def _shuffle(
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
