"""Dropping files, and seeing and changing how they were read."""

from functools import partial

import streamlit as st

from mfdemo.data.dataset import DataError
from mfdemo.data.reading import limits
from mfdemo.data.template import TEMPLATE
from mfdemo.data.upload import Upload, first_rows, outcome
from mfdemo.english import counted
from mfdemo.render.markup import parts
from mfdemo.render.reading import in_words
from mfdemo.ui import memory, uploads, widgets
from mfdemo.ui.layout_editor import layout_editor
from mfdemo.ui.visit import Visit

_EXAMPLES = (
    (
        "A class survey",
        "A row for each student and a column for each song, as in the template, or a Google "
        "Form's export.",
    ),
    (
        "A table of pairs",
        "Three columns under any usual names: listener, item, and plays or rating.",
    ),
    (
        "A public data set",
        "MovieLens, Last.fm 2K, 1K or 360K, or Million Song, with its names file if it has one.",
    ),
    (
        "Your class's histories",
        "Spotify, Last.fm or ListenBrainz exports: a file or a zip for each person.",
    ),
    (
        "Your own history",
        "Drop it under Recommend → Add yourself, to get a list from the current data.",
    ),
)
_MOST_NOTES = 6


def own_data(visit: Visit) -> None:
    shown = uploads.shown()
    uploads.drop_zone("Files", "data", uploads.add, label_visibility="collapsed")
    about, options = st.columns([3, 2], vertical_alignment="center")
    about.caption(
        f"CSV, XLSX, Parquet, a form or listening exports, zipped or not, up to "
        f"{limits.PAIRS // 10**6} million pairs, as memory allows. Files stay in memory, for you "
        f"alone, until {memory.grace()} after you leave or lose the connection."
    )
    with (
        options,
        st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="right"),
    ):
        if shown:
            st.toggle("Add to these files", key="append")
        if memory.private().before:
            st.button(
                "Undo",
                icon=":material/undo:",
                on_click=uploads.undo,
                help="Go back to the data before",
            )
        icon = ":material/download:"
        st.download_button(
            "Template", TEMPLATE, "class-survey.csv", "text/csv", icon=icon, on_click="ignore"
        )
    uploads.show_problem("data")
    if shown is None:
        st.html(parts.table(["What you have", "What it looks like"], _EXAMPLES))
        return
    _files(shown)
    if shown.reading.problem:
        _problem(shown)
    else:
        _preview(visit, shown)
    with st.expander("Change how it is read"):
        layout_editor(shown)
    if shown.reading.data and not shown.is_one_history:
        with st.expander("Drop sparse listeners and items"):
            _core_filter(shown)


def _files(upload: Upload) -> None:
    names = list(upload.dropped)

    def keep(kept: list[str]) -> None:
        uploads.revise(lambda shown: shown.only(kept))

    how = widgets.bound(f"files_{hash(tuple(names))}", names, keep, default=names)
    st.multiselect("These files", names, label_visibility="collapsed", **how)


def _problem(upload: Upload) -> None:
    reading = upload.reading
    assert reading.problem is not None
    with st.container(horizontal=True, vertical_alignment="center"):
        if reading.answers:
            widgets.notice(f"{reading.problem.problem} Choose what is right.", "warning")
        else:
            uploads.explain(reading.problem.problem)
        st.button("Discard", on_click=uploads.discard)
    for n, answer in enumerate(reading.answers):
        with st.container(horizontal=True, vertical_alignment="center", border=True):
            choose = partial(Upload.answer, given=answer.options)
            st.button("Choose", key=f"answer_{n}", on_click=uploads.revise, args=(choose,))
            st.html(parts.answer(in_words(answer.options), outcome(answer)))


def _preview(visit: Visit, upload: Upload) -> None:
    data, is_draft = upload.data, upload is memory.private().draft
    rule = "plays added up" if data.kind == "plays" else "the later rating kept"
    notes = [f"{counted(data.merged, 'repeated row')} merged ({rule})."] if data.merged else []
    notes += data.notes[:_MOST_NOTES] or ["Nothing was left out."]
    if len(data.notes) > _MOST_NOTES:
        notes.append(f"And {counted(len(data.notes) - _MOST_NOTES, 'more note')}.")
    if upload.is_one_history:
        state = "This is one person. For a class, switch on “Add to these files” and drop the rest."
    elif is_draft or visit.source != "upload":
        state = "Check the first rows below. Your current data stays until you train on this."
    else:
        state = "This is the current data."
    kind = "warning" if data.notes else "good"
    widgets.notice(f"{data.about.source[:-1]}: {data.summary}. {' '.join(notes)}", kind)
    with st.container(horizontal=True, vertical_alignment="center"):
        label = "Get your list" if upload.is_one_history else "Train on it"
        if st.button(label, type="primary", key="accept", on_click=uploads.accept):
            page, query = ("recommend", {"view": "you"}) if upload.is_one_history else ("train", {})
            st.switch_page(st.session_state["pages"][page], query_params=query)
        if is_draft:
            st.button("Discard", on_click=uploads.discard)
        st.caption(state)
    heading = ["Listener", data.words.item.capitalize(), data.words.value.capitalize()]
    st.html(parts.table(heading, first_rows(data, 5)))


def _core_filter(upload: Upload) -> None:
    whole = upload.reading.data
    assert whole is not None
    key = f"core_{id(whole)}_"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        core = tuple(
            int(
                st.number_input(
                    f"Fewest pairs per {side}", 1, 1000, least, width=190, key=key + side
                )
            )
            for side, least in zip(("listener", whole.words.item), upload.core, strict=True)
        )
        try:
            kept = memory.remember("core", (whole, core), lambda: whole.core(*core), shared=False)
        except DataError as error:
            widgets.notice(str(error), "warning")
            return
        widgets.notice(f"Keeps {kept.summary} ({len(kept) / len(whole):.0%}).")
        st.button(
            "Apply filter",
            disabled=core == upload.core,
            on_click=lambda: uploads.revise(lambda shown: shown.filtered(core)),
        )
