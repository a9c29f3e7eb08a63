"""From a grid and its layout to (listener, item, value), with an account of every row."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mfdemo.data.dataset import DataError
from mfdemo.data.reading import layouts as known
from mfdemo.data.reading import limits, numbers
from mfdemo.data.reading.grid import Coded, Grid
from mfdemo.data.reading.header import Layout
from mfdemo.engine.arrays import Flags, Floats, Ints
from mfdemo.engine.fast.cores import for_each

_FEW_BROKEN_ROWS = 3  # or 1% of the rows; more than that and the file was misread


@dataclass(frozen=True, eq=False)
class Extract:
    listeners: Coded
    items: Coded
    values: Floats
    layout: Layout  # with the kind, and the meaning of 0, decided
    notes: list[str]
    names: dict[str, str] = field(default_factory=dict)


class _Ledger:
    """Which rows (or cells) are still in, and why the others are not."""

    def __init__(self, grid: Grid, layout: Layout, per_row: int = 1) -> None:
        self.grid, self.layout, self.rows = grid, layout, len(grid) - layout.start
        self.kept: Flags = np.ones(self.rows * per_row, np.bool_)
        self.unit = "row" if per_row == 1 else "cell"
        self.notes = [self._skipped(n, "row", why) + "." for why, n in grid.skipped.items()]
        self.broken = 0

    def _skipped(self, count: int, unit: str, why: str) -> str:
        return f"{self.grid.file}: skipped {count:,} {unit}{'s' * (count != 1)} ({why})"

    def row_number(self, position: int) -> int:
        """As a spreadsheet would count it."""
        return int(position) % self.rows + self.layout.start + 1

    def fail(self, position: int, cause: str) -> NoReturn:
        where = f"{self.grid.file}, row {self.row_number(position):,}"
        if self.unit == "cell":
            where += f", column “{self.layout.columns[self.layout.answers[position // self.rows]]}”"
        raise DataError(f"{where}: {cause}.")

    def drop(self, which: Flags, why: str | None = None, broken: bool = False) -> None:
        if not which.any():
            return
        positions = np.flatnonzero(which & self.kept)
        self.kept[positions] = False
        if not why or not len(positions):
            return
        rows = np.unique(positions % self.rows)
        self.broken += len(rows) * broken
        too_many = self.broken > max(_FEW_BROKEN_ROWS, self.rows / 100) or not self.kept.any()
        if broken and too_many and not self.layout.skip_bad_rows:
            self.fail(
                positions[0], f"it {why}" + f", as do {len(rows) - 1:,} more rows" * (len(rows) > 1)
            )
        shown = ", ".join(str(self.row_number(row)) for row in rows[:5]) + " …" * (len(rows) > 5)
        self.notes.append(
            f"{self._skipped(len(positions), self.unit, why)}: row{'s' * (len(rows) > 1)} {shown}."
        )

    def drop_odd_rows(self) -> None:
        odd = np.zeros(self.rows, np.bool_)
        odd[[row - self.layout.start for row in self.grid.odd_rows if row >= self.layout.start]] = (
            True
        )
        why = next(iter(self.grid.odd_rows.values()), None)
        self.drop(np.tile(odd, len(self.kept) // max(self.rows, 1)), why, broken=True)

    def refuse(self, which: Flags, cells: Coded | Floats, cause: str) -> None:
        """Stop at a bad value, unless the user has chosen to skip such rows."""
        if self.layout.skip_bad_rows:
            self.drop(which, f"the value {cause}")
        elif (bad := which & self.kept).any():
            first, more = int(bad.argmax()), int(bad.sum()) - 1
            text = cells.text(first) if isinstance(cells, Coded) else f"{cells[first]:g}"
            self.fail(
                first, f"the value “{text[:40]}” {cause}" + f" (and {more:,} more)" * bool(more)
            )

    def finish(self, listeners: Coded, items: Coded, values: Floats, layout: Layout) -> Extract:
        if not self.kept.all():
            listeners = Coded(listeners.codes[self.kept], listeners.labels)
            items, values = Coded(items.codes[self.kept], items.labels), values[self.kept]
        return Extract(listeners, items, values, layout, self.notes)


def long_table(grid: Grid, layout: Layout) -> Extract:
    """A table with a row for each pair, or for each play."""
    ledger = _Ledger(grid, layout)
    typed = layout.value is not None and _holds_numbers(grid.columns[layout.value])
    wanted = [
        layout.item,
        None if layout.form == "history" else layout.listener,
        None if typed else layout.value,
    ]
    coded = _code_columns(grid, [column for column in wanted if column is not None], layout.start)
    assert layout.item is not None
    items = coded[layout.item]
    if layout.form == "history" or layout.listener is None:
        listeners = Coded(np.zeros(ledger.rows, np.int32), pa.array([layout.person]))
    else:
        listeners = coded[layout.listener]

    if layout.header and len(coded) > 1:
        repeats = [cells.rows_of(layout.columns[column]) for column, cells in coded.items()]
        ledger.drop(np.logical_and.reduce(repeats), "repeats the header")
    ledger.drop(_all_blank(grid, layout, items))
    ledger.drop_odd_rows()
    ledger.drop(listeners.rows_of(""), "has no listener", broken=True)
    ledger.drop(items.rows_of(""), "has no item", broken=layout.form != "history")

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
            values = _numbers(cells, ledger, labelled=layout.kind == "ratings")
        layout = _check_values(values, cells, ledger, "ratings")
    extract = ledger.finish(listeners, items, values, layout)
    if layout.name is not None:
        extract.names.update(names_in(grid, replace(layout, value=layout.name)))
    return extract


def wide_table(grid: Grid, layout: Layout) -> Extract:
    """A table with listeners down the side and items along the top, or the other way round."""
    width = len(layout.answers)
    if not width:
        raise DataError(f"{grid.file} has no column of numbers.")
    ledger = _Ledger(grid, layout, width)
    chunks = [grid.columns[column][layout.start :].cast(pa.string()) for column in layout.answers]
    stacked = pa.chunked_array(
        [c for chunk in chunks for c in getattr(chunk, "chunks", [chunk])], pa.string()
    )
    cells = Grid(grid.file, [stacked]).coded(0, 0)
    by_listener = layout.form == "listeners_as_rows"
    side = _row_labels(grid, layout, layout.listener if by_listener else layout.item)
    down = Coded(np.tile(side.codes, width), side.labels)
    across = Coded(np.repeat(np.arange(width, dtype=np.int32), ledger.rows), _headings(layout))

    ledger.drop(cells.rows_of(""))
    ledger.drop_odd_rows()
    ledger.drop(down.rows_of(""), "has no name", broken=True)
    ledger.drop(_among(down, known.SUMMARY), "in a row of totals")
    typed = all(_holds_numbers(grid.columns[column]) for column in layout.answers)
    values = _numbers(cells, ledger, labelled=True, decimal="." if typed else None)
    wordless = pc.invert(pc.match_substring_regex(cells.labels, r"\d")).to_numpy(
        zero_copy_only=False
    )
    unanswered = wordless[cells.codes] if layout.survey else _among(cells, known.NO_ANSWER)
    for code in np.unique(cells.codes[unanswered & ledger.kept])[:20]:
        ledger.drop(cells.codes == code, f"answers “{str(cells.labels[int(code)])[:40]}”")
    ledger.drop(unanswered, "answers in other words")

    # A full table with zeros in it counts plays. A table of ratings leaves cells blank instead.
    filled_with_zeros = ledger.kept.mean() > 0.95 and (values[ledger.kept] == 0).any()
    layout = _check_values(values, cells, ledger, "plays" if filled_with_zeros else "ratings")
    if layout.zero_is_blank is None:
        layout = replace(layout, zero_is_blank=layout.kind == "plays")
    if layout.zero_is_blank:
        ledger.drop(values == 0)
    limits.require(ledger.kept.sum(), limits.PAIRS, grid.file, "pairs")
    unused = [
        name
        for n, name in enumerate(layout.columns)
        if n not in (*layout.answers, layout.listener, layout.item)
        and not layout.survey
        and any(row[n] for row in grid.head[layout.start :])
    ]
    if unused:
        ledger.notes.append(f"{grid.file}: left out the columns {', '.join(unused[:8])}.")
    listeners, items = (down, across) if by_listener else (across, down)
    return ledger.finish(listeners, items, values, layout)


def names_in(grid: Grid, layout: Layout) -> dict[str, str]:
    """Item id → name. Where an id comes twice, its first name counts."""
    assert layout.item is not None and layout.value is not None
    ids, names = grid.coded(layout.item, layout.start), grid.coded(layout.value, layout.start)
    named = np.flatnonzero(~names.rows_of(""))
    codes, firsts = np.unique(ids.codes[named], return_index=True)
    found = names.labels.take(names.codes[named[firsts]]).to_pylist()
    return dict(zip(ids.labels.take(codes).to_pylist(), found, strict=True))


def _code_columns(grid: Grid, columns: list[int], start: int) -> dict[int, Coded]:
    coded = for_each(lambda column: grid.coded(column, start), columns, work=50 * len(grid))
    return dict(zip(columns, coded, strict=True))


def _holds_numbers(column: pa.Array) -> bool:
    return bool(pa.types.is_integer(column.type) or pa.types.is_floating(column.type))


def _all_blank(grid: Grid, layout: Layout, items: Coded) -> Flags:
    """Rows with nothing in any column. Only rows with no item need a closer look."""
    blank = items.rows_of("")
    rows: Ints = np.flatnonzero(blank)
    for column in grid.columns if len(rows) else ():
        blank[rows] &= Grid(grid.file, [column.take(rows + layout.start)]).coded(0, 0).rows_of("")
    return blank


def _among(cells: Coded, words: tuple[str, ...]) -> Flags:
    matches = [known.plain(label) in words and bool(label) for label in cells.labels.to_pylist()]
    return np.array(matches, np.bool_)[cells.codes]


def _numbers(cells: Coded, ledger: _Ledger, labelled: bool, decimal: str | None = None) -> Floats:
    layout = ledger.layout
    try:
        parsed = numbers.parse(
            cells.labels,
            layout.kind == "plays",
            decimal or layout.decimal,
            ledger.grid.decimal_comma,
            labelled,
        )
    except numbers.AmbiguousNumber as error:
        first = int((cells.codes == error.args[0]).argmax())
        ledger.fail(
            first,
            f"“{cells.text(first)}” could be a fraction or thousands. Choose the decimal mark "
            '(in Python, decimal="." or decimal=",")',
        )
    return parsed[cells.codes]


def _check_values(values: Floats, cells: Coded | Floats, ledger: _Ledger, if_small: str) -> Layout:
    """Refuse what can't be a value, and settle whether these are plays or ratings."""
    largest = limits.LARGEST_VALUE
    if not (in_range := (values <= largest) & (values >= -largest)).all():
        ledger.refuse(~np.isfinite(values), cells, "is not a finite number")
        ledger.refuse(~in_range, cells, "is too large")
    kind = ledger.layout.kind
    if kind is None:
        kept = values[ledger.kept]
        top = kept.max(initial=0)
        # Ratings fill their scale; plays have a long tail.
        counts = (kept % 1 == 0).all() and (kept < 0).mean() < 0.02 if len(kept) else True
        long_tail = top > 100 or (top > 10 and np.median(kept) < 0.4 * top)
        kind = "ratings" if not counts else "plays" if long_tail or top <= 1 else if_small
    if kind == "plays":
        ledger.refuse(values < 0, cells, "is negative, and plays can't be")
    return replace(ledger.layout, kind=kind)


def _row_labels(grid: Grid, layout: Layout, column: int | None) -> Coded:
    rows = len(grid) - layout.start
    given = (
        Coded(np.zeros(rows, np.int32), pa.array([""]))
        if column is None
        else grid.coded(column, layout.start)
    )
    if not layout.survey:
        return given
    # Two answers under one pseudonym come from two people.
    seen: Counter[str] = Counter()
    names: dict[str, None] = {}
    for row, label in enumerate(given.labels.take(given.codes).to_pylist()):
        name = base = label or f"Respondent {row + 1}"
        while name in names:
            seen[base] += 1
            name = f"{base} ({seen[base] + 1})"
        names[name] = None
    return Coded(np.arange(rows, dtype=np.int32), pa.array(list(names), pa.string()))


def _headings(layout: Layout) -> pa.Array:
    """The answer columns' names. In a form, "Rate these [Low Tide]" is about Low Tide."""
    full = [layout.columns[column] for column in layout.answers]
    short = [re.sub(r"(?s)^.*?\[\s*(.*?)\s*\]$", r"\1", name) for name in full]
    return pa.array(short if layout.survey and len(set(short)) == len(short) else full, pa.string())
