"""Stage 2: from bytes to grids of cells, each format by its library."""

import io
import re
import warnings
from collections import defaultdict

import pandas as pd
import pyarrow as pa

from mfdemo.data.dataset import DataError
from mfdemo.data.ids import cell_text, column_of
from mfdemo.data.reading import limits
from mfdemo.data.reading.parse import records
from mfdemo.data.reading.tables import File, Grid

_STARTS_LIKE_JSON = re.compile(rb'(\xef\xbb\xbf)?\s*(\[\s*[{\]]|\{\s*["}])')
_NOT_DATA = r"(?i)\.(pdf|md|html?|png|jpe?g|ini|db|sh|pl|py|ipynb)$|(^|/)(readme|licen[sc]e)[^/]*$"


def opened(file: File) -> list[File]:
    """Text comes back as it is. Anything else becomes its grids, or says why it has none."""
    try:
        if file.grid is not None or file.fault:
            return [file]
        if file.is_workbook:
            return [File(grid.file, grid=grid, book=file.name) for grid in _sheets(file)]
        if file.content.startswith(b"PAR1"):
            return [File(file.name, grid=_parquet(file))]
        foreign = file.content.startswith((b"\xd0\xcf\x11\xe0", b"%PDF", b"PK\x03\x04"))
        if foreign or re.search(_NOT_DATA, file.name):
            raise DataError(f"{file.name} is not a table in CSV, XLSX or Parquet.")
        if file.name.endswith((".json", ".jsonl")) or _STARTS_LIKE_JSON.match(file.content):
            return [File(file.name, grid=records.read(file))]
    except limits.OverLimit:
        raise
    except DataError as error:
        return [File(file.name, fault=error.problem)]
    return [file]


def from_frame(frame: pd.DataFrame) -> File:
    if any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    elif frame.index.inferred_type == "string" and all(t.kind in "biuf" for t in frame.dtypes):
        frame = frame.reset_index(names="listener", allow_duplicates=True)
    limits.require(len(frame), limits.PAIRS, "The DataFrame", "rows")
    columns = [column_of(c.astype(int) if c.dtype == bool else c) for _, c in frame.items()]
    return File("DataFrame", grid=Grid("DataFrame", columns, [str(name) for name in frame.columns]))


def _parquet(file: File) -> Grid:
    from pyarrow import parquet  # each library loads on first use, so the page starts sooner

    try:
        reader = parquet.ParquetFile(pa.BufferReader(file.content))
        about = reader.metadata
        limits.require(about.num_rows, limits.PAIRS, file.name, "rows")
        limits.require(about.num_rows * about.num_columns, limits.CELLS, file.name, "cells")
        batches, size = [], 0
        for batch in reader.iter_batches(batch_size=16_384):
            batches.append(batch)
            limits.require(size := size + batch.nbytes / 1e6, limits.UNPACKED_MB, file.name, "MB")
        table = pa.Table.from_batches(batches, reader.schema_arrow)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError, OSError) as error:
        raise DataError(f"{file.name} is a damaged Parquet file ({error}).") from None
    table = table.drop_columns([name for name in table.column_names if name.startswith("__index_")])
    return Grid(file.name, table.columns, table.column_names)


def _sheets(file: File) -> list[Grid]:
    import openpyxl
    from openpyxl.worksheet._reader import WorkSheetParser  # iter_rows would make every blank

    name, grids, size = file.name, {}, 0
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which don't matter here
            book = openpyxl.load_workbook(io.BytesIO(file.content), read_only=True, data_only=True)
            for sheet in book.worksheets:
                source = sheet._get_source(), sheet._shared_strings, True, book.epoch
                columns: dict[int, dict[int, str]] = defaultdict(dict)
                for row, cells in WorkSheetParser(*source, book._date_formats).parse():
                    for cell in (cell for cell in cells if cell["value"] is not None):
                        columns[cell["column"]][row - 1] = cell_text(cell["value"])
                    limits.require(row * len(columns), limits.PAIRS, name, "cells")
                rows = range(max(map(max, columns.values()), default=-1) + 1)
                limits.require(size := size + len(rows) * len(columns), limits.PAIRS, name, "cells")
                texts = [pa.array([columns[n].get(r, "") for r in rows]) for n in sorted(columns)]
                grids[f"{name}, sheet {sheet.title}" if book.worksheets[1:] else name] = texts
    except (DataError, MemoryError):
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise
        raise DataError(f"{file.name} is a damaged workbook ({error}).") from None
    return [Grid(title, texts) for title, texts in grids.items() if texts] or [Grid(name, [])]
