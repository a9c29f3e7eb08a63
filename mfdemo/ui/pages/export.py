"""The report, the tables and the code."""

from collections.abc import Callable
from dataclasses import asdict

import streamlit as st

from mfdemo.render import tables
from mfdemo.render.report import report
from mfdemo.render.snippet import snippet
from mfdemo.runs import Trained
from mfdemo.ui import memory, pickers, widgets
from mfdemo.ui.progress import with_run
from mfdemo.ui.visit import Visit

_REPORT = "The verdict, charts, lists and settings in one file that opens offline and prints."
_HISTORY = "The train score, the holdout score and the objective at every step, as CSV."
_LISTS = "Every listener's top ten of what they don't know yet, with its scores, as CSV."


def loading_code(visit: Visit) -> str:
    if visit.source == "lastfm":
        return (
            "from mfdemo.data import lastfm\n\nlastfm.download()  # for non-commercial "
            "use\ndata = lastfm.load()"
        )
    if visit.source == "lab":
        arguments = ", ".join(f"{name}={value!r}" for name, value in asdict(visit.lab).items())
        return (
            "from mfdemo.data.laboratory import Laboratory\n\ndata = "
            f"Laboratory({arguments}).simulate()"
        )
    if visit.source == "upload":
        return f"\n{memory.private().upload.code}"
    return "\ndata = mfdemo.load()"


@with_run
def page(visit: Visit, run: Trained) -> None:
    listener, order = visit.listener_number, visit.list_order
    code = snippet(run, loading_code(visit), listener, order)
    offers: tuple[tuple[str, str, str, Callable[[], str | bytes]], ...] = (
        ("report", "html", _REPORT, lambda: report(run, listener, order, code)),
        ("history", "csv", _HISTORY, lambda: tables.as_csv(run.history)),
        ("lists", "csv", _LISTS, lambda: tables.as_csv(tables.all_lists(run, order))),
    )
    for column, (name, kind, about, make) in zip(st.columns(3, border=True), offers, strict=True):
        with column:
            widgets.title(name.capitalize())
            st.caption(about)
            st.download_button(
                f"Download the {name}",
                make,
                f"mfdemo-{name}.{kind}",
                f"text/{kind}",
                icon=":material/download:",
                on_click="ignore",
                type="primary" if kind == "html" else "secondary",
            )
    widgets.title("The listener in the report")
    pickers.listener(visit)
    widgets.title("The same run in Python")
    st.code(code, wrap_lines=True)
    st.caption(
        "To run it outside the mfdemo folder, first install mfdemo from there: `pip install .`"
    )
    if visit.source != "upload":
        st.caption(
            "The address of any page is a link to this run: it gives the same numbers in "
            "any browser."
        )
