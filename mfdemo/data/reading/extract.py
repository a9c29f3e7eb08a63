"""From a table with a row for each pair, or for each play, to (listener, item, value)."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import repeat

import numpy as np
import pyarrow as pa

from mfdemo.data.reading.grid import Coded, Grid
from mfdemo.data.reading.header import Layout
from mfdemo.data.reading.ledger import Extract, Ledger
from mfdemo.data.reading.values import check_values, holds_numbers, read_numbers
from mfdemo.kernels.arrays import Flags, Floats, Ints

_WORTH_THREADS = 200_000  # rows


def long_table(grid: Grid, layout: Layout) -> Extract:
    ledger = Ledger(grid, layout)
    typed = layout.value is not None and holds_numbers(grid.columns[layout.value])
    wanted = [
        None if layout.form == "history" else layout.listener,
        layout.item,
        None if typed else layout.value,
    ]
    coded = _code_columns(grid, [column for column in wanted if column is not None], layout.start)
    assert layout.item is not None
    items = coded[layout.item]
    if layout.form == "history" or layout.listener is None:
        listeners = Coded(np.zeros(ledger.rows, np.int32), pa.array([layout.person]))
    else:
        listeners = coded[layout.listener]

    # Integers with no gaps can't be blank, or repeat the header.
    if not all(_only_integers(grid.columns[column]) for column in coded):
        _drop_unnamed(ledger, coded, listeners, items)

    values: Floats
    if layout.value is None:
        values, layout = np.ones(ledger.rows), replace(layout, kind="plays")
    else:
        cells: Coded | Floats
        if typed:
            cells = values = (
                grid.columns[layout.value]
                .cast(pa.float64(), safe=False)
                .to_numpy(zero_copy_only=False)
            )
            ledger.drop(np.isnan(values), "has no value")
        else:
            cells = coded[layout.value]
            ledger.drop(cells.rows_of(""), "has no value")
            values = read_numbers(cells, ledger, labelled=layout.kind == "ratings")
        layout = check_values(values, cells, ledger, "ratings")
    extract = ledger.kept_pairs(listeners, items, values, layout)
    if layout.name is not None:
        extract.names.update(names_in(grid, replace(layout, value=layout.name)))
    return extract


def names_in(grid: Grid, layout: Layout) -> dict[str, str]:
    """Item id → name. Where an id comes twice, its first name counts."""
    assert layout.item is not None and layout.value is not None
    ids, names = grid.coded(layout.item, layout.start), grid.coded(layout.value, layout.start)
    named = np.flatnonzero(~names.rows_of(""))
    codes, firsts = np.unique(ids.codes[named], return_index=True)
    found = names.labels.take(names.codes[named[firsts]]).to_pylist()
    return dict(zip(ids.labels.take(codes).to_pylist(), found, strict=True))


def _code_columns(grid: Grid, columns: list[int], start: int) -> dict[int, Coded]:
    if len(grid) < _WORTH_THREADS:
        return {column: grid.coded(column, start) for column in columns}
    with ThreadPoolExecutor() as pool:
        return dict(zip(columns, pool.map(grid.coded, columns, repeat(start)), strict=True))


def _only_integers(column: pa.Array) -> bool:
    return bool(pa.types.is_integer(column.type)) and not column.null_count


def _drop_unnamed(ledger: Ledger, coded: dict[int, Coded], listeners: Coded, items: Coded) -> None:
    """Rows that don't name a listener and an item."""
    layout = ledger.layout
    if layout.header and len(coded) > 1:
        repeats = [cells.rows_of(layout.columns[column]) for column, cells in coded.items()]
        ledger.drop(np.logical_and.reduce(repeats), "repeats the header")
    ledger.drop(_all_blank(ledger.grid, layout, items))
    ledger.drop_odd_rows()
    ledger.drop(listeners.rows_of(""), "has no listener", broken=True)
    ledger.drop(items.rows_of(""), "has no item", broken=layout.form != "history")


def _all_blank(grid: Grid, layout: Layout, items: Coded) -> Flags:
    """Rows with nothing in any column. Only rows with no item need a closer look."""
    blank = items.rows_of("")
    rows: Ints = np.flatnonzero(blank)
    for column in grid.columns if len(rows) else ():
        blank[rows] &= Grid(grid.file, [column.take(rows + layout.start)]).coded(0, 0).rows_of("")
    return blank
