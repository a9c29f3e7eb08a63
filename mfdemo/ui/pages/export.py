"""The report, the tables, the saved run and the code."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from typing import Any

import streamlit as st

from mfdemo import saving
from mfdemo.data import lastfm
from mfdemo.data.dataset import DataError
from mfdemo.lessons.trials import finished
from mfdemo.render import tables
from mfdemo.render.lecture.contents import building
from mfdemo.render.lecture.material import LISTENERS, Material
from mfdemo.render.markup import parts
from mfdemo.render.pitch import pitch
from mfdemo.render.privacy import revealed
from mfdemo.render.snippet import snippet
from mfdemo.runs import Trained
from mfdemo.ui import components, memory, pickers, widgets
from mfdemo.ui.jobs import KEPT_BYTES, Job
from mfdemo.ui.progress import SLICE, with_run
from mfdemo.ui.visit import Visit

_LECTURE = (
    "Ten scenes on this data, from a table with holes to free play. It needs no installation."
)
_REPORT = "Four screens on this run in plain words, and a technical appendix. It prints well."
_HISTORY = "The train score, the holdout score and the objective at every step, as CSV."
_LISTS = "Every listener's top ten of what they don't know yet, with its scores, as CSV."
_RUN = "This model with all of its data, ids included. Open it with `mfdemo.load_run`."


def loading_code(visit: Visit) -> str:
    if visit.source == "lastfm":
        return lastfm.CODE
    if visit.source == "lab":
        arguments = ", ".join(f"{name}={value!r}" for name, value in asdict(visit.lab).items())
        return f"\ndata = mfdemo.datasets.laboratory({arguments})"
    if visit.source == "room":
        return '\ndata = mfdemo.load("mfdemo-room.csv")  # saved on the Room page'
    if visit.source == "upload":
        return f"\n{memory.private().upload.code}"
    return "\ndata = mfdemo.load()"


@with_run
def page(visit: Visit, run: Trained) -> None:
    listener, order = visit.listener_number, visit.list_order
    loading, places = (
        loading_code(visit),
        st.columns([10, 11, 11.3, 10.3, 10.3], gap="xsmall", border=True),
    )
    keep_ids = not run.data.about.simulated and st.toggle(
        "Keep listeners' ids in the lecture and the report"
    )
    which = "" if run.data.about.simulated else "Lecture or report"  # the run reveals everything
    st.html(parts.paragraph(revealed(run.data, LISTENERS, keep_ids), "history", which))
    with _offer(places[0], "Lecture", _LECTURE):
        _lecture(visit, keep_ids)
    with _offer(places[1], "Report", _REPORT):
        _download(
            "report", "html", lambda: finished(pitch(run, listener, order, loading, keep_ids))
        )
    with _offer(places[2], "History", _HISTORY):
        _download("history", "csv", lambda: tables.as_csv(run.history))
    with _offer(places[3], "Lists", _LISTS):
        _download("lists", "csv", lambda: tables.whole_lists_csv(run, order))
    with _offer(places[4], "Run", _RUN):
        _download("run", "npz", lambda: saving.as_bytes(run))
    widgets.title("The listener in the report")
    pickers.listener(visit)
    widgets.title("The same run in Python")
    st.code(snippet(run, loading, listener, order), wrap_lines=True)
    st.caption(
        "To run it outside the mfdemo folder, first install mfdemo from there: `pip install .`"
    )
    if visit.shared:
        st.caption(
            "The address of any page is a link to this run: it gives the same numbers in "
            "any browser."
        )


@contextmanager
def _offer(place: Any, title: str, about: str) -> Iterator[None]:
    with place:
        widgets.title(title)
        st.caption(about)
        st.space("stretch")
        yield


def _download(name: str, kind: str, content: str | Callable[[], str | bytes]) -> None:
    look: dict[str, Any] = {"icon": ":material/download:", "width": "stretch", "wrap": True}
    look["type"] = "primary" if kind == "html" else "secondary"
    file = f"mfdemo-{name}.{kind}"
    mime = "application/octet-stream" if kind == "npz" else f"text/{kind}"
    st.download_button(f"Download the {name}", content, file, mime, on_click="ignore", **look)


def _lecture(visit: Visit, keep_ids: bool) -> None:
    """It takes a while, so it is built on request, and can be cancelled."""
    key = visit.data.digest, keep_ids
    toggle = partial(st.session_state.update, building=key)
    if st.session_state.get("building") != key:
        st.button("Build the lecture", type="primary", width="stretch", on_click=toggle)
        return
    try:
        job = visit.remember(
            "published",
            key,
            lambda: Job(building(Material.of(visit.data, keep_ids))),
            size=KEPT_BYTES,
        )
    except DataError as error:
        widgets.notice(error.problem, "error")
        return
    job.advance(2 * SLICE)
    latest = job.results[-1] if job.results else 0.0
    if isinstance(latest, str):
        _download("lecture", "html", latest)
        return
    components.ask_for_more()
    st.progress(latest, f"Computing the runs: {latest:.0%}")
    st.button("Cancel", size="small", on_click=partial(st.session_state.update, building=None))
