"""From a wide table, or a form's answers, to (listener, item, value)."""

import os
import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mfdemo.data.dataset import DataError
from mfdemo.data.ids import written
from mfdemo.data.reading import layouts as known
from mfdemo.data.reading import limits
from mfdemo.data.reading.grid import Coded, Grid
from mfdemo.data.reading.header import Layout, shapes_of
from mfdemo.data.reading.ledger import Extract, Ledger
from mfdemo.data.reading.values import check_values, holds_numbers, read_numbers
from mfdemo.kernels.arrays import Flags, Floats


def wide_table(grid: Grid, layout: Layout) -> Extract:
    """A table with listeners down the side and items along the top, or the other way round."""
    width = len(layout.answers)
    if not width:
        raise DataError(f"{grid.file} has no column of numbers.")
    ledger = Ledger(grid, layout, width)
    chunks = [written(grid.columns[column][layout.start :]) for column in layout.answers]
    stacked = pa.chunked_array(
        [c for chunk in chunks for c in getattr(chunk, "chunks", [chunk])], pa.string()
    )
    cells = Grid(grid.file, [stacked]).coded(0, 0)
    by_listener = layout.form == "listeners_as_rows"
    side = _row_labels(ledger, layout.listener if by_listener else layout.item)
    down = Coded(np.tile(side.codes, width), side.labels)
    across = Coded(np.repeat(np.arange(width, dtype=np.int32), ledger.rows), _headings(layout))

    ledger.drop(cells.rows_of(""))
    ledger.drop_odd_rows()
    ledger.drop(down.rows_of(""), "has no name", broken=True)
    ledger.drop(_among(down, known.SUMMARY), "in a row of totals")
    typed = all(holds_numbers(grid.columns[column]) for column in layout.answers)
    values = read_numbers(cells, ledger, labelled=True, decimal="." if typed else None)
    wordless = pc.invert(pc.match_substring_regex(cells.labels, r"\d")).to_numpy(
        zero_copy_only=False
    )
    unanswered = wordless[cells.codes] if layout.survey else _among(cells, known.NO_ANSWER)
    if ledger.kept.any() and unanswered[ledger.kept].all():
        first = int(ledger.kept.argmax())
        ledger.fail(
            first,
            f"“{cells.text(first)[:40]}” has no number, and nor has any other answer. Put "
            "one first, as in “5 - Love it”",
        )
    for code in np.unique(cells.codes[unanswered & ledger.kept])[:20]:
        ledger.drop(cells.codes == code, f"answers “{str(cells.labels[int(code)])[:40]}”")
    ledger.drop(unanswered, "answers in other words")

    layout = _settle_zeros(values, cells, ledger)
    limits.require(ledger.kept.sum(), limits.PAIRS, grid.file, "pairs")
    _mention_unused_columns(ledger)
    listeners, items = (down, across) if by_listener else (across, down)
    return ledger.kept_pairs(listeners, items, values, layout)


def _settle_zeros(values: Floats, cells: Coded, ledger: Ledger) -> Layout:
    """A table with blanks means its zeros. A full one has no other way to say "not heard"."""
    given = values[ledger.kept]
    padded = ledger.kept.mean() > 0.95 and (given == 0).any() and ledger.layout.kind is None
    others = given[given != 0]
    # Small counts are mostly 1. Ratings use their whole scale.
    like_ratings = len(others) >= 30 and np.median(others) >= max(others.max() / 2, 3)
    layout = check_values(
        values, cells, ledger, "plays" if padded and not like_ratings else "ratings"
    )
    if layout.zero_is_blank is None:
        unheard = layout.kind == "plays" or (padded and like_ratings and others.min() >= 1)
        layout = replace(layout, zero_is_blank=bool(unheard))
    if layout.zero_is_blank:
        ledger.drop(values == 0, "0 is taken as not heard" if layout.kind == "ratings" else None)
    return layout


def _mention_unused_columns(ledger: Ledger) -> None:
    layout, body = ledger.layout, ledger.grid.head[ledger.layout.start :]
    used = (*layout.answers, layout.listener, layout.item, layout.name)
    # A form always has times, addresses and comments, so there only numbers are worth a mention.
    dull = ("blank", "text", "time", "stamp") if layout.survey else ("blank",)
    unused = [
        layout.columns[n]
        for n, shape in enumerate(shapes_of(body))
        if n not in used and shape not in dull
    ]
    if unused:
        ledger.notes.append(f"{ledger.grid.file}: left out the columns {', '.join(unused[:8])}.")


def _among(cells: Coded, words: tuple[str, ...]) -> Flags:
    matches = [known.plain(label) in words and bool(label) for label in cells.labels.to_pylist()]
    return np.array(matches, np.bool_)[cells.codes]


def _row_labels(ledger: Ledger, column: int | None) -> Coded:
    """A label for each row. Two rows with one name are two people, or two items."""
    grid, layout = ledger.grid, ledger.layout
    columns = (grid.coded(n, layout.start) for n in (column, layout.name) if n is not None)
    parts = [cells.labels.take(cells.codes).to_pylist() for cells in columns]
    given = [" ".join(words).strip() for words in zip(*parts, strict=True)] or [""] * ledger.rows
    seen: Counter[str] = Counter()
    numbers: dict[str, int] = {}
    codes = []
    for row, label in enumerate(given):
        name = base = label or (f"Respondent {row + 1}" if layout.survey else "")
        while name and name in numbers:
            seen[base] += 1
            name = f"{base} ({seen[base] + 1})"
        codes.append(numbers.setdefault(name, len(numbers)))
    if seen and not layout.survey:
        first = next(iter(seen))
        ledger.notes.append(
            f"{grid.file}: rows with the same name are kept apart, as “{first}” and “{first} (2)”."
        )
    return Coded(np.array(codes, np.int32), pa.array(list(numbers), pa.string()))


def _headings(layout: Layout) -> pa.Array:
    """The answer columns' names. In a form, "Rate [Glass]" and "Rate Glass" are about Glass."""
    full = [layout.columns[column] for column in layout.answers]
    short = [re.sub(r"(?s)^.*?\[\s*(.*?)\s*\]$", r"\1", name) for name in full]
    if short == full and len(full) > 2:
        question = os.path.commonprefix(full).rpartition(" ")[0]  # noqa: RUF071  # of words, not paths
        asked = [name.removeprefix(question).strip() for name in full]
        # "Song 1" and "Song B" need their first word.
        short = asked if any(len(name) > 3 for name in asked) else full
        if all(name.endswith("?") for name in short):
            short = [name[:-1] for name in short]
    usable = layout.survey and all(short) and len(set(short)) == len(short)
    return pa.array(short if usable else full, pa.string())
