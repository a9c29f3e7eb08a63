"""An order for SGD that is random, quick to read, and safe to share between cores.

A large table is cut into a grid of tiles. Tiles that share no listener and no item can be
worked on at once, so the result is the same on any number of threads.
"""

from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from mfdemo.engine.cache import remembered
from mfdemo.engine.pairs import Pairs
from mfdemo.engine.split import Split, Stream
from mfdemo.kernels.arrays import Ints
from mfdemo.kernels.cores import for_each, share_out
from mfdemo.kernels.dealing import locate, shuffle_pairs
from mfdemo.kernels.rows import group

Blocks = Ints  # rows of (first pair, one past the last)
Round = list[Blocks]  # tiles that don't touch one another

_LARGE, _BANDS, _LAPS = 300_000, 4, 2
_BLOCKS, _RUNS = 512, 16  # in the whole table, and in each band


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

    def new_positions(self, rng: np.random.Generator) -> Ints:
        """The same epoch, as one position in `pairs` after another."""
        blocks = np.vstack([tile for together in self.new_order(rng) for tile in together])
        return np.concatenate([np.arange(first, last) for first, last in blocks])


def _share(blocks: Blocks, lap: int) -> Blocks:
    return blocks[len(blocks) * lap // _LAPS : len(blocks) * (lap + 1) // _LAPS]


def tiles_of(split: Split, shuffle: bool = True) -> Tiles:
    """Unshuffled, the pairs are one block, in the order of the data."""
    if shuffle:
        return _shuffled(split)
    return Tiles(split.train, [np.array([[0, len(split.train)]])], bands=1)


@remembered
def _shuffled(split: Split) -> Tiles:
    return tiled(split.train, Stream.TILES.rng(split.seed))


def tiled(pairs: Pairs, rng: np.random.Generator) -> Tiles:
    bands = _BANDS if len(pairs) >= _LARGE else 1
    starts, listeners, items, values = _cut(pairs, bands)
    edges = list(pairwise(starts))
    seeds = rng.integers(2**63, size=len(edges), dtype=np.uint64)
    for_each(
        lambda n: shuffle_pairs(listeners, items, values, *edges[n], seeds[n]),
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
    share_out(partial(locate, *columns[:2], bands * across, down, tile), work=8 * len(pairs))
    return group(tile, bands**2, *columns)


def _bands(counts: Ints, bands: int) -> Ints:
    """Runs of neighbouring rows are dealt out in turn, so bands are alike in rows and in pairs."""
    run = (np.cumsum(counts) - counts) * (bands * _RUNS) // counts.sum()
    return (run % bands).astype(np.uint8)


def _blocks(first: int, last: int, pairs: int) -> Blocks:
    edges = np.append(np.arange(first, last, max(pairs // _BLOCKS, 1)), last)
    return np.column_stack([edges[:-1], edges[1:]])
