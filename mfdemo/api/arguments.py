"""From what a caller passes to `train`, to checked data and settings."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from mfdemo.data.columns import with_holdout
from mfdemo.data.dataset import Data, DataError
from mfdemo.data.ids import numbers_of
from mfdemo.data.loading import load
from mfdemo.engine import own_update
from mfdemo.engine.settings import DEFAULTS, Settings, defaults_for, require_known
from mfdemo.engine.supplied import Start, Update
from mfdemo.kernels.arrays import Floats
from mfdemo.lessons.advice import changes

Algorithm = str | Callable[..., Any]

_LARGEST_FACTOR = 1e9  # beyond which float32 overflows on a squared prediction


def checked(data: Any, given: dict[str, Any]) -> tuple[Data, Settings]:
    """The data comes back too, since a holdout may bring pairs of its own."""
    if not isinstance(data, Data):
        raise ValueError(f"data must come from mfdemo.load(), not be a {type(data).__name__}.")
    require_known(given)
    given, algorithm = dict(given), given.get("algorithm", DEFAULTS.algorithm)
    if callable(algorithm):
        given |= {"algorithm": own_update.RECORD.name, "update": _update(algorithm)}
    if isinstance(given.get("holdout"), pd.DataFrame | Data):
        data, given["own_holdout"] = with_holdout(data, _pairs(given.pop("holdout"), data.kind))
    if isinstance(given.get("holdout"), np.ndarray | list):
        raise ValueError("holdout must be a share, or a DataFrame of listener, item and value.")
    if given.get("start") is not None:
        given["start"] = start = _start(given["start"], data)
        given.setdefault("k", start.U.shape[1])
    if not isinstance(given.get("shuffle", True), bool):
        raise ValueError(f"shuffle must be True or False, not {given['shuffle']!r}.")
    settings = (DEFAULTS if callable(algorithm) else defaults_for(algorithm)).but(**given)
    return data, _with_lambda(settings, given)


def _with_lambda(settings: Settings, given: dict[str, Any]) -> Settings:
    """PMF takes `lam` through its priors."""
    if "lam" not in given or settings.uses("lam") or not settings.method.has_lambda:
        return settings
    derived = settings.with_lambda(settings.lam)
    if clashes := sorted(changes(settings, derived).keys() & given.keys()):
        raise ValueError(
            f"Under {settings.record.label}, lam sets {clashes[0]}. Give only one of them."
        )
    return derived


def _update(function: Callable[..., Any]) -> Update:
    if isinstance(function, Update):
        return function
    name = getattr(function, "__name__", "your update")
    try:
        inspect.signature(function).bind("U", "V", "pairs", "settings")
    except TypeError:
        raise ValueError(f"{name} must take four arguments: (U, V, pairs, settings).") from None
    except ValueError:  # compiled code may have no signature to check
        pass
    return Update(name, function)


def _pairs(given: pd.DataFrame | Data, kind: str) -> pd.DataFrame:
    """A holdout with the columns of `Data.table`. It may leave out the values."""
    if isinstance(given, Data):
        return given.table
    if {"listener", "item"} <= set(given.columns):
        named = [name for name in ("value", "plays", "rating") if name in given]
        return given[["listener", "item", *named[:1]]].rename(columns=dict.fromkeys(named, "value"))
    if given.shape[1] < 2:
        raise DataError("A holdout needs the columns listener and item, and may have value.")
    table = load(given, kind=kind).table
    return table if given.shape[1] > 2 else table[["listener", "item"]]


def _start(given: Any, data: Data) -> Start:
    if not isinstance(given, tuple | list) or len(given) != 2:
        raise ValueError("start must be a pair of arrays: (U, V).")
    U, V = _matrix(given[0], "U", data.listeners), _matrix(given[1], "V", data.items)
    k = U.shape[0] if U.shape[1] == len(data.listeners) != len(U) else U.shape[1]
    if problem := own_update.wrong_shape([U, V], data.pairs.shape, k):
        raise ValueError(f"start has {problem}")
    return Start(U, V)


def _matrix(given: Any, side: str, ids: pd.Index) -> Floats:
    """A DataFrame's rows are matched by id, unless its index only counts them."""
    matrix = own_update.real_matrix(given, f"start's {side}")
    if matrix.ndim != 2 or not matrix.size:
        raise ValueError(f"start's {side} must have rows and columns, not shape {matrix.shape}.")
    if not (np.abs(matrix) <= _LARGEST_FACTOR).all():
        raise ValueError(f"start's {side} holds NaN, or a number beyond ±{_LARGEST_FACTOR:g}.")
    if not isinstance(given, pd.DataFrame) or isinstance(given.index, pd.RangeIndex):
        return matrix
    numbers, rows = numbers_of(given.index, ids), np.full(len(ids), -1)
    rows[numbers[numbers >= 0]] = np.flatnonzero(numbers >= 0)
    if rows.min() < 0:
        raise ValueError(f"start's {side} has no row for {ids[rows.argmin()]!r}.")
    return matrix[rows]
