"""Several files, each with its layout, into one `Data`."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mfdemo.data.dataset import About, Data, DataError, merge_repeats
from mfdemo.data.reading import extract, formats, histories, limits
from mfdemo.data.reading.extract_wide import wide_table
from mfdemo.data.reading.files import File, Unpacker
from mfdemo.data.reading.grid import Coded, Grid
from mfdemo.data.reading.guess import FORMS, WIDE, guess, kind_named
from mfdemo.data.reading.header import Layout
from mfdemo.data.reading.layouts import CREDITS
from mfdemo.data.reading.ledger import Extract
from mfdemo.kernels.arrays import Ints

_ROLES = ("listener", "item", "value")
_OPTIONS: dict[str, Sequence[Any]] = {
    "form": tuple(FORMS),
    "kind": ("plays", "ratings"),
    "decimal": (".", ","),
    **dict.fromkeys(("header", "zero_is_blank", "skip_bad_rows"), (True, False)),
}


@dataclass(frozen=True)
class Reading:
    data: Data
    layouts: list[Layout]  # as they were finally read


@contextmanager
def enough_memory() -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise DataError(f"There is not enough memory to read this. {limits.HOW_TO_CUT}") from None


@enough_memory()
def open_files(files: Iterable[File]) -> list[Grid]:
    grids = [grid for file in Unpacker().unpack(files) for grid in formats.grids_of(file)]
    if not grids:
        raise DataError("There is no table or listening history in what was given.")
    return grids


def layouts_of(grids: list[Grid], choices: Sequence[Mapping[str, Any]]) -> list[Layout]:
    """Guess each grid's layout, then apply the user's choices for it."""
    for chosen in choices:
        _check(chosen)
    layouts = [
        guess(grid, chosen.get("header"), chosen.get("form"))
        for grid, chosen in zip(grids, choices, strict=True)
    ]
    people = histories.owners([grid.file for grid in grids])
    result = []
    for grid, layout, chosen, person in zip(grids, layouts, choices, people, strict=True):
        if "form" not in chosen:
            layout = _among_others(grid, layout, layouts)
        # Last.fm's export names its owner in the header: "Date#name".
        signed = re.fullmatch(r"Date#(.+)", layout.columns[-1])
        result.append(
            _choose(grid, replace(layout, person=signed[1] if signed else person), chosen)
        )
    return result


def _among_others(grid: Grid, layout: Layout, layouts: list[Layout]) -> Layout:
    """What a file is can depend on the files that came with it."""
    two_columns = len(layout.columns) == 2 and layout.form == "pairs" and not layout.header
    ids = [row[0] for row in grid.head] if two_columns else []
    if (
        ids
        and len(set(ids)) == len(ids)
        and any(o.form == "pairs" and o.value is not None for o in layouts)
    ):
        return guess(grid, form="names")
    if grid.optional and layout.form != "names" and layouts[0].form != "names":
        return replace(layout, form="ignore", question=None)
    return layout


def _check(choices: Mapping[str, Any]) -> None:
    for name, value in choices.items():
        if name not in (*_OPTIONS, *_ROLES, "person", "without"):
            raise ValueError(
                f"load has no option {name!r}. It takes {', '.join([*_ROLES, *_OPTIONS])}."
            )
        if name in _OPTIONS and value not in _OPTIONS[name]:
            raise ValueError(
                f"{name} must be one of {', '.join(map(repr, _OPTIONS[name]))}, not {value!r}."
            )


def _choose(grid: Grid, layout: Layout, choices: Mapping[str, Any]) -> Layout:
    changes = {name: value for name, value in choices.items() if name not in ("form", "header")}
    for role in changes.keys() & _ROLES:
        column = changes[role]
        if column in layout.columns:
            changes[role] = layout.columns.index(column)
        elif column is not None and column not in range(len(layout.columns)):
            raise DataError(
                f"{grid.file} has no column {column!r}. It has {', '.join(layout.columns[:20])}."
            )
    if changes.get("value", layout.value) != layout.value:
        named = None if changes["value"] is None else kind_named(layout.columns[changes["value"]])
        changes.setdefault("kind", named)
    if layout.form in WIDE and changes.keys() & _ROLES:
        changes["name"] = None
    if changes.get("item", layout.item) != layout.item:
        changes |= {"name": None, "noun": "item"}
    layout = replace(layout, **changes)
    if layout.value == len(layout.columns):  # one column can't hold both an id and a name
        layout = replace(layout, value=None)
    if unknown := sorted(set(layout.without) - set(layout.columns)):
        raise DataError(f"{grid.file} has no column {unknown[0]!r} to leave out.")
    labels = layout.listener, layout.item, *map(layout.columns.index, layout.without)
    layout = replace(layout, answers=tuple(n for n in layout.answers if n not in labels))

    needed = {"pairs": _ROLES[:2], "history": ("item",), "names": _ROLES[1:]}.get(layout.form, ())
    missing = [role for role in needed if getattr(layout, role) is None]
    taken = [column for role in _ROLES if (column := getattr(layout, role)) is not None]
    if missing:
        return layout.asking(f"Which column is the {' and which the '.join(missing)}?")
    if layout.form == "pairs" and len(set(taken)) < len(taken):
        return layout.asking("The listener, the item and the value need a column each.")
    answered = "value" in choices or layout.form == "ignore"
    about_value = layout.question and layout.question.about_value
    if answered or (not about_value and choices.keys() & _ROLES):
        return replace(layout, question=None)
    return layout


@enough_memory()
def combine(grids: list[Grid], layouts: list[Layout]) -> Reading:
    parts: list[Extract] = []
    names: dict[str, str] = {}
    notes, final = [], []
    for grid, layout in zip(grids, layouts, strict=True):
        if layout.question:
            columns = ", ".join(layout.columns[:20])
            raise DataError(
                f"{grid.file}: {layout.question.words} Its columns are {columns}.",
                "pass listener=, item= and value=",
            )
        if layout.form == "ignore":
            notes.append(f"{grid.file}: left out.")
        elif layout.form == "names":
            names = extract.names_in(grid, layout) | names
        elif len(grid) > layout.start or grid.skipped:
            parts.append((wide_table if layout.form in WIDE else extract.long_table)(grid, layout))
            limits.require(
                sum(len(part.values) for part in parts), limits.PAIRS, grid.file, "pairs"
            )
            layout, notes, names = (
                parts[-1].layout,
                notes + parts[-1].notes,
                parts[-1].names | names,
            )
        final.append(layout)
    if not any(len(part.values) for part in parts):
        cause = "only names; add the file of plays or ratings" if names else "no rows of data"
        raise DataError(" ".join([f"{grids[0].file} holds {cause}.", *notes]))
    if len({part.layout.kind for part in parts}) > 1:
        kinds = "; ".join(
            f"{g.file}: {read.kind}" for g, read in zip(grids, final, strict=True) if read.kind
        )
        raise DataError(f"Plays and ratings can't be mixed ({kinds}). Choose one kind for all.")

    listener_numbers, listeners = _unite([part.listeners for part in parts if len(part.values)])
    item_numbers, items = _unite([part.items for part in parts])
    shown = pd.Index([names.get(item, item) for item in items.tolist()]) if names else items
    if names and (unnamed := sum(item not in names for item in items.tolist())):
        notes.append(f"{unnamed:,} of {len(items):,} items have no name, and show their id.")
    values = np.concatenate([part.values for part in parts]) if len(parts) > 1 else parts[0].values
    first = parts[0].layout
    files = ", ".join(dict.fromkeys(grid.file.split("/")[0] for grid in grids[:5]))
    credit = " ".join(filter(None, {CREDITS.get(grid.file.split("/")[-1]) for grid in grids}))
    source = f"Read from {files}{' and more' if len(grids) > 5 else ''}."
    about = About(source=source, item_word=first.noun, credit=credit)
    pairs = listener_numbers, item_numbers, values
    data = Data(listeners, items, *pairs, str(first.kind), shown, about=about, notes=tuple(notes))
    return Reading(merge_repeats(data), final)


def _unite(columns: list[Coded]) -> tuple[Ints, pd.Index]:
    """One numbering for the ids of all files."""
    numbers, labels = columns[0]
    if len(columns) > 1:
        labels = pc.unique(pa.concat_arrays([column.labels for column in columns]))
        numbers = np.concatenate(
            [pc.index_in(column.labels, labels).to_numpy()[column.codes] for column in columns]
        )
    return numbers, pd.Index(labels.to_pandas())
