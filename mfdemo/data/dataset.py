"""One tidy table of who played what, and how much."""

import hashlib
import html
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakValueDictionary

import numpy as np
import pandas as pd

from mfdemo.data.ids import numbers_of
from mfdemo.engine.cache import remembered
from mfdemo.engine.pairs import Pairs
from mfdemo.engine.split import Split, SplitSettings, split
from mfdemo.english import counted
from mfdemo.kernels import repeats
from mfdemo.kernels.arrays import Flags, Floats, Ints

if TYPE_CHECKING:
    from mfdemo.data.directory import Directory

_MOST_SPLITS = 12
_SPLIT_ROOM = 1_500_000  # pairs, over all the splits that one data set remembers


class DataError(ValueError):
    """The data can't be used. The message says where, and why."""

    def __init__(self, problem: str, in_python: str = "") -> None:
        super().__init__(problem, in_python)
        self.problem, self.in_python = problem, in_python  # the page has controls for the second

    def __str__(self) -> str:
        return f"{self.problem} (In Python, {self.in_python}.)" if self.in_python else self.problem


class Words(NamedTuple):
    """What the page calls things."""

    item: str
    value: str
    verb: str
    liked: str  # what makes a hit


@dataclass(frozen=True)
class About:
    title: str = "Your data"
    source: str = "Supplied by you."
    item_word: str = "item"
    noise_floor: float | None = None  # the RMSE of the true model, where it is known
    true_rank: int | None = None
    example_listener: str | None = None  # whom the page shows first
    credit: str = ""  # terms and thanks, which must travel with the data

    @property
    def provenance(self) -> str:
        return self.source if self.credit in self.source else f"{self.source} {self.credit}"

    @property
    def simulated(self) -> bool:
        return self.noise_floor is not None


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
    appended: int = 0  # pairs at the end that came with a caller's holdout

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        return f"<Data: {self.summary}>"

    def _repr_html_(self) -> str:
        """What a notebook shows. The classes keep it from reading $ in a name as TeX."""
        first = self.rows(np.arange(min(len(self), 5)))
        if not self.names.equals(self.items):
            first.insert(2, "name", self.names.take(self.pair_items[: len(first)]))
        title, source = html.escape(self.about.title), html.escape(self.about.provenance)
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{title}:</b> '
            f"{html.escape(self.summary)}. {source}</p>{first.to_html(border=0)}</div>"
        )

    @property
    def summary(self) -> str:
        pair = "play count" if self.kind == "plays" else "rating"
        sides = counted(len(self.listeners), "listener"), counted(len(self.items), self.words.item)
        return ", ".join([*sides, counted(len(self), pair)])

    @property
    def words(self) -> Words:
        if self.kind == "plays":
            return Words(self.about.item_word, "plays", "played", "played")
        return Words(self.about.item_word, "rating", "rated", "liked")

    @property
    def table(self) -> pd.DataFrame:
        return self.rows(None)

    def rows(self, positions: Ints | None) -> pd.DataFrame:
        """Those rows of `table`, with their labels; or all of them."""
        at = slice(None) if positions is None else positions
        listeners, items = self.pair_listeners[at], self.pair_items[at]
        columns = {"listener": self.listeners.take(listeners), "item": self.items.take(items)}
        return pd.DataFrame(columns | {"value": self.values[at]}, index=positions)

    @property
    @remembered
    def directories(self) -> tuple["Directory", "Directory"]:
        """Of the listeners, and of the items."""
        from mfdemo.data.directory import Directory  # with kernels that only `predict` needs

        return Directory(self.listeners), Directory(self.items)

    @property
    def density(self) -> float:
        return len(self) / len(self.listeners) / len(self.items)

    @property
    @remembered
    def scale(self) -> tuple[float, float]:
        return float(self.values.min()), float(self.values.max())

    @property
    def all_equal(self) -> bool:
        return self.scale[0] == self.scale[1]

    @property
    @remembered
    def pairs(self) -> Pairs:
        shape = len(self.listeners), len(self.items)
        values = self.to_model_scale(self.values)
        rated = self.kind == "ratings"
        return Pairs(self.pair_listeners, self.pair_items, values, shape, rated, self.appended)

    @property
    @remembered
    def digest(self) -> str:
        """Changes when any id, name or value does."""
        digest = hashlib.sha256(repr((self.kind, self.about)).encode())
        for labels in (self.listeners, self.items, self.names):
            digest.update(repr(labels.tolist()).encode())
        for array in (self.pair_listeners, self.pair_items, self.values):
            digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()

    @property
    @remembered
    def split(self) -> Callable[[SplitSettings], Split]:
        """Recent splits are remembered, with whatever was fitted to them. So are any in use."""
        pairs, in_use = self.pairs, WeakValueDictionary[SplitSettings, Split]()

        def find(settings: SplitSettings) -> Split:
            return in_use.get(settings) or in_use.setdefault(settings, split(pairs, settings))

        return lru_cache(self.splits_kept)(find)

    @property
    def splits_kept(self) -> int:
        return min(max(_SPLIT_ROOM // len(self), 1), _MOST_SPLITS)

    def to_model_scale(self, values: Floats) -> Floats:
        values = values.astype(np.float32)
        return np.log1p(values) if self.kind == "plays" else values

    def from_model_scale(self, predictions: Floats) -> Floats:
        """Plays or ratings again. The cap keeps a wildly overfitted prediction finite."""
        return np.expm1(predictions.clip(0, 60)) if self.kind == "plays" else predictions

    def as_shown(self, predictions: Floats) -> Floats:
        """Plays, or ratings that stay on their scale."""
        amounts = self.from_model_scale(predictions).astype(float)
        return amounts if self.kind == "plays" else amounts.clip(*self.scale)

    def listener_number(self, listener: Any) -> int:
        if isinstance(listener, str) and listener in self.listeners:  # the page asks often
            return int(self.listeners.get_loc(listener))
        number = int(numbers_of([listener], self.listeners)[0])
        if number < 0:
            raise DataError(f"There is no listener {str(listener)!r} in this data.")
        return number

    def numbers_in(self, other: "Data") -> tuple[Ints, Ints]:
        """Each pair's listener and item as `other` numbers them, or −1."""
        listeners = other.listeners.get_indexer(self.listeners).astype(np.int32)
        items = other.items.get_indexer(self.items).astype(np.int32)
        return listeners[self.pair_listeners], items[self.pair_items]

    def positions_of(self, listeners: Ints, items: Ints) -> Ints:
        """Where each of these pairs is, or −1."""
        width, unknown = np.int64(len(self.items)), (listeners < 0) | (items < 0)
        cells = pd.Index(self.pair_listeners * width + self.pair_items)
        return cells.get_indexer(np.where(unknown, -1, listeners * width + items))

    def core(self, per_listener: int = 10, per_item: int = 5) -> "Data":
        """Drop sparse listeners and items, again and again, until all that remain have enough."""
        kept = np.arange(len(self))
        while True:
            listeners, items = self.pair_listeners[kept], self.pair_items[kept]
            listener_counts = np.bincount(listeners, minlength=len(self.listeners))
            item_counts = np.bincount(items, minlength=len(self.items))
            enough = (listener_counts >= per_listener)[listeners] & (item_counts >= per_item)[items]
            if enough.all():
                break
            kept = kept[enough]
        if not len(kept):
            raise DataError(
                f"Nothing is left when each listener needs {per_listener} pairs and each "
                f"{self.words.item} needs {per_item}. Lower one of the two."
            )
        return self.only(kept)

    def only(self, kept: Ints) -> "Data":
        """The pairs at these positions, and the listeners and items that have any of them."""
        listeners, items = self.pair_listeners[kept], self.pair_items[kept]
        has_listener = np.bincount(listeners, minlength=len(self.listeners)) > 0
        has_item = np.bincount(items, minlength=len(self.items)) > 0
        return replace(
            self,
            listeners=self.listeners[has_listener],
            items=self.items[has_item],
            pair_listeners=renumber(listeners, has_listener),
            pair_items=renumber(items, has_item),
            values=self.values[kept],
            appended=0,
            names=self.names[has_item],
            genres=None if self.genres is None else self.genres[has_item],
            tastes=None if self.tastes is None else self.tastes[has_listener],
        )


def renumber(numbers: Ints, kept: Flags) -> Ints:
    return (np.cumsum(kept, dtype=np.int32) - np.int32(1))[numbers]


def merge_repeats(data: Data) -> Data:
    """Add up the plays of a repeated pair; of repeated ratings, keep the later.

    `data` is used up: its values may be changed in place.
    """
    listeners, items = data.pair_listeners, data.pair_items
    values = np.require(data.values, np.float64, ["C", "W"])
    shape = len(data.listeners), len(data.items)
    keep = repeats.merge(listeners, items, shape, values, add=data.kind == "plays")
    if merged := len(keep) - int(np.count_nonzero(keep)):
        listeners, items, values = listeners[keep], items[keep], values[keep]
    return replace(data, pair_listeners=listeners, pair_items=items, values=values, merged=merged)


def from_ids(listeners: Any, items: Any, values: Any, kind: str, about: About) -> Data:
    """Data from trusted columns in which no pair repeats."""
    listener_numbers, listener_ids = pd.Index(listeners).factorize()
    item_numbers, item_ids = pd.Index(items).factorize()
    pairs = listener_numbers.astype(np.int32), item_numbers.astype(np.int32)
    values = np.asarray(values, np.float64)
    return Data(listener_ids, item_ids, *pairs, values, kind, names=item_ids, about=about)
