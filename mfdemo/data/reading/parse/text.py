"""CSV and its relatives."""

import io
import re
from contextlib import suppress
from statistics import multimode

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from mfdemo.data.dataset import DataError
from mfdemo.data.reading import limits
from mfdemo.data.reading.tables import File, Grid

_PADDING = r"(?m)^ +| +(?= )"
_UNIT = "\x1f"  # stands in for a longer separator, since parsers take one character


def _in_utf8(content: bytes, encoding: str | None) -> bytes:
    from bs4 import UnicodeDammit  # each library loads on first use, so the page starts sooner

    if encoding:
        return content.decode(encoding, "replace").encode()
    text = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252", "latin-1"])
    return content if text.original_encoding == "utf-8" else (text.unicode_markup or "").encode()


def read(file: File, separator: str | None, encoding: str | None) -> Grid:
    name, content = file.name, _in_utf8(file.content, encoding).removeprefix(b"\xef\xbb\xbf")
    sample = content[: limits.LINE_BYTES].decode(errors="ignore")
    if "\0" in sample or not sample.strip():
        raise DataError(f"{name} is {'not a table' if sample.strip() else 'empty'}.")
    lines = _count_lines(name, content)
    limits.require(lines - 200, limits.PAIRS, name, "rows")
    sample = "\n".join(re.split("[\r\n]+", sample, maxsplit=80)[:80])
    mark = separator = separator or _separator(sample)
    if separator == " ":  # columns may be lined up with more spaces
        sample, content = re.sub(_PADDING, "", sample), re.sub(_PADDING.encode(), b"", content)
    elif separator not in (",", ";", "\t", "|"):
        mark, sample = _UNIT, sample.replace(separator, _UNIT)
        content = content.replace(separator.encode(), _UNIT.encode())
    elif f'{separator} "' in sample:
        content = re.sub(rb'(%s) +(?=")' % re.escape(separator).encode(), rb"\1", content)
    width, dialect = _width(sample, mark), {"separator": separator, "encoding": encoding}
    limits.require(width, limits.COLUMNS, name, "columns")
    limits.require(lines * width, limits.CELLS, name, "cells")
    if lines * width > max(10 * len(content), limits.LINE_BYTES):
        raise DataError(f"{name} is no table: few of its rows fill its {width:,} columns.")
    if (table := _one_row_per_line(content, mark, width, lines)) is not None:
        return Grid(name, table.columns, dialect=dialect)
    quoted = b'"' in content and _quotes_are_syntax(name, content, mark)
    *columns, rest = _any_rows(content, mark, width, quoted).columns
    long_rows = pc.indices_nonzero(pc.binary_length(pc.utf8_trim_whitespace(rest))).to_pylist()
    return Grid(name, columns, None, long_rows, dialect)


def _count_lines(name: str, content: bytes) -> int:
    data, step = np.frombuffer(content, np.uint8), limits.LINE_BYTES
    end = ord("\n" if b"\n" in content else "\r")
    breaks = [np.count_nonzero(data[at : at + step] == end) for at in range(0, len(data), step)]
    limits.require(2 * step * (0 in breaks[:-1]), step, name, "bytes in a line", "Is it a table?")
    return int(sum(breaks) + (data[-1] != end))


def _separator(sample: str) -> str:
    from clevercsv.consistency import ConsistencyDetector
    from clevercsv.dialect import SimpleDialect

    sample = re.match(r"(?s).{,20000}[^\n]*", sample)[0]  # type: ignore[index]
    long = next((mark for mark in ("::", "<SEP>") if mark in sample), _UNIT)
    sample = sample.replace(long, _UNIT)
    # A mark that few lines hold is punctuation, and spaces separate only where nothing else does.
    lines = sample.splitlines()
    marks = [m for m in (_UNIT, *"\t;,|") if 2 * sum(m in line for line in lines) >= len(lines)]
    dialects = [SimpleDialect(m, quote, "") for m in marks or ",;\t %~" for quote in ('"', "")]
    scores = ConsistencyDetector(skip=False).compute_consistency_scores(sample, dialects)
    return str(max(dialects, key=lambda d: scores[d].Q or 0).delimiter).replace(_UNIT, long)


def _width(sample: str, mark: str) -> int:
    """That of most rows, or of the first if that is wider: rows may stop at their last value."""
    bare = re.sub(rf'(?<![^{mark}\n]) *"(?:[^"]|"")*+" *(?![^{mark}\n])', "", sample)
    widths = [line.count(mark) + 1 for line in bare.split("\n") if mark in line] or [1]
    return max(widths[0], *multimode(widths))


def _quotes_are_syntax(name: str, content: bytes, separator: str) -> bool:
    """Whether quotes wrap cells. Public dumps instead leave the quotes in names bare."""
    sep, spreadsheet = re.escape(separator), separator in ",;"
    # Two bare quotes on different rows would enclose both a line break and a separator.
    insides = ['[^"]'] if spreadsheet else [r'[^"\n]', f'[^"{sep}]']
    wrapped = "|".join(f'"(?:{inside}|"")*" *' for inside in insides)
    cell = rf'(?:{wrapped}|[^"{sep}\r\n][^{sep}\r\n]*)?'
    whole = pa.scalar(content, pa.large_binary())
    valid = pc.match_substring_regex(whole, rf"^(?:{cell}[{sep}\r\n])*{cell}$").as_py()
    if valid or not spreadsheet:
        return bool(valid)
    good = re.match(rf"(?:{cell}[{sep}\r\n])*+".encode(), content)
    row = content.count(b"\n", 0, good.end() if good else 0) + 1
    advice = 'Remove it, or wrap the cell in quotes and write each quote inside as "".'
    raise DataError(f"{name}, row {row:,}: a quotation mark opens a cell and never ends. {advice}")


def _one_row_per_line(content: bytes, mark: str, width: int, lines: int) -> pa.Table | None:
    """The usual, regular file. If rows and lines agree, no stray quote has swallowed a row."""
    if b'"' in content and (mark not in ",;" or len(content) < limits.LINE_BYTES):
        return None
    types = {str(column): pa.string() for column in range(width)}
    reading = csv.ReadOptions(column_names=list(types), block_size=2 * limits.LINE_BYTES)
    parsing = csv.ParseOptions(delimiter=mark, ignore_empty_lines=False)
    converting = csv.ConvertOptions(column_types=types, check_utf8=False)
    with suppress(pa.ArrowInvalid):
        table = csv.read_csv(pa.BufferReader(content), reading, parsing, converting)
        return table if len(table) == lines else None
    return None


def _any_rows(content: bytes, mark: str, width: int, quoted: bool) -> pa.Table:
    """Short rows are padded. One more column holds the start of whatever a long row has left."""
    heading = mark.join(map(str, range(width + 1))).encode() + b"\n"
    how = {"sep": mark, "quoting": 0 if quoted else 3, "usecols": range(width + 1)}  # 3: no quotes
    as_typed = {"dtype": str, "na_filter": False, "skip_blank_lines": False, "index_col": False}
    chunks = pd.read_csv(io.BytesIO(heading + content), chunksize=200_000, **how, **as_typed)
    schema = pa.schema([(str(column), pa.string()) for column in range(width + 1)])
    return pa.concat_tables(pa.table(chunk, schema) for chunk in chunks)
