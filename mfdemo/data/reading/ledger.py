"""An account of every row of a file: kept, skipped and why, or refused."""

from dataclasses import dataclass, field
from typing import NoReturn

import numpy as np

from mfdemo.data.dataset import DataError
from mfdemo.data.reading.grid import Coded, Grid
from mfdemo.data.reading.header import Layout
from mfdemo.english import counted
from mfdemo.kernels.arrays import Flags, Floats

_FEW_BROKEN_ROWS = 3  # or 1% of the rows; more than that and the file was misread


@dataclass(frozen=True, eq=False)
class Extract:
    listeners: Coded
    items: Coded
    values: Floats
    layout: Layout  # with the kind, and the meaning of 0, decided
    notes: list[str]
    names: dict[str, str] = field(default_factory=dict)


class Ledger:
    """Which rows (or cells) are still in, and why the others are not."""

    def __init__(self, grid: Grid, layout: Layout, per_row: int = 1) -> None:
        self.grid, self.layout, self.rows = grid, layout, len(grid) - layout.start
        self.kept: Flags = np.ones(self.rows * per_row, np.bool_)
        self.unit = "row" if per_row == 1 else "cell"
        self.notes = [self._skipped(n, "row", why) + "." for why, n in grid.skipped.items()]
        self.broken = 0

    def _skipped(self, count: int, unit: str, why: str) -> str:
        return f"{self.grid.file}: skipped {counted(count, unit)} ({why})"

    def row_number(self, position: int) -> int:
        """As a spreadsheet would count it."""
        return int(position) % self.rows + self.layout.start + 1

    def fail(self, position: int, cause: str, in_python: str = "") -> NoReturn:
        where = f"{self.grid.file}, row {self.row_number(position):,}"
        if self.unit == "cell":
            where += f", column “{self.layout.columns[self.layout.answers[position // self.rows]]}”"
        raise DataError(f"{where}: {cause}.", in_python)

    def drop(self, which: Flags, why: str | None = None, broken: bool = False) -> None:
        if not which.any():
            return
        positions = np.flatnonzero(which & self.kept)
        self.kept[positions] = False
        if not why or not len(positions):
            return
        rows = np.unique(positions % self.rows)
        self.broken += len(rows) if broken else 0
        too_many = self.broken > max(_FEW_BROKEN_ROWS, self.rows / 100) or not self.kept.any()
        if broken and too_many and not self.layout.skip_bad_rows:
            more = f", as do {len(rows) - 1:,} more rows" if len(rows) > 1 else ""
            self.fail(positions[0], f"it {why}{more}")
        shown = ", ".join(str(self.row_number(row)) for row in rows[:5])
        where = f"row {shown}" if len(rows) == 1 else f"rows {shown}{' …' if len(rows) > 5 else ''}"
        self.notes.append(f"{self._skipped(len(positions), self.unit, why)}: {where}.")

    def drop_odd_rows(self) -> None:
        if not self.grid.odd_rows:
            return
        odd = np.zeros(self.rows, np.bool_)
        odd[[row - self.layout.start for row in self.grid.odd_rows if row >= self.layout.start]] = (
            True
        )
        why = next(iter(self.grid.odd_rows.values()))
        self.drop(np.tile(odd, len(self.kept) // max(self.rows, 1)), why, broken=True)

    def refuse(self, which: Flags, cells: Coded | Floats, cause: str) -> None:
        """Stop at a bad value, unless the user has chosen to skip such rows."""
        if self.layout.skip_bad_rows:
            self.drop(which, f"the value {cause}")
        elif (bad := which & self.kept).any():
            first, more = int(bad.argmax()), int(bad.sum()) - 1
            text = cells.text(first) if isinstance(cells, Coded) else f"{cells[first]:g}"
            others = f" (and {more:,} more)" if more else ""
            self.fail(first, f"the value “{text[:40]}” {cause}{others}")

    def kept_pairs(self, listeners: Coded, items: Coded, values: Floats, layout: Layout) -> Extract:
        if not self.kept.all():
            listeners, items = listeners.only(self.kept), items.only(self.kept)
            values = values[self.kept]
        return Extract(listeners, items, values, layout, self.notes)
