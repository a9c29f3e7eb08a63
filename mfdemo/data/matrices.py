"""A matrix as a table of pairs: a row for each listener, a column for each item."""

from typing import Any

import numpy as np
import pyarrow as pa

from mfdemo.data.dataset import DataError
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
