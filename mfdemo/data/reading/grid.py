"""A file's cells, whatever format they came in."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mfdemo.data.dataset import renumber
from mfdemo.data.reading.numbering import number_integers, number_texts
from mfdemo.engine.arrays import Flags, Ints
from mfdemo.engine.fast.columns import count, gather

HEAD = 200  # rows that a guess may look at


class Coded(NamedTuple):
    """A column as its distinct texts and a code for each row, so each text is handled once."""

    codes: Ints
    labels: pa.Array

    def text(self, row: int) -> str:
        return str(self.labels[int(self.codes[row])].as_py())

    def rows_of(self, text: str) -> Flags:
        code = pc.index(self.labels, text).as_py()
        return self.codes == code if code >= 0 else np.zeros(len(self.codes), np.bool_)

    def only(self, rows: Flags) -> "Coded":
        """These rows, without the texts that none of them has."""
        codes = self.codes[rows]
        used = count(codes, len(self.labels)) > 0
        return Coded(renumber(codes, used), self.labels.filter(used))


@dataclass(frozen=True, eq=False, repr=False)
class Grid:
    file: str
    columns: Sequence[pa.ChunkedArray | pa.Array]
    names: list[str] | None = None  # where the format itself names the columns
    odd_rows: dict[int, str] = field(default_factory=dict)  # row → why it is broken
    skipped: dict[str, int] = field(default_factory=dict)  # left out before it became a grid
    optional: bool = False  # a later sheet of a workbook
    decimal_comma: bool = False  # separated by semicolons, as where the decimal mark is a comma

    def __len__(self) -> int:
        return len(self.columns[0])

    @cached_property
    def head(self) -> list[tuple[str, ...]]:
        texts = (_as_text(column[:HEAD]).to_pylist() for column in self.columns)
        return list(zip(*texts, strict=True))

    def coded(self, column: int, start: int) -> Coded:
        """A column from row `start` on, with blanks as "" and outer spaces removed."""
        cells = self.columns[column][start:]
        if pa.types.is_dictionary(cells.type):
            cells = cells.cast(cells.type.value_type)
        codes, distinct = _encode(cells)
        labels = _as_text(distinct)
        if pa.types.is_integer(distinct.type):  # different integers give different texts
            return Coded(codes, labels)
        recodes, merged = number_texts(labels)
        if len(merged) == len(labels):
            return Coded(codes, labels)
        return Coded(gather(recodes, codes), merged)


def from_rows(rows: Iterable[Sequence[str]], width: int) -> list[pa.Array]:
    """Columns from rows of text, with short rows padded."""
    rows = list(rows)
    return [
        pa.array([row[column] if column < len(row) else "" for row in rows], pa.string())
        for column in range(width)
    ]


def used_width(row: Sequence[str]) -> int:
    """The row's length without the empty cells at its end."""
    return next((n for n in range(len(row), 0, -1) if row[n - 1].strip()), 0)


def _encode(cells: pa.ChunkedArray | pa.Array) -> tuple[Ints, pa.Array]:
    if cells.type in (pa.string(), pa.large_string()):
        return number_texts(cells.fill_null("") if cells.null_count else cells)
    whole = pa.types.is_signed_integer(cells.type) and len(cells) and not cells.null_count
    if whole and (numbered := number_integers(cells.cast(pa.int64()).to_numpy())):
        return numbered
    encoded = pc.dictionary_encode(cells, null_encoding="encode")
    if isinstance(encoded, pa.ChunkedArray):
        encoded = encoded.combine_chunks()
    # A copy, since Numba would compile every kernel again for a read-only array.
    return encoded.indices.to_numpy().copy(), encoded.dictionary


def written(cells: pa.ChunkedArray | pa.Array) -> pa.ChunkedArray | pa.Array:
    """Cells of any type as text. NaN is a blank."""
    if pa.types.is_floating(cells.type):
        cells = pc.if_else(pc.is_nan(cells), None, cells)
    return cells.cast(pa.string())


def _as_text(cells: pa.ChunkedArray | pa.Array) -> pa.Array:
    if pa.types.is_nested(cells.type):
        return pa.array([""] * len(cells))
    texts = written(cells)
    if texts.null_count:
        texts = pc.fill_null(texts, "")
    if pa.types.is_integer(cells.type):
        return texts
    if not pc.all(pc.string_is_ascii(texts)).as_py():
        # Texts that look the same are the same: é as one character or two, and both spaces.
        texts = pc.replace_substring(pc.utf8_normalize(texts, "NFC"), "\xa0", " ")
    return pc.utf8_trim_whitespace(texts)
