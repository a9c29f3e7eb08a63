"""Data from columns whose meaning the caller has stated, so that nothing is guessed."""

import hashlib
import warnings
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mfdemo.data.dataset import Data, DataError, merge_repeats
from mfdemo.data.ids import ids_of
from mfdemo.engine.supplied import Holdout
from mfdemo.english import counted
from mfdemo.kernels.arrays import Floats, Ints

_LARGEST_VALUE = 1e12


def checked_values(given: Any, kind: str, name: str) -> Floats:
    """A float64 copy of values that could be plays, or ratings."""
    try:
        values = np.array(given, np.float64)
    except (TypeError, ValueError):
        raise DataError(f"{name} must be numbers.") from None
    usable = np.abs(values) <= _LARGEST_VALUE
    if kind == "plays":
        usable &= values >= 0
    if not usable.all():
        bad, least = values[~usable].flat[0], 0 if kind == "plays" else -_LARGEST_VALUE
        raise DataError(f"{name} must be from {least:g} to {_LARGEST_VALUE:g}, not {bad:g}.")
    return values


def from_columns(listeners: Any, items: Any, values: Floats, kind: str) -> Data:
    """Repeated pairs are merged, as they are in a file."""
    (rows, listener_ids), (columns, item_ids) = ids_of(listeners), ids_of(items)
    for side, numbers, ids in (("listener", rows, listener_ids), ("item", columns, item_ids)):
        if "" in ids:
            raise DataError(f"Row {np.argmax(numbers == ids.get_loc(''))} has no {side}.")
    return merge_repeats(Data(listener_ids, item_ids, rows, columns, values, kind, item_ids))


def with_holdout(data: Data, frame: pd.DataFrame) -> tuple[Data, Holdout]:
    """The data with these pairs in it, and where they are. `frame` is like `Data.table`.

    A pair can be scored only if its listener and its item have a training pair. Others are dropped.
    """
    if not len(frame):
        raise DataError("The holdout has no rows. To hold nothing out, pass holdout=0.")
    has_values = "value" in frame
    values = frame["value"] if has_values else np.ones(len(frame))
    values = checked_values(values, data.kind, "The holdout's values")
    held = from_columns(frame["listener"], frame["item"], values, data.kind)
    positions = data.positions_of(*held.numbers_in(data))
    _check_against(data, held, positions, has_values)

    training = np.ones(len(data), bool)
    training[positions[positions >= 0]] = False
    if not training.any():
        raise DataError("The holdout has every pair of the data, which leaves none to train on.")
    rest = data.only(np.flatnonzero(training))
    listeners, items = held.numbers_in(rest)
    usable = (listeners >= 0) & (items >= 0)
    if not usable.any():
        raise DataError("No pair of the holdout has both a listener and an item to train on.")
    if not usable.all():
        warnings.warn(
            f"The holdout loses {counted(int((~usable).sum()), 'pair')} of {len(held):,}, whose "
            f"listener or {data.words.item} has nothing to train on.",
            stacklevel=4,
        )
    if not usable.all() or positions.min() < 0:
        values = np.where(positions < 0, held.values, data.values[positions])
        data = replace(
            rest,
            pair_listeners=np.concatenate([rest.pair_listeners, listeners[usable]]),
            pair_items=np.concatenate([rest.pair_items, items[usable]]),
            values=np.concatenate([rest.values, values[usable]]),
        )
        positions = np.arange(len(rest), len(data))
    return data, holdout_at(data, positions)


def holdout_at(data: Data, positions: Ints) -> Holdout:
    positions = np.sort(positions).astype(np.int32)
    return Holdout(hashlib.sha256(positions.data).hexdigest(), positions, data.rows(positions))


def _check_against(data: Data, held: Data, positions: Ints, has_values: bool) -> None:
    if has_values:
        same = np.isclose(held.values, data.values[positions], rtol=1e-6, atol=0)
        wrong = (positions >= 0) & ~same
    else:
        wrong = positions < 0
    if not wrong.any():
        return
    at = int(wrong.argmax())
    pair = held.listeners[held.pair_listeners[at]], held.items[held.pair_items[at]]
    if not has_values:
        raise DataError(f"The holdout's pair {pair} is not in the data, so it needs a value.")
    raise DataError(
        f"The holdout gives {pair} the value {held.values[at]:g}, but the data has "
        f"{data.values[positions[at]]:g}. Leave out the values, or take the pair out of the data."
    )
