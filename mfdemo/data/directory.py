"""From ids to positions, by the rule in ids.py, quickly enough for millions at a time."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mfdemo.data.ids import Cells, as_series, numbers_of
from mfdemo.kernels import lookup, strings
from mfdemo.kernels.arrays import Ints
from mfdemo.kernels.cores import for_each

_MANY = 1000  # for fewer ids, the tables are not worth building
_PIECE = 1 << 15  # ids, which stay in a core's cache
_WHOLE_NUMBER = r"^(0|-?[1-9][0-9]{0,17})$"


class Directory:
    """Most ids arrive just as they are known, and a table finds those. The rule gets the rest."""

    def __init__(self, known: pd.Index) -> None:
        self.known = known

    def numbers_of(self, ids: Any) -> Ints:
        """The position of each id, or −1."""
        cells = as_series(ids)
        if len(cells) < _MANY:
            return numbers_of(cells, self.known)
        if isinstance(cells.dtype, pd.CategoricalDtype):
            return np.append(self.numbers_of(cells.cat.categories), np.int32(-1))[cells.cat.codes]
        if isinstance(cells.dtype, np.dtype) and cells.dtype.kind == "i":
            found = self._integers(np.ascontiguousarray(cells, np.int64))
        elif (texts := _as_texts(cells)) is not None:
            found = self._texts(texts)
        else:
            return numbers_of(cells, self.known)
        if found.min() < 0:
            lost = np.flatnonzero(found < 0)
            found[lost] = numbers_of(cells.iloc[lost], self.known)
        return found

    def _integers(self, wanted: Ints) -> Ints:
        table, found = self._integer_table, np.empty(len(wanted), np.int32)
        if isinstance(table, pd.Series):
            return np.append(table.to_numpy(), np.int32(-1))[table.index.get_indexer(wanted)]
        lookup.find_integers(wanted, table, found)
        return found

    def _texts(self, wanted: pa.ChunkedArray | NDArray[np.object_]) -> Ints:
        table, found = self._text_table, np.empty(len(wanted), np.int32)

        def find(first: int) -> None:
            piece = _in_words(wanted[first : first + _PIECE])
            lookup.find_texts(piece, *table, found[first : first + _PIECE])

        for_each(find, range(0, len(wanted), _PIECE), work=50 * len(wanted))
        return found

    @cached_property
    def _integer_table(self) -> Ints | pd.Series:
        """A position for each number from 0; or a hash table, if they lie far apart."""
        texts = _as_array(self.known)
        whole = pc.match_substring_regex(texts, _WHOLE_NUMBER)
        ids = texts.filter(whole).cast(pa.int64()).to_numpy()
        positions = np.flatnonzero(whole.to_numpy(zero_copy_only=False)).astype(np.int32)
        if ids.min(initial=0) < 0 or ids.max(initial=0) > 16 * len(ids) + 100_000:
            return pd.Series(positions, ids)
        table = np.full(ids.max(initial=0) + 2, -1, np.int32)
        table[ids] = positions
        return table

    @cached_property
    def _text_table(self) -> tuple[lookup.Texts, Ints]:
        known = _in_words(_as_array(self.known))
        return known, lookup.hash_table(known)


def _as_array(known: pd.Index) -> pa.Array:
    return _chunked(pa.array(known, pa.large_string())).combine_chunks()


def _chunked(texts: Cells) -> pa.ChunkedArray:
    return texts if isinstance(texts, pa.ChunkedArray) else pa.chunked_array([texts])


def _as_texts(cells: pd.Series) -> pa.ChunkedArray | NDArray[np.object_] | None:
    """A column of text, in the form that it already has. None for any other column."""
    is_text = isinstance(cells.dtype, pd.StringDtype)
    if is_text and cells.dtype.storage != "python":
        texts = _chunked(pa.array(cells, pa.large_string()))
        return None if texts.null_count else texts
    if is_text or (cells.dtype == object and isinstance(cells.iloc[0], str)):
        return np.asarray(cells, object)
    return None


def _in_words(texts: Cells | NDArray[np.object_]) -> lookup.Texts:
    if isinstance(texts, np.ndarray):
        return lookup.Texts.of(*strings.as_bytes(texts))
    if isinstance(texts, pa.ChunkedArray):
        texts = texts.combine_chunks()
    _, starts, letters = texts.buffers()
    starts = np.frombuffer(starts, np.int64)[texts.offset : texts.offset + len(texts) + 1]
    return lookup.Texts.of(starts, np.frombuffer(letters or b"", np.uint8))
