"""CSV and its relatives."""

import csv
import re
from collections import Counter
from itertools import islice
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from mfdemo.data.dataset import DataError
from mfdemo.data.reading import limits
from mfdemo.data.reading.grid import HEAD, Grid, from_rows, used_width

_UNIT = "\x1f"  # stands in for "::", since parsers take one character
_SEPARATORS = ("\t", _UNIT, ";", "|", ",", " ")
_SAMPLE = 1 << 18
_MOST_UNEVEN_ROWS = 200_000


def read(name: str, text: str) -> Grid:
    if "\0" in text[:_SAMPLE]:
        raise DataError(f"{name} is not a table. Save it as CSV, XLSX or Parquet.")
    separator, width = _dialect(text[:_SAMPLE].replace("::", _UNIT))
    content = text.encode()
    if separator == _UNIT:
        content = content.replace(b"::", _UNIT.encode())
    rows = max(content.count(b"\n"), 1)
    limits.require(rows - HEAD, limits.PAIRS, name, "rows")
    limits.require(width, limits.COLUMNS, name, "columns")
    limits.require(rows * width, limits.CELLS, name, "cells")
    if separator != " " and f'{separator} "' in text[:_SAMPLE]:
        content = re.sub(rb'(%s) +(?=")' % re.escape(separator).encode(), rb"\1", content)
    quoted = b'"' in content and _quotes_are_syntax(name, content, separator)
    try:
        columns, odd_rows = _parse(name, content, separator, width, quoted)
    except (pa.ArrowInvalid, csv.Error) as error:
        raise DataError(f"{name} can't be read as a table: {str(error)[:80]}") from None
    return Grid(name, columns, odd_rows=odd_rows, decimal_comma=separator == ";")


def _dialect(sample: str) -> tuple[str, int]:
    """The separator that gives the most rows one width, and the table's width with it."""
    lines = [line for line in islice(re.split("[\r\n]+", sample), HEAD) if line.strip()]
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
    name: str, content: bytes, separator: str, width: int, quoted: bool
) -> tuple[list[pa.ChunkedArray], dict[int, str]]:
    """Every row in its place. Rows of another width are padded, or cut and marked as broken."""
    names = [str(column) for column in range(width)]
    uneven: dict[int, str] = {}

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        uneven[row.number - 1] = row.text
        return "skip" if len(uneven) <= _MOST_UNEVEN_ROWS else "error"

    def parse(careful: bool) -> pa.Table:
        return arrow_csv.read_csv(
            pa.BufferReader(
                content if content.endswith(b"\n") or len(content) > _SAMPLE else content + b"\n"
            ),
            arrow_csv.ReadOptions(column_names=names, use_threads=not careful),
            arrow_csv.ParseOptions(
                delimiter=separator,
                quote_char='"' if quoted else False,
                newlines_in_values=quoted,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside if careful else None,
            ),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), check_utf8=False
            ),
        )

    try:
        return parse(careful=False).columns, {}
    except pa.ArrowInvalid:
        pass  # Only a single-threaded pass can number the uneven rows.
    try:
        table = parse(careful=True)
    except pa.ArrowInvalid:
        if len(uneven) <= _MOST_UNEVEN_ROWS:
            raise
        raise DataError(
            f"{name}: more than {_MOST_UNEVEN_ROWS:,} rows, from row {min(uneven) + 1:,} on, do "
            f"not have the table's {width} columns."
        ) from None
    quoting: Literal[0, 3] = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    rows = [
        next(csv.reader([text], delimiter=separator, quoting=quoting)) for text in uneven.values()
    ]
    positions = np.arange(len(table) + len(rows))
    order = np.argsort(
        np.concatenate([np.delete(positions, list(uneven)), list(uneven)]), kind="stable"
    )
    table = pa.concat_tables([table, pa.table(from_rows(rows, width), names)]).take(order)
    too_long = f"has more than the table's {width} columns"
    return table.columns, {
        number: too_long
        for number, row in zip(uneven, rows, strict=True)
        if used_width(row) > width
    }
