"""The one rule for ids, whether they come from a file, a DataFrame or a call.

An id is text without outer spaces. 196, 196.0 and "196" are one id, and so are both ways to
write é.
"""

import unicodedata
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mfdemo.kernels.arrays import Ints
from mfdemo.kernels.repeats import number_integers

Cells: TypeAlias = pa.ChunkedArray | pa.Array

_MANY = 10_000
# Up to six digits: Arrow also reads 0xFFFFF, which is as long as its value.
_LEAST_OF_LENGTH = np.array([0, 0, 10, 100, 1000, 10_000, 100_000])


def cell_text(cell: Any) -> str:
    if isinstance(cell, float | np.floating) and float(cell).is_integer():
        return str(int(cell))
    return "" if cell is None else str(cell)


def column_of(cells: pd.Series) -> pa.Array:
    if cells.dtype == object:
        cells = cells.infer_objects()  # so that a list is read as its column was
    if cells.dtype in (np.int64, np.float64):
        return pa.array(cells.to_numpy())  # with no search for NaN, which later steps make anyway
    if isinstance(cells.dtype, pd.SparseDtype):
        return column_of(cells.sparse.to_dense())
    mixed = cells.dtype == object and pd.api.types.infer_dtype(cells) != "string"
    unknown_to_arrow = cells.dtype.kind == "c" or not getattr(cells.dtype, "isnative", True)
    if mixed or unknown_to_arrow or isinstance(cells.dtype, pd.PeriodDtype | pd.IntervalDtype):
        return pa.array([cell_text(cell) for cell in cells], pa.string(), cells.isna().to_numpy())
    return pa.array(cells, from_pandas=True)


def written(cells: Cells) -> Cells:
    """Cells of any type as text. NaN is a blank."""
    if not pa.types.is_floating(cells.type):
        return cells.cast(pa.string())
    cells = pc.if_else(pc.is_nan(cells), None, cells)
    whole = pc.and_(pc.equal(pc.floor(cells), cells), pc.less(pc.abs(cells), 2.0**63))
    digits = cells.cast(pa.int64(), safe=False).cast(pa.string())
    return pc.if_else(whole, digits, cells.cast(pa.string()))


def as_ids(cells: Cells) -> Cells:
    if pa.types.is_nested(cells.type):
        return pa.array([""] * len(cells))
    texts = written(cells)
    if texts.null_count:
        texts = texts.fill_null("")
    if pa.types.is_integer(cells.type):
        return texts
    if not pc.all(pc.string_is_ascii(texts), min_count=0).as_py():
        # Not Arrow's utf8_normalize, which takes é apart before version 26.
        plain = (unicodedata.normalize("NFC", text) for text in texts.to_pylist())
        texts = pc.replace_substring(pa.array(plain, pa.string()), "\xa0", " ")
    return pc.utf8_trim_whitespace(texts)


def as_id(text: str) -> str:
    return str(as_ids(pa.array([text]))[0].as_py())


def numbered(cells: Cells) -> tuple[Ints, pa.Array]:
    """A number for each cell, in order of first appearance, and the distinct cells."""
    if pa.types.is_dictionary(cells.type):
        cells = cells.cast(cells.type.value_type)
    if cells.type == pa.string() and len(cells) > _MANY and str(cells[0]).isdigit():
        cells = _as_integers(cells)
    whole = pa.types.is_signed_integer(cells.type) and len(cells) and not cells.null_count
    if whole and (found := number_integers(cells.cast(pa.int64()).to_numpy())):
        return found[0], pa.array(found[1])
    encoded = pc.dictionary_encode(cells, null_encoding="encode")
    if isinstance(encoded, pa.ChunkedArray):
        encoded = encoded.combine_chunks()
    # A copy, since Numba would compile every kernel again for a read-only array.
    return encoded.indices.to_numpy().copy(), encoded.dictionary


def _as_integers(texts: Cells) -> Cells:
    """Integers are quicker to number. Texts stay if any would come back different, like 007."""
    with suppress(pa.ArrowInvalid, IndexError):
        integers = texts.cast(pa.int64())
        if (integers.to_numpy() >= _LEAST_OF_LENGTH[pc.binary_length(texts).to_numpy()]).all():
            return integers
    return texts


def as_series(ids: Any) -> pd.Series:
    """One id, or any collection of them."""
    if isinstance(ids, pd.DataFrame):
        raise ValueError("Ids must be one column, not a whole DataFrame.")
    ids = ids if pd.api.types.is_list_like(ids) else [ids]
    ids = ids.ravel() if isinstance(ids, np.ndarray) else ids
    if isinstance(ids, pd.Series):
        return ids
    if hasattr(ids, "dtype"):
        return pd.Series(ids, copy=False)
    return pd.Series(list(ids), dtype=object)


def ids_of(cells: Any) -> tuple[Ints, pd.Index]:
    """A number for each cell, and the distinct ids. A blank has the id ""."""
    codes, distinct = numbered(column_of(as_series(cells)))
    same, ids = numbered(as_ids(distinct))
    return same[codes], pd.Index(ids.to_pandas())


def numbers_of(ids: Any, known: pd.Index) -> Ints:
    """The position of each id in `known`, or −1."""
    cells = as_series(ids)
    if cells.empty:
        return np.empty(0, np.int32)
    codes, distinct = numbered(column_of(cells))
    found = known.get_indexer(as_ids(distinct).to_pandas())[codes].astype(np.int32)
    if (lost := found < 0).any():  # a file's "196.0" stays as typed, but pandas reads a number
        found[lost] = known.get_indexer(cells[lost].astype(str))
    return found
