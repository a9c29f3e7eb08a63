"""What passes between the stages: files, their cells, and the layout that gives them meaning."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

from mfdemo.data.dataset import renumber
from mfdemo.data.ids import as_ids, numbered
from mfdemo.kernels.arrays import Flags, Ints

Options = Mapping[str, Any]
Choices = Mapping[str, Options]  # by the name of a table
Rows = Sequence[Sequence[str]]
WIDE = ("listeners_as_rows", "items_as_rows")


class Coded(NamedTuple):
    """A column as its distinct texts and a code for each row, so each text is handled once."""

    codes: Ints
    labels: pa.Array

    @classmethod
    def of(cls, cells: pa.ChunkedArray | pa.Array) -> "Coded":
        """Blanks become "", and outer spaces go."""
        codes, distinct = numbered(cells)
        labels = as_ids(distinct)
        if types.is_integer(distinct.type) or labels.equals(distinct):
            return cls(codes, labels)
        recodes, merged = numbered(labels)
        return cls(recodes.take(codes), as_ids(merged))

    def rows_of(self, text: str) -> Flags:
        code = pc.index(self.labels, text).as_py()
        return self.codes == code if code >= 0 else np.zeros(len(self.codes), np.bool_)

    def only(self, rows: Flags) -> "Coded":
        """These rows, without the texts that none of them has."""
        used = np.bincount(codes := self.codes[rows], minlength=len(self.labels)) > 0
        return Coded(renumber(codes, used), self.labels.filter(used))


@dataclass(frozen=True, eq=False, repr=False)
class Grid:
    """A file's cells, whatever format they came in."""

    file: str
    columns: Sequence[pa.ChunkedArray | pa.Array]
    names: list[str] | None = None  # where the format itself names the columns
    long_rows: Sequence[int] = ()  # rows that have more cells than the table has columns
    dialect: Options = field(default_factory=dict)  # a text's separator and encoding

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def holds_numbers(self, column: int) -> bool:
        return types.is_integer(kind := self.columns[column].type) or types.is_floating(kind)

    def coded(self, layout: "Layout", column: int | None) -> Coded:
        return Coded.of(self.columns[column or 0][layout.start :])

    def rows(self, start: int, count: int) -> Rows:
        texts = (as_ids(column[start : start + count]).to_pylist() for column in self.columns)
        return list(zip(*texts, strict=True))


@dataclass(frozen=True, eq=False, repr=False)
class File:
    """Text keeps its bytes, to be parsed again another way. The rest keep a grid, or a fault."""

    name: str  # with the archive and folders that it came from
    content: bytes = b""
    grid: Grid | None = None
    fault: str = ""
    book: str | None = None  # the workbook of which this is a sheet

    @property
    def is_workbook(self) -> bool:
        return self.content.startswith(b"PK") and b"xl/workbook.xml" in self.content[-200_000:]


@dataclass(frozen=True)
class Layout:
    """How one grid is read. Columns are positions; None means there is none, or not yet known."""

    columns: tuple[str, ...]
    start: int  # the first row of data
    header: bool
    form: str = "pairs"
    listener: int | None = None
    item: int | None = None
    value: int | None = None  # in a names file, the name
    name: int | None = None  # the item's name beside its id; in a wide table, a surname
    played: int | None = None  # in a history, the milliseconds played
    answers: Sequence[int] = ()  # the value columns of a wide table
    unused: Sequence[int] = ()  # its other columns that are worth a mention
    totals: Sequence[int] = ()  # its rows that sum up the others, counted from `start`
    survey: bool = False  # each row is a different person, and answers may be words
    sorts: int | None = None  # a column that divides the rows into sorts, as "bought", "played"
    noun: str = "item"
    # The rest are the options of the same names. None leaves it to the values.
    kind: str | None = None
    zero_is_blank: bool | None = None
    not_rated: float | None = None
    decimal: str | None = None
    without: Sequence[str] = ()
    keep: Sequence[str] = ()
    only: Mapping[str, str] | None = None
    person: str = ""
    separator: str | None = None
    encoding: str | None = None
    skip_bad_rows: bool = False


def told_apart(names: Sequence[str]) -> tuple[str, ...]:
    """A second Ana becomes Ana (2), and a blank is called by its place."""
    counts: dict[str, int] = {}
    for place, given in enumerate(names, 1):
        unused = name = given or f"column {place}"
        while unused in counts:
            counts[name] += 1
            unused = f"{name} ({counts[name]})"
        counts[unused] = 1
    return tuple(counts)
