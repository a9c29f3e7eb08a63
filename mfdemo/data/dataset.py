"""One tidy table of who played what, and how much."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mfdemo.engine.arrays import Flags, Floats, Ints
from mfdemo.engine.fast.columns import count, group
from mfdemo.engine.fast.cores import kernel, span, unsigned
from mfdemo.engine.pairs import Pairs
from mfdemo.engine.settings import SplitSettings
from mfdemo.engine.split import Split, split

_MOST_SPLITS = 12
_SPLIT_ROOM = 3_000_000  # pairs, over all the splits that one data set remembers


class DataError(ValueError):
    """The data can't be used. The message says where, and why."""


class Words(NamedTuple):
    """What the page calls things."""

    item: str
    value: str
    verb: str


@dataclass(frozen=True)
class About:
    title: str = "Your data"
    source: str = "Supplied by you."
    item_word: str = "item"
    noise_floor: float | None = None  # the RMSE of the true model, where it is known
    true_rank: int | None = None
    example_listener: str | None = None  # whom the page shows first


@dataclass(frozen=True, eq=False, repr=False)
class Data:
    """Each (listener, item) pair once. `listeners` and `items` hold ids; pairs hold positions."""

    listeners: pd.Index
    items: pd.Index
    pair_listeners: Ints
    pair_items: Ints
    values: Floats
    kind: str  # "plays" or "ratings"
    names: pd.Index  # for each item
    genres: pd.Index | None = None  # for each item
    tastes: pd.Index | None = None  # for each listener, their leading genres
    about: About = field(default_factory=About)
    merged: int = 0  # rows that repeated a pair
    notes: tuple[str, ...] = ()  # what was skipped or ignored while reading

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        return f"<Data: {self.summary}>"

    @property
    def summary(self) -> str:
        pair = "play count" if self.kind == "plays" else "rating"
        sizes = (
            (len(self.listeners), "listener"),
            (len(self.items), self.words.item),
            (len(self), pair),
        )
        return ", ".join(f"{size:,} {noun}{'s' * (size != 1)}" for size, noun in sizes)

    @property
    def words(self) -> Words:
        if self.kind == "plays":
            return Words(self.about.item_word, "plays", "played")
        return Words(self.about.item_word, "rating", "rated")

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "listener": self.listeners.take(self.pair_listeners),
                "item": self.items.take(self.pair_items),
                "value": self.values,
            }
        )

    @property
    def density(self) -> float:
        return len(self) / len(self.listeners) / len(self.items)

    @cached_property
    def all_equal(self) -> bool:
        return bool(self.values.min() == self.values.max())

    @cached_property
    def pairs(self) -> Pairs:
        shape = len(self.listeners), len(self.items)
        return Pairs(self.pair_listeners, self.pair_items, self.to_model_scale(self.values), shape)

    @cached_property
    def digest(self) -> str:
        """Changes when any id, name or value does."""
        digest = hashlib.sha256(repr((self.kind, self.about)).encode())
        for labels in (self.listeners, self.items, self.names):
            digest.update(repr(labels.tolist()).encode())
        for array in (self.pair_listeners, self.pair_items, self.values):
            digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()

    @cached_property
    def split(self) -> Callable[[SplitSettings], Split]:
        """Recent splits are remembered, with the baselines and chance model fitted to them."""
        room = min(max(_SPLIT_ROOM // len(self), 1), _MOST_SPLITS)
        return lru_cache(room)(partial(split, self.pairs))

    def to_model_scale(self, values: Floats) -> Floats:
        values = values.astype(np.float32)
        return np.log1p(values) if self.kind == "plays" else values

    def from_model_scale(self, predictions: Floats) -> Floats:
        """Plays or ratings again. The cap keeps a wildly overfitted prediction finite."""
        return np.expm1(predictions.clip(0, 60)) if self.kind == "plays" else predictions

    def listener_number(self, listener: Any) -> int:
        number = int(numbers_of([listener], self.listeners)[0])
        if number < 0:
            raise DataError(f"There is no listener {str(listener)!r} in this data.")
        return number

    def core(self, per_listener: int = 10, per_item: int = 5) -> "Data":
        """Drop sparse listeners and items, again and again, until all that remain have enough."""
        kept = np.arange(len(self))
        while True:
            listeners, items = self.pair_listeners[kept], self.pair_items[kept]
            listener_counts = count(listeners, len(self.listeners))
            item_counts = count(items, len(self.items))
            enough = (listener_counts >= per_listener)[listeners] & (item_counts >= per_item)[items]
            if enough.all():
                break
            kept = kept[enough]
        if not len(kept):
            raise DataError(
                f"Nothing is left when each listener needs {per_listener} pairs and each "
                f"{self.words.item} needs {per_item}. Lower one of the two."
            )
        has_listener, has_item = listener_counts > 0, item_counts > 0
        return replace(
            self,
            listeners=self.listeners[has_listener],
            items=self.items[has_item],
            pair_listeners=renumber(listeners, has_listener),
            pair_items=renumber(items, has_item),
            values=self.values[kept],
            names=self.names[has_item],
            genres=None if self.genres is None else self.genres[has_item],
            tastes=None if self.tastes is None else self.tastes[has_listener],
        )


def numbers_of(ids: Any, known: pd.Index) -> Ints:
    """The position of each id in `known`, or −1. The id 2 means the same as "2"."""
    ids = pd.Index(ids if pd.api.types.is_list_like(ids) else [ids], dtype=object)
    return known.get_indexer(ids.astype("str")).astype(np.int32)


def renumber(numbers: Ints, kept: Flags) -> Ints:
    return (np.cumsum(kept, dtype=np.int32) - np.int32(1))[numbers]


def merge_repeats(data: Data) -> Data:
    """Add up the plays of a repeated pair; of repeated ratings, keep the later.

    `data` is used up: its values may be changed in place.
    """
    sides = (len(data.listeners), data.pair_listeners), (len(data.items), data.pair_items)
    (size, keys), (others, partners) = sorted(
        sides, key=lambda side: side[0]
    )  # few keys sort faster
    starts, firsts = group(keys, size, partners)
    merged = _find_firsts(starts, firsts, np.full(others, -1, np.int32))
    values = np.require(data.values, np.float64, ["C", "W"])
    if not merged:
        return replace(data, values=values)

    _, positions = group(keys, size, np.arange(len(data), dtype=np.int32))
    keep = np.ones(len(data), np.bool_)
    _merge(firsts, positions, data.kind == "plays", values, keep)
    return replace(
        data,
        pair_listeners=data.pair_listeners[keep],
        pair_items=data.pair_items[keep],
        values=values[keep],
        merged=merged,
    )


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


def from_ids(listeners: Any, items: Any, values: Any, kind: str, about: About) -> Data:
    """Data from trusted columns in which no pair repeats."""
    listener_numbers, listener_ids = pd.Index(listeners).factorize()
    item_numbers, item_ids = pd.Index(items).factorize()
    return Data(
        listener_ids,
        item_ids,
        listener_numbers.astype(np.int32),
        item_numbers.astype(np.int32),
        np.asarray(values, np.float64),
        kind,
        names=item_ids,
        about=about,
    )
