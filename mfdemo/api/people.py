"""From what a caller passes to a run, to a listener, a newcomer or an item."""

from collections.abc import Mapping
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from mfdemo.data.columns import checked_values
from mfdemo.data.dataset import Data, DataError
from mfdemo.data.ids import numbers_of
from mfdemo.kernels.arrays import Flags, Ints
from mfdemo.recommend.newcomer import LEVELS, amount_of, loosely
from mfdemo.recommend.taste_map import best_known
from mfdemo.runs import Trained

_SUGGESTED_FROM = 20_000  # of the best-known items


def count(name: str, value: Any) -> int:
    if not isinstance(value, Integral) or value < 0:
        raise ValueError(f"{name} must be a whole number, 0 or more, not {value!r}.")
    return int(value)


def is_newcomer(listener: Any) -> bool:
    if isinstance(listener, list | set):
        raise ValueError(
            "Give one listener's id, or a newcomer's dict of items and how much, such as "
            "{'Prince': 40}. For every listener, call recommend_all."
        )
    return isinstance(listener, Mapping | pd.Series)


def item_number(data: Data, item: Any) -> int:
    """By its id; or else by its name, whatever the case and accents."""
    if pd.api.types.is_list_like(item):
        raise ValueError(f"Give one {data.words.item}, not a {type(item).__name__}.")
    if (number := int(numbers_of([item], data.items)[0])) >= 0:
        return number
    text = str(item)
    named = np.flatnonzero(data.names == text).tolist()
    if not named:
        wanted = loosely(text)
        named = [n for n, name in enumerate(data.names.tolist()) if loosely(name) == wanted]
    if len(named) == 1:
        return named[0]
    if named:
        ids = ", ".join(map(repr, data.items[named[:10]]))
        raise DataError(f"{len(named)} {data.words.item}s are named {text!r}. Give an id: {ids}.")
    known = data.names.take(best_known(data.pairs.item_counts, _SUGGESTED_FROM)).tolist()
    near = " or ".join(map(repr, get_close_matches(text, known, n=2)))
    hint = f" Did you mean {near}?" if near else ""
    raise DataError(f"There is no {data.words.item} {text!r} in this data.{hint}")


def by_name(data: Data, items: Any, which: Flags) -> Ints:
    """The numbers of those of `items` that are the name of exactly one item, and −1 for others."""
    if not hasattr(items, "dtype"):
        items = list(items) if pd.api.types.is_list_like(items) else [items]
    given = np.asarray(items, object).ravel()
    if len(given) != len(which):  # an iterator, which the search for ids has used up
        return np.full(which.sum(), -1)
    single = np.flatnonzero(~data.names.duplicated(keep=False))
    return np.append(single, -1)[data.names[single].get_indexer(given[which])]


def picks_of(run: Trained, given: Mapping[Any, Any]) -> dict[int, float]:
    """A newcomer's items by number, with plays or ratings. The page's words will do for those."""
    data, picks = run.data, {}
    for item, amount in given.items():
        if isinstance(amount, str) and amount in LEVELS[data.kind]:
            amount = amount_of(amount, run)
        if not isinstance(amount, Real):
            levels = ", ".join(map(repr, LEVELS[data.kind]))
            raise ValueError(f"{item!r} needs a number, or one of {levels}; not {amount!r}.")
        value = float(checked_values(amount, data.kind, f"The {data.words.value} of {item!r}"))
        low, high = data.scale
        if data.kind == "ratings" and not 1.5 * low - high / 2 <= value <= 1.5 * high - low / 2:
            raise ValueError(
                f"Ratings here are from {low:g} to {high:g}, but {item!r} has {value:g}."
            )
        number = item_number(data, item)
        if number in picks:
            raise ValueError(f"{data.names[number]!r} is given twice.")
        picks[number] = value
    # As in a file, no plays means not played.
    return {item: value for item, value in picks.items() if value or data.kind == "ratings"}
