"""Dividing the pairs into train, holdout and sealed test."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from mfdemo.engine import baselines, chance
from mfdemo.engine.arrays import Floats, Ints
from mfdemo.engine.fast.cores import kernel, unsigned
from mfdemo.engine.fast.tiles import Tiles, tiled
from mfdemo.engine.pairs import Pairs
from mfdemo.engine.settings import FOLDS, SplitSettings


class Part(IntEnum):
    TRAIN, HOLDOUT, TEST, UNUSED = range(4)


class Stream(IntEnum):
    """One seed feeds several independent random streams."""

    SPLIT, START, SOLVER, CHANCE, TILES = range(5)

    def rng(self, seed: int) -> np.random.Generator:
        return np.random.default_rng([seed, self.value])


@dataclass(frozen=True, eq=False)
class Split:
    """The three parts, and everything that is fitted once to the training part."""

    pairs: Pairs
    parts: Ints  # the Part of each pair
    seed: int

    @cached_property
    def order(self) -> Ints:
        """Every pair's position, in the seed's random order."""
        order = np.arange(len(self.pairs), dtype=np.int32)
        _shuffle(order, Stream.SPLIT.rng(self.seed).random(len(order)))
        return order

    def _part(self, part: Part) -> Pairs:
        return self.pairs.take(self.parts == part.value)

    @cached_property
    def train(self) -> Pairs:
        return self._part(Part.TRAIN)

    @cached_property
    def holdout(self) -> Pairs:
        return self._part(Part.HOLDOUT)

    @cached_property
    def test(self) -> Pairs:
        return self._part(Part.TEST)

    @cached_property
    def tiles(self) -> Tiles:
        return tiled(self.train, Stream.TILES.rng(self.seed))

    @cached_property
    def baselines(self) -> baselines.Baselines:
        return baselines.fit(self.train)

    @cached_property
    def baseline_errors(self) -> tuple[float, float]:
        """Holdout RMSE of mean only, and of biases only."""
        return self.baselines.errors(self.holdout)

    @cached_property
    def chance(self) -> chance.Chance:
        return chance.fit(self.train, Stream.CHANCE.rng(self.seed))


def split(pairs: Pairs, settings: SplitSettings) -> Split:
    """A seeded split that never looks at a value, and leaves everyone a training pair.

    The test pairs are chosen first, so no other setting can move a pair in or out of them.
    """
    result = Split(pairs, np.full(len(pairs), Part.TRAIN, np.int8), settings.seed)
    if settings == SplitSettings(0, 0, 1, settings.seed, None):
        return result
    parts, order = result.parts, result.order
    listeners_left, items_left = pairs.listener_counts.copy(), pairs.item_counts.copy()

    def set_aside(part: Part, candidates: Ints, wanted: float) -> int:
        return _set_aside(
            candidates,
            round(wanted),
            part.value,
            pairs.listeners,
            pairs.items,
            listeners_left,
            items_left,
            parts,
        )

    rest = order[set_aside(Part.TEST, order, settings.test * len(pairs)) :]
    if settings.fold is None:
        set_aside(Part.HOLDOUT, rest, settings.holdout * len(pairs))
    else:
        fold = np.array_split(rest, FOLDS)[settings.fold]
        set_aside(Part.HOLDOUT, fold, len(fold))
    set_aside(Part.UNUSED, rest, (1 - settings.train_share) * listeners_left.sum())
    return result


@kernel
def _shuffle(order: Ints, uniforms: Floats) -> None:
    """Fisher–Yates, several times faster than NumPy's since the random numbers come in bulk."""
    for last in range(len(order)):
        pick = unsigned(uniforms[last] * (last + 1))
        order[last], order[pick] = order[pick], order[last]


@kernel
def _set_aside(
    candidates: Ints,
    wanted: int,
    part: int,
    listeners: Ints,
    items: Ints,
    listeners_left: Ints,
    items_left: Ints,
    parts: Ints,
) -> int:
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
