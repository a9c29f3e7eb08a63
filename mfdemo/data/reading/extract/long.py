"""From a table with a row for each pair, or for each play, to (listener, item, value)."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mfdemo.data.dataset import DataError
from mfdemo.data.reading.extract.decimals import read_numbers
from mfdemo.data.reading.extract.ledger import Ledger
from mfdemo.data.reading.extract.values import settle
from mfdemo.data.reading.options import column_named
from mfdemo.data.reading.questions import Doubt
from mfdemo.data.reading.tables import Coded, Grid, Layout

_WORTH_THREADS = 200_000  # rows
_SHORTEST_PLAY = 30  # seconds


def long_table(grid: Grid, layout: Layout) -> Ledger:
    ledger, who, value = Ledger(grid, layout), layout.listener, layout.value
    typed = value is not None and grid.holds_numbers(value)
    wanted = [n for n in (who, layout.item, None if typed else value) if n is not None]
    with ThreadPoolExecutor() as pool:
        each = pool.map if len(grid) > _WORTH_THREADS else map
        coded = dict(zip(wanted, each(lambda n: grid.coded(layout, n), wanted), strict=True))
    one_person = Coded(np.zeros(ledger.rows, np.int32), pa.array([layout.person]))
    listeners, items = one_person if who is None else coded[who], coded[layout.item or 0]
    # Integers with no gaps can't be blank, or repeat the header.
    columns = [grid.columns[n] for n in coded]
    if not all(pa.types.is_integer(column.type) and not column.null_count for column in columns):
        _drop_unnamed(ledger, coded, listeners, items)
    _drop_other_sorts(ledger, items)
    if value is None:
        if layout.kind == "ratings":
            raise DataError(f"{grid.file} has no column of values, so it can't hold ratings.")
        return ledger.close(listeners, items, np.ones(ledger.rows))
    if typed:
        values = np.asarray(grid.columns[value].cast(pa.float64(), safe=False))
        ledger.drop(np.isnan(values), "has no value")
    else:
        blank = pc.match_substring_regex(coded[value].labels, "(?i)^(n/?a|nan|null|none)?$")
        if pc.any(blank).as_py():
            ledger.drop(np.asarray(blank)[coded[value].codes], "has no value")
        values = read_numbers(coded[value], ledger, layout.decimal)
    settle(values, coded.get(value, values), ledger)
    return ledger.close(listeners, items, values)


def names_in(grid: Grid, layout: Layout, column: int | None) -> dict[str, str]:
    """Item id → name. Where an id comes twice, its first name counts."""
    ids, names = grid.coded(layout, layout.item), grid.coded(layout, column)
    named = np.flatnonzero(~names.rows_of(""))
    codes, firsts = np.unique(ids.codes[named], return_index=True)
    found = names.labels.take(names.codes[named[firsts]]).to_pylist()
    return dict(zip(ids.labels.take(codes).to_pylist(), found, strict=True))


def _drop_unnamed(ledger: Ledger, coded: dict[int, Coded], listeners: Coded, items: Coded) -> None:
    """Rows that don't name a listener and an item."""
    grid, layout = ledger.grid, ledger.layout
    if layout.header and len(coded) > 1:
        repeats = [cells.rows_of(layout.columns[column]) for column, cells in coded.items()]
        ledger.drop(np.logical_and.reduce(repeats), "repeats the header")
    blank = items.rows_of("")
    for column in grid.columns if len(rows := np.flatnonzero(blank)) else ():
        blank[rows] &= Coded.of(column.take(rows + layout.start)).rows_of("")
    ledger.drop(blank)
    ledger.drop_long_rows()
    ledger.drop(listeners.rows_of(""), "has no listener", broken=True)
    why = "has no item" if layout.played is None else "has no artist, like a podcast"
    ledger.drop(items.rows_of(""), why, broken=layout.form != "history")


def _drop_other_sorts(ledger: Ledger, items: Coded) -> None:
    """Rows that are whole, but no plays or ratings."""
    grid, layout = ledger.grid, ledger.layout
    for column, text in (layout.only or {}).items():
        cells = grid.coded(layout, column_named(column, layout.columns, grid.file))
        ledger.drop(~cells.rows_of(str(text)), f"its {column} is not “{text}”")
    if layout.sorts is not None and layout.only is None:
        column, sorts = layout.columns[layout.sorts], grid.coded(layout, layout.sorts).labels[:5]
        tries = [{"only": {column: sort}} for sort in sorts.to_pylist()]
        words = f"pairs come again with another {column}. Which rows count?"
        ledger.ask(Doubt.WHICH_ROWS, ledger.kept, words, *tries, {"only": {}})
    if layout.form == "history":
        ledger.drop(items.rows_of("Unknown Artist"), "is by “Unknown Artist”")
    if layout.played is not None:
        seconds = read_numbers(grid.coded(layout, layout.played), ledger, ".") / 1000
        ledger.drop(seconds < _SHORTEST_PLAY, f"played for under {_SHORTEST_PLAY} seconds")
