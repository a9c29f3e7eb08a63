"""CSV and its relatives."""

import csv
import re
from collections import Counter
from collections.abc import Callable
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from mfdemo.data.dataset import DataError
from mfdemo.data.reading import limits
from mfdemo.data.reading.grid import HEAD, Grid, from_rows, used_width

_UNIT = "\x1f"  # stands in for "::", since parsers take one character
_SEPARATORS = ("\t", _UNIT, ";", "|", ",", " ")
_SAMPLE, _LINES = 1 << 18, 80  # bytes and lines that decide the separator
_MOST_UNEVEN_ROWS = 200_000


def read(name: str, content: bytes) -> Grid:
    """`content` is UTF-8."""
    sample = content[:_SAMPLE].decode(errors="ignore")
    if "\0" in sample:
        raise DataError(f"{name} is not a table. Save it as CSV, XLSX or Parquet.")
    separator, width = _dialect(sample.replace("::", _UNIT))
    lines = _count_lines(content)
    limits.require(lines - HEAD, limits.PAIRS, name, "rows")
    limits.require(width, limits.COLUMNS, name, "columns")
    limits.require(lines * width, limits.CELLS, name, "cells")
    if separator == _UNIT:
        content = content.replace(b"::", _UNIT.encode())
    if separator != " " and f'{separator} "' in sample:
        content = re.sub(rb'(%s) +(?=")' % re.escape(separator).encode(), rb"\1", content)

    odd_rows: dict[int, str] = {}
    table = _one_row_per_line(content, separator, width, lines)
    try:
        if table is None:
            quoted = b'"' in content and _quotes_are_syntax(name, content, separator)
            table, odd_rows = _any_rows(name, content, separator, width, quoted)
    except (pa.ArrowInvalid, csv.Error) as error:
        raise DataError(f"{name} can't be read as a table: {str(error)[:80]}") from None
    return Grid(name, table.columns, odd_rows=odd_rows, decimal_comma=separator == ";")


def _count_lines(content: bytes) -> int:
    data = np.frombuffer(content, np.uint8)
    breaks = sum(
        np.count_nonzero(data[at : at + _SAMPLE] == 10) for at in range(0, len(data), _SAMPLE)
    )
    return int(breaks) + (not content.endswith(b"\n"))


def _dialect(sample: str) -> tuple[str, int]:
    """The separator that gives the most rows one width, and the table's width with it."""
    lines = [line for line in re.split("[\r\n]+", sample, maxsplit=_LINES)[:_LINES] if line.strip()]
    best = 0.0, ",", 1
    for separator in _SEPARATORS:
        if separator not in sample:
            continue
        # One line at a time, so that a stray quote can't swallow the lines after it.
        widths = [
            len(
                next(
                    csv.reader(
                        [line[:131_000]], delimiter=separator, skipinitialspace=separator == ","
                    )
                )
            )
            for line in lines
        ]
        split = Counter(width for width in widths if width > 1)
        if not split:
            continue
        usual, alike = max(split.items(), key=lambda entry: entry[::-1])
        agreement = (alike + split.total()) / 2 / len(lines)
        # Commas and spaces also turn up inside cells, so the rarer separators get a head start.
        score = agreement * {",": 0.8, " ": 0.3}.get(separator, 1)
        if score > best[0]:
            first = next(width for width in widths if width > 1)
            best = score, separator, max(usual, first)
    return best[1:]


def _quotes_are_syntax(name: str, content: bytes, separator: str) -> bool:
    """Whether quotes wrap cells. Public dumps instead leave the quotes in names bare."""
    sep = re.escape(separator)
    spreadsheet = separator in ",;"
    # Two bare quotes on different rows would enclose both a line break and a separator.
    insides = ['[^"]'] if spreadsheet else [r'[^"\n]', f'[^"{sep}]']
    wrapped = "|".join(f'"(?:{inside}|"")*" *' for inside in insides)
    cell = rf'(?:{wrapped}|[^"{sep}\r\n][^{sep}\r\n]*)?'
    whole = pa.scalar(content, pa.large_binary())
    if pc.match_substring_regex(whole, rf"^(?:{cell}[{sep}\r\n])*{cell}$").as_py():
        return True
    if not spreadsheet:
        return False
    good = re.match(rf"(?:{cell}[{sep}\r\n])*+".encode(), content)
    row = content.count(b"\n", 0, good.end() if good else 0) + 1
    raise DataError(
        f"{name}, row {row:,}: a quotation mark opens a cell but does not close it. "
        'Remove it, or wrap the cell in quotes and write each quote inside as "".'
    )


def _parse(
    content: bytes,
    separator: str,
    width: int,
    quoted: bool,
    uneven: Callable[[Any], str] | None = None,
) -> pa.Table:
    names = [str(column) for column in range(width)]
    return arrow_csv.read_csv(
        pa.BufferReader(content),
        # Only a single thread can number the uneven rows.
        arrow_csv.ReadOptions(column_names=names, use_threads=uneven is None),
        arrow_csv.ParseOptions(
            delimiter=separator,
            quote_char='"' if quoted else False,
            newlines_in_values=uneven is not None,
            ignore_empty_lines=False,
            invalid_row_handler=uneven,
        ),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )


def _one_row_per_line(content: bytes, separator: str, width: int, lines: int) -> pa.Table | None:
    """The usual, regular file. If rows and lines agree, no stray quote has swallowed a row."""
    quoted = b'"' in content
    if len(content) < _SAMPLE or (quoted and separator not in ",;"):
        return None
    try:
        table = _parse(content, separator, width, quoted)
    except pa.ArrowInvalid:
        return None
    return table if len(table) == lines else None


def _any_rows(
    name: str, content: bytes, separator: str, width: int, quoted: bool
) -> tuple[pa.Table, dict[int, str]]:
    """Every row in its place. Rows of another width are padded, or cut and marked as broken."""
    uneven: dict[int, str] = {}

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        uneven[row.number - 1] = row.text
        return "skip" if len(uneven) <= _MOST_UNEVEN_ROWS else "error"

    try:
        table = _parse(content, separator, width, quoted, set_aside)
    except pa.ArrowInvalid:
        if len(uneven) <= _MOST_UNEVEN_ROWS:
            raise
        raise DataError(
            f"{name}: more than {_MOST_UNEVEN_ROWS:,} rows, from row {min(uneven) + 1:,} on, do "
            f"not have the table's {width} columns."
        ) from None
    if not uneven:
        return table, {}
    quoting: Literal[0, 3] = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    rows = {
        n: next(csv.reader([text], delimiter=separator, quoting=quoting))
        for n, text in uneven.items()
    }
    even = np.delete(np.arange(len(table) + len(rows)), list(rows))
    order = np.argsort(np.concatenate([even, list(rows)]), kind="stable")
    table = pa.concat_tables([table, pa.table(from_rows(rows.values(), width), table.column_names)])
    too_long = f"has more than the table's {width} columns"
    return table.take(order), {n: too_long for n, row in rows.items() if used_width(row) > width}
