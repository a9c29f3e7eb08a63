"""`mfdemo.load`."""

import warnings
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from mfdemo.data import bundled
from mfdemo.data.dataset import Data, DataError
from mfdemo.data.reading import combine, formats
from mfdemo.data.reading.files import read_paths
from mfdemo.data.reading.grid import Grid
from mfdemo.kernels.compiling import load_compiler

PathName = str | PathLike[str]


def load(
    source: PathName | Sequence[PathName] | pd.DataFrame | None = None,
    *,
    per_file: Sequence[dict[str, Any]] | None = None,
    **choices: Any,
) -> Data:
    """The bundled data, or your own from a path, a list of paths or a DataFrame.

    `choices` overrule guesses: listener, item and value (a column's name or position), kind,
    form, header, decimal, without, zero_is_blank and skip_bad_rows. `per_file` gives each table
    its own choices instead. Skipped rows raise a warning, and are listed in the result's `notes`.
    """
    if source is None:
        return bundled.load()
    load_compiler()  # before a large file takes the memory
    if isinstance(source, pd.DataFrame):
        grids = [formats.from_frame(source)]
    else:
        paths: Sequence[Any] = source if isinstance(source, list | tuple) else [source]
        if not all(isinstance(path, str | PathLike) for path in paths):
            raise DataError(
                f"load takes a path, a list of paths or a DataFrame, not {type(source).__name__}."
            )
        grids = combine.open_files(read_paths([Path(path).expanduser() for path in paths]))
    if per_file is not None and (choices or len(per_file) != len(grids)):
        raise ValueError(
            f"per_file needs one dict for each of {len(grids)} tables, and no other choices."
        )
    layouts = combine.layouts_of(grids, per_file or _for_each(grids, choices))
    data = combine.combine(grids, layouts).data
    if data.notes:
        warnings.warn(" ".join(data.notes), stacklevel=2)
    return data


def _for_each(grids: list[Grid], choices: dict[str, Any]) -> list[dict[str, Any]]:
    """One set of choices for all but the names files."""
    if len(grids) == 1 or not choices:
        return [choices] * len(grids)
    guesses = combine.layouts_of(grids, [{}] * len(grids))
    return [{} if guess.form == "names" else choices for guess in guesses]
