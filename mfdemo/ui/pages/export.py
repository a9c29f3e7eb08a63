"""The report, the tables, the saved run and the code."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from typing import Any

import streamlit as st

from mfdemo import saving
from mfdemo.data import lastfm
from mfdemo.data.dataset import DataError
from mfdemo.lessons.trials import finished
from mfdemo.lessons.tuning import LARGE
from mfdemo.pausing import checkpoint
from mfdemo.render import tables
from mfdemo.render.lecture.contents import building
from mfdemo.render.lecture.material import LISTENERS, Material
from mfdemo.render.markup import parts
from mfdemo.render.pitch import pitch
from mfdemo.render.privacy import revealed
from mfdemo.render.snippet import snippet
from mfdemo.runs import Trained
from mfdemo.ui import actions, budget, memory, pickers, sizes, widgets
from mfdemo.ui.progress import with_run
from mfdemo.ui.visit import Visit
from mfdemo.ui.waiting import Errand

Maker = Callable[[], str | bytes]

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
    if visit.source == "upload" and (upload := memory.private().upload):
        return f"\n{upload.code}"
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
    key, large = (visit.key, order), len(run.data) > LARGE or len(run.data.items) > LARGE // 5

    def report() -> str:
        return finished(pitch(run, listener, order, loading, keep_ids))

    def lecture() -> str:
        return _followed(building(Material.of(visit.data, keep_ids)))

    with _offer(places[0], "Lecture", _LECTURE):
        _built(visit, "lecture", "html", (visit.data.digest, keep_ids), lecture)
    with _offer(places[1], "Report", _REPORT):
        _built(visit, "report", "html", (key, listener, loading, keep_ids), report, large)
    with _offer(places[2], "History", _HISTORY):
        _download("history", "csv", lambda: tables.as_csv(run.history))
    with _offer(places[3], "Lists", _LISTS):
        _built(visit, "lists", "csv", key, partial(tables.lists_csv, run, order), large)
    with _offer(places[4], "Run", _RUN):
        _built(visit, "run", "npz", key, partial(saving.as_bytes, run), large)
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


def _download(name: str, kind: str, content: Maker) -> None:
    look: dict[str, Any] = {"icon": ":material/download:", "width": "stretch", "wrap": True}
    look["type"] = "primary" if kind == "html" else "secondary"
    file = f"mfdemo-{name}.{kind}"
    mime = "application/octet-stream" if kind == "npz" else f"text/{kind}"
    st.download_button(f"Download the {name}", content, file, mime, on_click="ignore", **look)


def _built(
    visit: Visit, name: str, kind: str, key: Hashable, make: Maker, slow: bool = True
) -> None:
    """A download. One that takes a while is built on request, with progress and a way to cancel."""
    visitor = memory.private()
    made_for, made = visitor.slots.get(name, (None, ("",)))
    if not slow or made_for == key:
        _download(name, kind, (lambda: made[0]) if slow else make)
        return

    def build() -> None:
        try:
            content = make()
        except DataError as error:
            actions.notify(error.problem)
        else:
            visitor.slots[name] = key, (content, budget.record(2 * len(content)))

    errand = Errand(f"Building the {name}", build, sizes.export(visit.data, visit.settings))
    look: Any = "primary" if kind == "html" else "secondary"
    ask = partial(setattr, visitor, "errand", errand)
    st.button(f"Build the {name}", type=look, width="stretch", wrap=True, on_click=ask)


def _followed(building: Iterator[float | str | None]) -> str:
    for progress in building:
        if isinstance(progress, str):
            break
        checkpoint(progress)
    return str(progress)
