"""Finding a grid's header, and the shapes of its columns."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from mfdemo.data.dataset import DataError
from mfdemo.data.reading import layouts as known
from mfdemo.data.reading.grid import Grid, used_width
from mfdemo.data.reading.layouts import plain

Rows = Sequence[Sequence[str]]

_TITLE_ROWS = 30
_SHAPE = re.compile("|".join(f"(?P<{name}>{shape})" for name, shape in known.SHAPES.items()))


@dataclass(frozen=True)
class Question:
    words: str
    about_value: bool = False  # only choosing the value column answers it


@dataclass(frozen=True)
class Layout:
    """How one grid is read. Columns are positions; None means there is none, or not yet known."""

    columns: tuple[str, ...]
    start: int  # the first row of data
    header: bool
    form: str = "pairs"
    listener: int | None = None
    item: int | None = None
    value: int | None = None  # in a names file, the name
    name: int | None = None  # the item's name beside its id; in a wide table, a surname
    answers: tuple[int, ...] = ()  # the value columns of a wide table
    without: Sequence[str] = ()  # columns of a wide table that the user leaves out
    survey: bool = False  # each row is a different person, and answers may be words
    kind: str | None = None  # None: decide from the values
    zero_is_blank: bool | None = None  # None: yes for plays, no for ratings
    decimal: str | None = None
    person: str = "You"
    noun: str = "item"
    skip_bad_rows: bool = False
    question: Question | None = None  # what must be settled before this grid can be read

    def asking(self, words: str, about_value: bool = False) -> "Layout":
        return replace(self, question=Question(words, about_value))


def shape_of(cells: Sequence[str]) -> str:
    """The commonest shape among a column's cells."""
    matches = (_SHAPE.fullmatch(cell) for cell in cells[:40] if cell)
    shapes = Counter(str(match.lastgroup) if match else "text" for match in matches)
    return shapes.most_common(1)[0][0] if shapes else "blank"


def shapes_of(rows: Rows) -> list[str]:
    return [shape_of(cells) for cells in zip(*rows, strict=True)]


def repeats(rows: Rows, column: int) -> bool:
    """A table of pairs repeats its listeners. A wide table has each row's label once."""
    return len({row[column] for row in rows}) < len(rows)


def find_header(grid: Grid, header: bool | None) -> Layout:
    if grid.names is not None:
        named = header if header is not None else not all(name.isdigit() for name in grid.names)
        return Layout(_distinct(grid.names if named else [""] * len(grid.names)), 0, named)
    rows = grid.head[:_TITLE_ROWS]
    filled = [n for n, row in enumerate(rows) if sum(map(bool, row)) > 1]
    if not filled:
        filled = [n for n, row in enumerate(rows) if any(row) and plain(row[0]) in known.ARTIST]
    if not filled:
        raise DataError(
            f"{grid.file} has fewer than two columns. It needs a listener and an item on each "
            "row, separated by a comma, semicolon, tab or bar."
        )
    # A header either holds known names, or is the first full row and unlike the rows below it.
    width = max(used_width(rows[n]) for n in filled if n not in grid.odd_rows or n == filled[0])
    full = next((n for n in filled if used_width(rows[n]) == width), filled[0])
    naming = (n for n in filled if n <= full and _names_columns(rows[n], n == full))
    at = next(naming, full if header or _unlike_body(rows[full], grid.head[full + 1 :]) else None)
    if at is None or header is False:
        return Layout(_distinct([""] * len(rows[0])), filled[0], False)
    return Layout(_distinct(rows[at]), at + 1, True)


def _names_columns(row: Sequence[str], full: bool) -> bool:
    names = [plain(cell) for cell in row]
    hits = len(known.ALL_NAMES.intersection(names))
    return hits >= 2 or (full and names[0] in known.ALL_NAMES and not row[0].endswith(":"))


def _unlike_body(row: Sequence[str], body: Rows) -> bool:
    shapes = shapes_of(body)
    margin = next((n for n, shape in enumerate(shapes) if shape != "blank" or row[n]), 0)
    if margin:
        return _unlike_body(row[margin:], [cells[margin:] for cells in body])
    empty_corner = not row[0] and sum(map(bool, row)) == used_width(row) - 1 > 1
    if empty_corner and shapes[:1] != ["blank"] and not {"stamp", "time"} & set(shapes):
        return not (len(shapes) == 3 and repeats(body, 0)) or shape_of(row) == "text"
    typed = [
        cell for cell, shape in zip(row, shapes, strict=False) if shape not in ("text", "blank")
    ]
    return (
        bool(typed) and all(shape_of([cell]) in ("text", "blank") for cell in typed) and any(typed)
    )


def _distinct(names: Sequence[str]) -> tuple[str, ...]:
    seen: Counter[str] = Counter()
    distinct = []
    for position, given in enumerate(names):
        name = given or f"column {position + 1}"
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return tuple(distinct)


def is_unnamed(layout: Layout, column: int) -> bool:
    return layout.columns[column] == f"column {column + 1}"
