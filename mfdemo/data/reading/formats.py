"""Each file format, read by its library into grids."""

import codecs
import io
import re
import warnings
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa

from mfdemo.data.dataset import DataError
from mfdemo.data.ids import cell_text, column_of
from mfdemo.data.reading import delimited, histories, limits
from mfdemo.data.reading.files import File
from mfdemo.data.reading.grid import Grid, from_rows, used_width

_STARTS_LIKE_JSON = re.compile(rb'\s*(\[\s*[{\]]|\{\s*["}])')


def grids_of(file: File) -> list[Grid]:
    if file.is_workbook:
        return _sheets(file)
    if file.content.startswith(b"PAR1"):
        return [_parquet(file)]
    if file.content.startswith((b"\xd0\xcf\x11\xe0", b"%PDF")):
        raise DataError(
            f"{file.name} is in a format that mfdemo doesn't read. Save it as XLSX or CSV."
        )
    content = _as_utf8(file.content)
    if not content or content.isspace():
        if file.packed:
            return []
        raise DataError(f"{file.name} is empty.")
    if file.path.suffix in (".json", ".jsonl") or _STARTS_LIKE_JSON.match(content):
        history = histories.read(file, content.decode())
        return [] if history is None else [history]
    return [delimited.read(file.name, content)]


def _as_utf8(content: bytes) -> bytes:
    # A large file that is UTF-8 already is not worth two more copies.
    text = pa.LargeStringArray.from_buffers(
        1, pa.py_buffer(np.array([0, len(content)])), pa.py_buffer(content)
    )
    with suppress(pa.ArrowInvalid):
        text.validate(full=True)
        return content.removeprefix(codecs.BOM_UTF8)
    from bs4 import UnicodeDammit  # each library loads on first use, so the page starts sooner

    return str(
        UnicodeDammit(content, user_encodings=["windows-1252", "latin-1"]).unicode_markup
    ).encode()


def from_frame(frame: pd.DataFrame) -> Grid:
    if any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    elif (
        frame.index.inferred_type == "string"
        and len(frame.select_dtypes("number").columns) == frame.shape[1]
    ):
        frame = frame.reset_index(names="listener", allow_duplicates=True)
    if frame.empty:
        raise DataError("The DataFrame is empty.")
    limits.require(len(frame), limits.PAIRS, "The DataFrame", "rows")
    columns = [column_of(cells) for _, cells in frame.items()]
    return Grid("DataFrame", columns, [str(name) for name in frame.columns])


def _parquet(file: File) -> Grid:
    from pyarrow import parquet

    try:
        reader = parquet.ParquetFile(pa.BufferReader(file.content))
        about = reader.metadata
        limits.require(about.num_rows, limits.PAIRS, file.name, "rows")
        limits.require(about.num_rows * about.num_columns, limits.CELLS, file.name, "cells")
        batches, size = [], 0
        for batch in reader.iter_batches(batch_size=16_384):
            batches.append(batch)
            size += batch.nbytes
            limits.require(size / 1e6, limits.UNPACKED_MB, file.name, "MB unpacked")
        table = pa.Table.from_batches(batches, reader.schema_arrow)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError, OSError) as error:
        raise DataError(f"{file.name} is a damaged Parquet file ({error}).") from None
    table = table.drop_columns([name for name in table.column_names if name.startswith("__index_")])
    if not table.num_columns:
        raise DataError(f"{file.name} is empty.")
    return Grid(file.name, table.columns, table.column_names)


def _sheets(file: File) -> list[Grid]:
    import openpyxl

    grids: list[Grid] = []
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which don't matter here
            book = openpyxl.load_workbook(io.BytesIO(file.content), read_only=True, data_only=True)
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # a workbook's own claim about its size can be wrong
            rows, width = [], 0
            for cells in sheet.iter_rows(values_only=True):
                rows.append([cell_text(cell) for cell in cells])
                width = max(width, used_width(rows[-1]))
                limits.require(len(rows) * width, limits.PAIRS, file.name, "cells in a sheet")
            if width > 1:
                name = (
                    f"{file.name}, sheet {sheet.title}" if len(book.worksheets) > 1 else file.name
                )
                grids.append(Grid(name, from_rows(rows, width), optional=bool(grids)))
    except (DataError, MemoryError):
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise
        raise DataError(f"{file.name} is a damaged workbook ({error}).") from None
    if not grids:
        raise DataError(f"{file.name} has no sheet with two or more columns.")
    return grids
