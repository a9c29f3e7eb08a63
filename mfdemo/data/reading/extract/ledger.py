"""An account of every row of a file: kept, skipped and why, or refused."""

from typing import NoReturn

import numpy as np

from mfdemo.data.reading.questions import Doubt, Question
from mfdemo.data.reading.tables import Coded, Grid, Layout, Options
from mfdemo.english import counted, listed
from mfdemo.kernels.arrays import Flags, Floats, Ints

_FEW_BROKEN_ROWS = 3  # or 1% of the rows; more than that and the file was misread
_SKIP = {"skip_bad_rows": True}


class Ledger:
    """Which rows are still in, and why the others are not. `cells` gives a wide table's places."""

    listeners: Coded  # these three hold what is kept, once the account is closed
    items: Coded
    values: Floats

    def __init__(self, grid: Grid, layout: Layout, cells: tuple[Ints, Ints] | None = None) -> None:
        self.grid, self.layout, self.cells = grid, layout, cells
        self.rows, self.broken, self.notes = len(grid) - layout.start, 0, list[str]()
        self.kept: Flags = np.ones(len(cells[0]) if cells else self.rows, np.bool_)

    def row_numbers(self, positions: Ints) -> Ints:
        """As a spreadsheet would count them."""
        return (self.cells[0][positions] if self.cells else positions) + self.layout.start + 1

    def where(self, which: Flags) -> str:
        first = which.argmax(0, keepdims=True)
        column = f", column “{self.layout.columns[self.cells[1][first[0]]]}”" if self.cells else ""
        return f"{self.grid.file}, row {self.row_numbers(first)[0]:,}{column}"

    def ask(self, doubt: Doubt, which: Flags, words: str, *tries: Options) -> NoReturn:
        raise Question(f"{self.where(which)}: {words}", doubt, self.grid.file, *tries)

    def drop(self, which: Flags, why: str | None = None, broken: bool = False) -> None:
        if not which.any() or not (which := which & self.kept).any():
            return
        self.kept &= ~which
        if not why:
            return
        rows = np.unique(self.row_numbers(np.flatnonzero(which))).tolist()
        self.broken += len(rows) if broken else 0
        too_many = self.broken > max(_FEW_BROKEN_ROWS, self.rows / 100) or not self.kept.any()
        if broken and too_many and not self.layout.skip_bad_rows:
            more = f", as do {len(rows) - 1:,} more rows" if len(rows) > 1 else ""
            tries = [] if self.layout.separator == " " else [_SKIP]  # spaces may split names
            self.ask(Doubt.BAD_ROWS, which, f"it {why}{more}.", *tries)
        count = counted(int(which.sum()), "cell" if self.cells else "row")
        self.note(f"skipped {count} ({why}): {'rows' if rows[1:] else 'row'} {listed(rows, 5)}.")

    def note(self, words: str) -> None:
        self.notes.append(f"{self.grid.file}: {words}")

    def drop_long_rows(self) -> None:
        if self.grid.long_rows:
            rows = self.row_numbers(np.arange(len(self.kept))) - 1
            why = f"has more than the table's {len(self.grid.columns)} columns"
            self.drop(np.isin(rows, self.grid.long_rows), why, broken=True)

    def refuse(self, which: Flags, cells: Coded | Floats, cause: str) -> None:
        """Stop at a bad value, unless the user has chosen to skip such rows."""
        if self.layout.skip_bad_rows:
            self.drop(which, f"the value {cause}")
        elif (bad := which & self.kept).any():
            first, more = int(bad.argmax()), int(bad.sum()) - 1
            text = cells.labels[cells.codes[first]] if isinstance(cells, Coded) else cells[first]
            others = f" (and {more:,} more)" if more else ""
            self.ask(Doubt.BAD_ROWS, bad, f"the value “{text!s:.40}” {cause}{others}.", _SKIP)

    def close(self, listeners: Coded, items: Coded, values: Floats) -> "Ledger":
        if self.cells or not self.kept.all():
            listeners, items = listeners.only(self.kept), items.only(self.kept)
            values = values[self.kept]
        self.listeners, self.items, self.values = listeners, items, values
        return self
