"""What each column holds, judged from a sample of its cells, and how readings are scored."""

import re
from collections.abc import Iterable, Mapping, Sequence
from enum import Enum
from itertools import count
from typing import NamedTuple

import numpy as np

from mfdemo.data.reading.tables import Grid, Layout
from mfdemo.data.reading.words import NO_ANSWER, VALUES, Role, role_of, words_of

Shape = Enum("Shape", "BLANK STAMP TIME NUMBER LINK CODE TEXT")
_PATTERNS = {
    Shape.STAMP: r"(\d{9,10}|\d{13})(\.0+)?",
    Shape.TIME: r"(\w{3},? )?(\d{1,4}([-/. 年]|\. )(\d\d?|[^\W\d]{3,9}\.?)([-/. 月]|\. )\d{1,4}日?"
    r"|[^\W\d]{3,9} \d\d?, \d{4})(\.?[T ,].{0,6}\d\d?[:.]\d\d.*)?|\d\d?:\d\d:\d\d",
    # "5 - Love it" is a number, and "7 Boats" is a title.
    Shape.NUMBER: r"[-+−]?(\d[\d.,\s]*\d|[.,]?\d+)([eE][-+]?\d+)?(\s*[-–—:=(]\s*\D+| [Ss]tars?)?",
    Shape.LINK: r"(https?://|www\.)\S+",
    Shape.CODE: r"[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|[\da-f]{40}",
}
_SHAPE = re.compile("|".join(f"(?P<{shape.name}>{text})" for shape, text in _PATTERNS.items()))
_LEADING_NUMBER = re.compile(r"[-+]?\d*[.,]?\d+([eE][-+]?\d+)?(?![\d.,]*[^\W\d])")
Clues = Sequence[tuple[float, object]]  # the points of each, and whether it holds


def shape_of(cells: Sequence[str]) -> Shape:
    """The commonest shape among the different cells that hold an answer. Text loses a tie."""
    given = [cell for cell in dict.fromkeys(cells[:80]) if not NO_ANSWER.fullmatch(cell)]
    shapes = [Shape[str(m.lastgroup)] if (m := _SHAPE.fullmatch(c)) else Shape.TEXT for c in given]
    return max(Shape, key=shapes.count)


class Column:
    def __init__(self, position: int, name: str, cells: Sequence[str]) -> None:
        self.position, self.cells, self.shape = position, cells, shape_of(cells)
        self.name = "" if name == f"column {position + 1}" else name
        self.role = role_of(self.name)
        self.filled, self.distinct = sum(map(bool, cells)), len(set(cells) - {""})
        self.repeats = self.distinct < 0.8 * self.filled  # more than a few namesakes would
        # Roughly, which is enough to see a scale. NaN where there is none.
        found = {cell: _LEADING_NUMBER.match(cell.replace("−", "-")) for cell in set(cells)}
        value = {cell: float(m[0].replace(",", ".")) if m else np.nan for cell, m in found.items()}
        self.numbers = np.array([value[cell] for cell in cells])
        given = self.numbers[np.isfinite(self.numbers)]
        self.given = given if self.shape is Shape.NUMBER else given[:0]
        self.has_fractions = bool((self.given % 1).any())
        enough = len(given) >= 6 or (position == 0 and len(given) >= 3 and given[0] in (0, 1))
        self.counts_rows = enough and bool((np.diff(given[: len(cells) // 5 + 5]) == 1).all())
        low, high = np.sort(given)[[len(given) // 10, -1]] if len(given) > 1 else (0, 0)
        self.holds_years = self.distinct > 1 and low >= 1880 and high <= 2100
        ids = low >= 1e6 or self.counts_rows or any(re.match(r"0\d", cell) for cell in cells[:40])
        ids = ids or (low > 100 and self.distinct < self.filled / 4)  # large counts don't repeat
        self.holds_amounts = bool(len(self.given) and not (ids or self.holds_years))

    def pairs_with(self, other: "Column") -> int:
        return len(set(zip(self.cells, other.cells, strict=True)))

    def follows(self, *others: "Column") -> bool:
        """Whether it is a fact about one of the others, as an age is about a listener."""
        repeated = [other for other in others if other.filled - other.distinct >= 4]
        return self.distinct > 1 and any(self.pairs_with(c) == c.distinct for c in repeated)


class Candidate(NamedTuple):
    layout: Layout
    score: float
    objection: str = ""  # why it can't be trusted without asking

    @classmethod
    def of(cls, layout: Layout, clues: Clues, objections: Mapping[str, object]) -> "Candidate":
        objection = next((words for words, holds in objections.items() if holds), "")
        return cls(layout, sum(points for points, holds in clues if holds), objection)


def named(columns: Sequence[Column], *roles: Role) -> list[Column]:
    return [column for role in roles for column in columns if column.role is role and column.filled]


def place(columns: Iterable[Column | None]) -> int | None:
    return next((column.position for column in columns if column), None)


class Sample:
    """All of a small table. Of a large one, five stretches from its start to its end."""

    def __init__(self, grid: Grid, base: Layout, size: int) -> None:
        starts, each = np.array([base.start]), size
        if len(grid) - base.start > size > 1:
            starts, each = np.linspace(base.start, len(grid) - size // 5, 5).astype(int), size // 5
        cells = zip(*(row for start in starts for row in grid.rows(start, each)), strict=True)
        self.base, self.columns = base, list(map(Column, count(), base.columns, cells))
        self.texts = [column for column in self.columns if column.shape is Shape.TEXT]
        self.amounts = [c for c in self.columns if c.holds_amounts and (c.name or not base.header)]
        self.dated = any(column.shape is Shape.TIME for column in self.columns)
        self.timed = self.dated or bool(named(self.columns, Role.TIME))
        # "My rating" beats "rating", which beats "food rating".
        values = named(self.columns, *VALUES)
        worded = [c for c in values if c in self.texts and not c.name.lower().startswith("not")]
        values = [column for column in values if len(column.given)] or worded
        values = [column for column in values if column.distinct > 1] or values
        self.own = [c for c in values if {"my", "your"} & {*words_of(c.name)}]
        self.values = self.own or [c for c in values if len(words_of(c.name)) == 1] or values
