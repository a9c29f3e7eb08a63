"""An order for SGD that is random, quick to read, and safe to share between cores.

A large table is cut into a grid of tiles. Tiles that share no listener and no item can be
worked on at once, so the result is the same on any number of threads.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from mfdemo.engine.arrays import Ints
from mfdemo.engine.pairs import Pairs, count, gather, group

Blocks = Ints  # rows of (first pair, one past the last)
Round = list[Blocks]  # tiles that don't touch one another

_LARGE, _BANDS, _LAPS = 300_000, 4, 2
_BLOCKS = 512


@dataclass(frozen=True, eq=False)
class Tiles:
    pairs: Pairs  # tile by tile, in random order within each
    blocks: list[Blocks]  # for each tile
    bands: int

    def new_order(self, rng: np.random.Generator) -> list[Round]:
        """One epoch. Pairs within a block are random already, so only blocks are shuffled."""
        n = self.bands
        mixed = [blocks.take(rng.permutation(len(blocks)), axis=0) for blocks in self.blocks]
        # Going round the grid more than once keeps any one band from having the last word.
        laps = _LAPS if n > 1 else 1
        shares = [np.array_split(blocks, laps) if n > 1 else [blocks] for blocks in mixed]
        return [
            [shares[row * n + (row + shift) % n][lap] for row in range(n)]
            for lap in range(laps)
            for shift in rng.permutation(n)
        ]


def tiled(shuffled: Pairs) -> Tiles:
    if len(shuffled) < _LARGE:
        return Tiles(shuffled, [_blocks(0, len(shuffled), len(shuffled))], 1)
    tile = gather(_BANDS * _bands(shuffled.listener_counts), shuffled.listeners)
    tile += gather(_bands(shuffled.item_counts), shuffled.items)
    counts = count(tile, _BANDS**2)
    rest = group(tile, counts, shuffled.items, shuffled.values)
    listeners = group(tile, counts, shuffled.listeners, shuffled.values).partners
    blocks = [_blocks(first, last, len(shuffled)) for first, last in pairwise(rest.starts)]
    return Tiles(Pairs(listeners, rest.partners, rest.values, shuffled.shape), blocks, _BANDS)


def _bands(counts: Ints) -> Ints:
    """Runs of neighbouring rows, each with about as many pairs."""
    return ((np.cumsum(counts) - counts) * _BANDS // counts.sum()).astype(np.int32)


def _blocks(first: int, last: int, pairs: int) -> Blocks:
    edges = np.append(np.arange(first, last, max(pairs // _BLOCKS, 1)), last)
    return np.column_stack([edges[:-1], edges[1:]])
