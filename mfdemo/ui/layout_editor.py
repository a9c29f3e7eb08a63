"""A control for each guess about how a file is read."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import streamlit as st

from mfdemo.data.reading.options import ROLES, that_apply
from mfdemo.data.reading.questions import Question
from mfdemo.data.reading.tables import Layout
from mfdemo.data.upload import Upload
from mfdemo.render.reading import ENCODINGS, FORMS, SEPARATORS
from mfdemo.ui import uploads, widgets

_NONE = "none"  # a select box can't hold None
_AUTOMATIC: dict[Any, str] = {_NONE: "Decide for me"}
_YES_NO: dict[Any, str] = {True: "Yes", False: "No"}
_MOST_COLUMNS = 200


def layout_editor(upload: Upload) -> None:
    reading = upload.reading
    tables = {file.name: file for file in reading.files if not file.fault}
    if not tables:
        return
    in_doubt = reading.problem.file if isinstance(reading.problem, Question) else None
    table, names = in_doubt or next(iter(reading.used or tables)), list(tables)
    if len(names) > 1:
        table = st.selectbox("File", names, names.index(table), key=f"table_{hash(tuple(names))}")
    layout, chosen = reading.used.get(table), upload.choices.get(table, {})

    def write(name: str, value: Any) -> None:
        uploads.revise(lambda shown: shown.choose(table, name, None if value == _NONE else value))

    def bound(name: str, value: Any, **default: Any) -> dict[str, Any]:
        return widgets.bound(f"read_{hash(table)}_{name}", value, partial(write, name), **default)

    def pick(label: str, name: str, options: Mapping[Any, str], value: Any) -> None:
        value = _NONE if value is None else value
        options = {**options, value: options.get(value, str(value))}
        how = bound(name, value, index=list(options).index(value))
        st.selectbox(label, list(options), format_func=options.__getitem__, filter_mode=None, **how)

    apply = that_apply(layout) if layout else set()
    with st.grid(4, min_column_width=180):
        pick("Layout", "form", FORMS, layout.form if layout else "ignore")
        if layout:
            _column_pickers(layout, pick)
        if layout and "person" in apply and reading.data:
            st.text_input("Whose history", **bound("person", layout.person))
        if layout and "decimal" in apply:
            _value_pickers(layout, pick)
        if layout and "without" in apply:
            left_out = bound("without", list(layout.without), default=list(layout.without))
            st.multiselect("Leave out", layout.columns, placeholder="No columns", **left_out)
        if layout and "keep" in apply and (layout.unused or layout.keep):
            spare = dict.fromkeys([*layout.keep, *(layout.columns[n] for n in layout.unused)])
            kept = bound("keep", list(layout.keep), default=list(layout.keep))
            st.multiselect("Bring back", list(spare), placeholder="No columns", **kept)
        if layout and "skip_bad_rows" in apply:
            pick("Skip rows with bad values", "skip_bad_rows", _YES_NO, layout.skip_bad_rows)
        if layout:
            pick("Has a header row", "header", _YES_NO, layout.header)
        if tables[table].grid is None:
            separator = layout.separator if layout else chosen.get("separator")
            pick("Separator", "separator", _AUTOMATIC | SEPARATORS, separator)
            pick("Encoding", "encoding", _AUTOMATIC | ENCODINGS, chosen.get("encoding"))


def _column_pickers(layout: Layout, pick: Callable[..., None]) -> None:
    labels = {"item": "Id", "value": "Name"} if layout.form == "names" else {}
    for role in ROLES[layout.form]:
        column = getattr(layout, role)
        options: dict[Any, str] = {
            n: name for n, name in enumerate(layout.columns) if n < _MOST_COLUMNS or n == column
        }
        if role == "value" and layout.form != "names":
            options[_NONE] = "None: one play per row"
        elif layout.answers or column is None:
            options[_NONE] = "Number the rows" if layout.answers else "Choose…"
        pick(f"{labels.get(role, role.capitalize())} column", role, options, column)


def _value_pickers(layout: Layout, pick: Callable[..., None]) -> None:
    kinds = _AUTOMATIC | {"plays": "Plays", "ratings": "Ratings"}
    pick("The values are", "kind", kinds, layout.kind)
    marks = _AUTOMATIC | {".": "Point: 1.5", ",": "Comma: 1,5"}
    pick("Decimal mark", "decimal", marks, layout.decimal)
    pick("0 means not heard", "zero_is_blank", {**_AUTOMATIC, **_YES_NO}, layout.zero_is_blank)
    codes: dict[Any, str] = {**_AUTOMATIC, False: "There is none", -1: "−1", 9: "9", 99: "99"}
    pick("Code for not rated", "not_rated", codes, layout.not_rated)
