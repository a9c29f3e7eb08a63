"""Finding a grid's header, under any title."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from mfdemo.data.dataset import DataError
from mfdemo.data.reading.tables import Grid, Layout, Rows, told_apart
from mfdemo.data.reading.weigh.columns import Shape, shape_of
from mfdemo.data.reading.words import Role, role_of

_TITLE_ROWS = 30
_WORDS = Shape.TEXT, Shape.BLANK


def find_header(grid: Grid, header: bool | None) -> Layout:
    if grid.names is not None:
        named = header if header is not None else not all(name.isdigit() for name in grid.names)
        return Layout(told_apart(grid.names if named else [""] * len(grid.names)), 0, named)
    rows = grid.rows(0, 2 * _TITLE_ROWS)
    filled = [n for n, row in enumerate(rows[:_TITLE_ROWS]) if sum(map(bool, row)) > 1]
    filled = filled or [n for n, row in enumerate(rows) if role_of(row[0]) is Role.ARTIST]
    if not filled:
        raise DataError(f"{grid.file} is no table: it has fewer than two columns.")
    # A header either holds known names, or is the first full row and unlike the rows below it.
    width = max(used_width(rows[n]) for n in filled if n not in grid.long_rows or n == filled[0])
    full = next((n for n in filled if used_width(rows[n]) == width), filled[0])
    naming = (n for n in filled if n <= full and _names_columns(rows[n], n == full))
    at = next(naming, full if header or _unlike_body(rows[full], rows[full + 1 :]) else None)
    if at is None or header is False:
        _refuse_lists(grid, [(n, row) for n, row in enumerate(rows) if n >= filled[0] and any(row)])
        return Layout(told_apart([""] * len(rows[0])), filled[0], False)
    names, body = rows[at], [row for row in rows[at + 1 :] if any(row)]
    if len(body) > 1 and "" in names[1 : used_width(body[0])] and _unlike_body(body[0], body[1:]):
        # A question stands over its first item only, as SurveyMonkey writes it.
        asked = accumulate(list(names), lambda before, name: str(name or before))
        names = [f"{q} [{item}]" if item else q for q, item in zip(asked, body[0], strict=True)]
        at = rows.index(body[0])
    elif all(names[:-1]) and not names[-1] and 0 < len(body) == len({r[0] for r in body if r[-1]}):
        names = ["", *names[:-1]]  # R gives its row names no heading
    return Layout(told_apart(names), at + 1, True)


def used_width(row: Sequence[str]) -> int:
    return next((n for n in range(len(row), 0, -1) if row[n - 1]), 0)


def _names_columns(row: Sequence[str], full: bool) -> bool:
    known = [role_of(cell) is not None and not re.search(r"\d$", cell) for cell in row]
    numbers = any(shape_of([cell]) not in _WORDS for cell in row)
    first = full and known[0] and not row[0].endswith(":") and (len(row) > 3 or not numbers)
    return first or (sum(known) >= 2 and not numbers)


def _unlike_body(row: Sequence[str], body: Rows) -> bool:
    columns = [cells for cells in zip(row, *body, strict=True) if any(cells)]
    heads, shapes = [cells[0] for cells in columns], [shape_of(cells[1:]) for cells in columns]
    typed = [head for head, shape in zip(heads, shapes, strict=True) if shape not in _WORDS]
    if not heads[0] and all(heads[1:]) and not {Shape.STAMP, Shape.TIME} & {*shapes}:
        three_of_a_pair = len(heads) == 3 and len(set(columns[0])) < len(columns[0])
        return not three_of_a_pair or shape_of(heads) is Shape.TEXT  # an empty corner
    if typed:  # a film can be called "300"
        return sum(shape_of([head]) not in _WORDS for head in typed) < 0.3 * sum(map(bool, typed))
    # Among words alone, a header is the one row whose cells never come again.
    once = [[cell for cell, n in Counter(cells).items() if n == 1 and cell] for cells in columns]
    alone = all(head in cells for head, cells in zip(heads, once, strict=True))
    return alone and len(body) > 5 and min(map(len, once)) == 1


def _refuse_lists(grid: Grid, rows: list[tuple[int, Sequence[str]]]) -> None:
    widths = Counter(used_width(row) + (n in grid.long_rows) for n, row in rows)
    no_gaps = all(all(row[: used_width(row)]) for _, row in rows)
    if no_gaps and len(widths) > 2 and max(widths.values()) < 0.7 * len(rows):
        raise DataError(f"{grid.file} is no table: it has no header, and rows of many lengths.")
