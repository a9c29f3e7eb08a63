"""Data from columns whose meaning the caller has stated, so that nothing is guessed."""

import hashlib
import warnings
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mfdemo.data.dataset import Data, DataError, merge_repeats
from mfdemo.data.ids import ids_of
from mfdemo.engine.split import can_be_spared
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
    """The data, with any of these pairs that are new at its end, and where they all are.

    `frame` is like `Data.table`. A pair can be scored only if its listener and its item have a
    training pair.
    """
    if not len(frame):
        raise DataError("The holdout has no rows. To hold nothing out, pass holdout=0.")
    has_values = "value" in frame
    values = frame["value"] if has_values else np.ones(len(frame))
    values = checked_values(values, data.kind, "The holdout's values")
    held = from_columns(frame["listener"], frame["item"], values, data.kind)
    listeners, items = held.numbers_in(data)
    positions = data.positions_of(listeners, items)
    _check_against(data, held, positions, has_values)
    if np.count_nonzero(positions >= 0) == len(data):
        raise DataError("The holdout has every pair of the data, which leaves none to train on.")
    known = (listeners >= 0) & (items >= 0)
    new, positions = known & (positions < 0), positions[positions >= 0]
    if new.any():
        positions = np.append(positions, len(data) + np.arange(new.sum()))
        data = replace(
            data,
            pair_listeners=np.concatenate([data.pair_listeners, listeners[new]]),
            pair_items=np.concatenate([data.pair_items, items[new]]),
            values=np.concatenate([data.values, held.values[new]]),
            appended=data.appended + int(new.sum()),
        )
    spared = can_be_spared(data.pairs, np.sort(positions)[::-1].astype(np.int32))
    if not len(spared):
        raise DataError("No pair of the holdout has both a listener and an item to train on.")
    either = f"listener or {data.words.item}"
    for lost, why in (
        (int((~known).sum()), f"whose {either} has nothing to train on"),
        (len(positions) - len(spared), f"kept for training as the last of a {either}"),
    ):
        if lost:
            words = f"The holdout loses {counted(lost, 'pair')} of {len(held):,}, {why}."
            warnings.warn(words, stacklevel=4)
    return data, holdout_at(data, spared)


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
