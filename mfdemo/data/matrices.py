"""A matrix as a table of pairs: a row for each listener, a column for each item."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from mfdemo.data.dataset import Data, DataError
from mfdemo.data.reading import limits
from mfdemo.data.reading.tables import File, Grid

_NAME = "The matrix's list of cells"


def is_matrix(source: Any) -> bool:
    return isinstance(source, np.ndarray) or hasattr(source, "tocoo")


def from_matrix(matrix: Any) -> File:
    """Positions are the ids. Blank is NaN in an array, and what a sparse matrix doesn't store."""
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
        raise DataError(
            f"A matrix needs two dimensions and real numbers, and this has {matrix.ndim} and "
            f"{matrix.dtype}. Give a table of pairs as a DataFrame."
        )
    if isinstance(matrix, np.ndarray):
        cells = np.asarray(np.ma.filled(matrix.astype(float), np.nan))
        limits.require(cells.size - np.isnan(cells).sum(), limits.PAIRS, _NAME, "pairs")
        rows, columns = np.nonzero(~np.isnan(cells))
        values = cells[rows, columns]
    else:
        limits.require(matrix.nnz, limits.PAIRS, _NAME, "pairs")
        stored = matrix.tocsr().tocoo()  # which adds up entries that share a cell, as SciPy means
        rows, columns, values = stored.row, stored.col, stored.data.astype(float)
    table = [pa.array(column) for column in (rows, columns, values)]
    return File(_NAME, grid=Grid(_NAME, table, ["listener", "item", "value"]))


def in_the_order_of(matrix: Any, data: Data) -> Data:
    """Rows and columns keep their order, so that U·Vᵀ lines up with the matrix."""
    rows, columns = (ids.astype(int).to_numpy() for ids in (data.listeners, data.items))
    items, notes = data.items[columns.argsort()], list(data.notes)
    if empty := sum(matrix.shape) - len(rows) - len(columns):
        notes.append(f"Left out {empty:,} of the matrix's rows and columns, which hold no value.")
    if matrix.shape[1] == 3 < len(rows) and len(data) == 3 * len(rows):
        notes.append("The matrix has 3 items. If its rows are pairs, pass it as a DataFrame.")
    return replace(
        data,
        listeners=data.listeners[rows.argsort()],
        items=items,
        names=items,
        pair_listeners=rows.argsort().argsort().astype(np.int32)[data.pair_listeners],
        pair_items=columns.argsort().argsort().astype(np.int32)[data.pair_items],
        about=replace(data.about, source="Read from a matrix."),
        notes=tuple(notes),
    )
