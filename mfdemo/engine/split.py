"""Dividing the pairs into train, holdout and sealed test."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from functools import partial
from typing import NamedTuple

import numpy as np

from mfdemo.engine import baselines
from mfdemo.engine.cache import remembered
from mfdemo.engine.pairs import Pairs
from mfdemo.engine.supplied import Holdout
from mfdemo.kernels import dealing
from mfdemo.kernels.arrays import Ints

FOLDS = 5
USUAL_HOLDOUT = 0.2


class SplitSettings(NamedTuple):
    holdout: float
    test: float
    train_share: float
    seed: int
    fold: int | None
    own_holdout: Holdout | None = None


class Part(IntEnum):
    TRAIN, HOLDOUT, TEST, UNUSED = range(4)


class Stream(IntEnum):
    """One seed feeds several independent random streams."""

    SPLIT, START, SOLVER, SECOND_MODEL, TILES = range(5)

    def rng(self, seed: int) -> np.random.Generator:
        return np.random.default_rng([seed, self.value])


@dataclass(frozen=True, eq=False)
class Split:
    pairs: Pairs
    parts: Ints  # the Part of each pair
    seed: int
    train: Pairs
    holdout: Pairs
    test: Pairs

    @property
    @remembered
    def baselines(self) -> baselines.Baselines:
        return baselines.fit(self.train)

    def part(self, part: Part) -> Pairs:
        return (self.train, self.holdout, self.test)[part]


def split(pairs: Pairs, settings: SplitSettings) -> Split:
    """A seeded split that never looks at a value, and leaves everyone a training pair."""
    parts = np.full(len(pairs), Part.TRAIN, np.int8)
    if settings != SplitSettings(0, 0, 1, settings.seed, None):
        _deal(pairs, settings, parts)
    return split_as(pairs, parts, settings.seed)


def split_as(pairs: Pairs, parts: Ints, seed: int) -> Split:
    train, holdout, test = (pairs.take(parts == part) for part in range(Part.UNUSED))
    return Split(pairs, parts, seed, train, holdout, test)


def random_order(size: int, seed: int) -> Ints:
    order = np.arange(size, dtype=np.int32)
    dealing.shuffle(order, Stream.SPLIT.rng(seed).random(size))
    return order


def _deal(pairs: Pairs, settings: SplitSettings, parts: Ints) -> None:
    """The test pairs are chosen first, so no other setting can move a pair in or out of them."""
    usual = pairs.take(np.arange(len(pairs)) < len(pairs) - pairs.appended)
    set_aside = _setting_aside(usual, parts)
    order = random_order(len(usual), settings.seed)
    rest = order[set_aside(Part.TEST.value, order, _test_size(usual, order, settings.test)) :]
    if settings.own_holdout:
        # The caller's pairs come before any others, so the test keeps only what they leave of it.
        sealed = order[parts[order] == Part.TEST]
        set_aside = _setting_aside(pairs, parts)
        set_aside(Part.HOLDOUT.value, settings.own_holdout.positions, len(pairs))
        set_aside(Part.TEST.value, sealed, len(sealed))
    elif settings.fold is None:
        set_aside(Part.HOLDOUT.value, rest, round(settings.holdout * len(pairs)))
    else:
        fold = np.array_split(rest, FOLDS)[settings.fold]
        set_aside(Part.HOLDOUT.value, fold, len(fold))
    training = len(pairs) - np.count_nonzero(parts)
    set_aside(Part.UNUSED.value, rest, round((1 - settings.train_share) * training))


def can_be_spared(pairs: Pairs, positions: Ints) -> Ints:
    """As many of these, in turn, as leave everyone a training pair."""
    parts = np.empty(len(pairs), np.int8)
    _setting_aside(pairs, parts)(Part.HOLDOUT.value, positions, len(positions))
    return np.flatnonzero(parts)


def _setting_aside(pairs: Pairs, parts: Ints) -> Callable[[int, Ints, int], int]:
    """Put every pair in training, and return the way to move some of them out."""
    parts[:] = Part.TRAIN
    left = pairs.listener_counts.copy(), pairs.item_counts.copy()
    return partial(dealing.set_aside, pairs.listeners, pairs.items, *left, parts)


def _test_size(pairs: Pairs, order: Ints, share: float) -> int:
    """Its share of the pairs; or, where few can be spared, its share of those.

    Room is left for a holdout of the usual size, since the actual size must not move a test pair.
    """
    both = share + min(USUAL_HOLDOUT, (1 - share) / 2)
    spare = len(pairs) - sum(pairs.shape)  # at the least: each row keeps one pair
    if spare < both * len(pairs):
        parts = np.empty(len(pairs), np.int8)
        _setting_aside(pairs, parts)(Part.TEST.value, order, len(pairs))
        spare = int(np.count_nonzero(parts))
    if spare >= both * len(pairs):
        return round(share * len(pairs))
    return min(round(spare * share / both), max(spare - 1, 0))
