"""Dropping files, and seeing and changing how they were read."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import streamlit as st

from mfdemo.data.dataset import DataError
from mfdemo.data.reading import limits
from mfdemo.data.reading.files import File
from mfdemo.data.reading.guess import FORMS, WIDE
from mfdemo.data.reading.header import Layout
from mfdemo.data.template import TEMPLATE
from mfdemo.data.upload import Upload
from mfdemo.english import counted
from mfdemo.render.markup import parts
from mfdemo.ui import actions, memory, uploads, widgets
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
_NONE = -1
_YES_NO = {True: "Yes", False: "No"}


def own_data(visit: Visit) -> None:
    private = memory.private()
    shown: Upload | None = private.draft or private.upload
    uploads.drop_zone("Files", "data", _take, label_visibility="collapsed")
    about, options = st.columns([3, 2], vertical_alignment="center")
    with about:
        st.caption(
            f"CSV, TSV, XLSX, Parquet, a Google Form or listening exports, zipped or not. Up to "
            f"{limits.PAIRS // 10**6} million pairs. Files stay in memory, for you alone, "
            "until you leave."
        )
    with (
        options,
        st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="right"),
    ):
        if shown:
            st.toggle("Add to these files", key="append")
        st.download_button(
            "Template",
            TEMPLATE,
            "class-survey.csv",
            "text/csv",
            icon=":material/download:",
            on_click="ignore",
        )
    uploads.show_problem("data")
    if shown is None:
        st.html(parts.table(["What you have", "What it looks like"], _EXAMPLES))
        return
    if shown.problem:
        uploads.explain(shown.problem)
    else:
        _summary(visit, shown)
    _layout_editor(shown)
    if shown.whole and not shown.is_one_history:
        _core_filter(shown)


def _take(files: list[File]) -> None:
    private = memory.private()
    earlier: Upload | None = private.draft or private.upload
    upload = Upload.of(files)
    if earlier and (st.session_state.get("append") or upload.only_names):
        upload = earlier.plus(upload)
    _adopt(upload)


def _adopt(upload: Upload) -> None:
    """Train on an upload that reads. Keep one that doesn't aside, so that it can be put right."""
    private = memory.private()
    st.session_state.pop("problem_data", None)
    if upload.problem:
        private.draft = upload
    elif upload.is_one_history:
        private.draft, private.history = upload, upload.data
    else:
        private.upload, private.draft = upload, None
        actions.use_source("upload")


def _summary(visit: Visit, upload: Upload) -> None:
    data = upload.data
    rule = "plays added up" if data.kind == "plays" else "the later rating kept"
    merged = (
        f"{counted(data.merged, 'repeated row')} merged ({rule})."
        if data.merged
        else "No rows merged."
    )
    skipped = " ".join(data.notes[:6])
    if len(data.notes) > 6:
        skipped += f" And {counted(len(data.notes) - 6, 'more note')}."
    with st.container(horizontal=True, vertical_alignment="center"):
        widgets.notice(
            f"{data.about.source[:-1]}: {data.summary}. {merged} {skipped or 'No rows skipped.'}",
            "warning" if data.notes else "good",
        )
        if upload.is_one_history:
            widgets.page_link("recommend", "Get your list", view="you")
        elif visit.source != "upload":
            st.button("Use this data", on_click=actions.use_source, args=("upload",))
        else:
            widgets.page_link("train", "Train on it")
    if any(layout.form in WIDE and not layout.survey for layout in upload.layouts):
        listeners, items = (", ".join(names[:3].tolist()) for names in (data.listeners, data.names))
        widgets.notice(
            f"Listeners: {listeners} … Items: {items} … If these are the wrong way round, "
            "change the layout."
        )
    if upload.is_one_history:
        widgets.notice(
            "This is one person, so the current data stays. For a class data set, switch on "
            "“Add to these files” and drop the others."
        )


def _layout_editor(upload: Upload) -> None:
    if not upload.layouts:
        return
    index = 0
    if len(upload.grids) > 1:
        unclear = next((n for n, layout in enumerate(upload.layouts) if layout.question), 0)
        labels = [f"{n + 1}. {grid.file}" for n, grid in enumerate(upload.grids)]
        index = labels.index(
            st.selectbox("How each file was read", labels, unclear, key=f"file_{id(upload.grids)}")
        )
    layout, prefix = upload.layouts[index], f"read_{id(upload.grids)}_{index}"

    def write(name: str, value: Any) -> None:
        latest = memory.private().draft or memory.private().upload
        _adopt(latest.choose(index, name, None if value == _NONE else value))

    def pick(label: str, name: str, options: Mapping[Any, str], value: Any) -> None:
        value = _NONE if value is None else value
        st.selectbox(
            label,
            list(options),
            format_func=options.__getitem__,
            filter_mode=None,
            **widgets.bound(
                f"{prefix}_{name}", value, partial(write, name), index=list(options).index(value)
            ),
        )

    with st.grid(4, min_column_width=180):
        pick("Layout", "form", FORMS, layout.form)
        _column_pickers(layout, pick)
        if layout.form == "history":
            st.text_input(
                "Whose history",
                **widgets.bound(f"{prefix}_person", layout.person, partial(write, "person")),
            )
        if layout.form in ("pairs", *WIDE):
            if layout.form in WIDE or layout.value is not None:
                kinds: dict[Any, str] = {"plays": "Plays", "ratings": "Ratings"}
                pick(
                    "The values are",
                    "kind",
                    kinds if layout.kind else {_NONE: "Decide for me", **kinds},
                    layout.kind,
                )
                pick(
                    "Decimal mark",
                    "decimal",
                    {_NONE: "Decide for me", ".": "Point: 1.5", ",": "Comma: 1,5"},
                    layout.decimal,
                )
            if layout.form in WIDE:
                st.multiselect(
                    "Leave out",
                    layout.columns,
                    placeholder="No columns",
                    **widgets.bound(
                        f"{prefix}_without",
                        list(layout.without),
                        partial(write, "without"),
                        default=list(layout.without),
                    ),
                )
                pick("0 means not heard", "zero_is_blank", _YES_NO, bool(layout.zero_is_blank))
            pick("Skip rows with bad values", "skip_bad_rows", _YES_NO, layout.skip_bad_rows)
        if upload.grids[index].names is None:
            pick("Has a header row", "header", _YES_NO, layout.header)
    if not upload.problem:
        # The preview shows what was read, never the file's own rows, which may hold personal data.
        data = upload.data
        rows = zip(
            data.listeners.take(data.pair_listeners[:3]),
            data.names.take(data.pair_items[:3]),
            (f"{v:g}" for v in data.values[:3]),
            strict=True,
        )
        st.html(
            parts.table(
                ["Listener", data.words.item.capitalize(), data.words.value.capitalize()], rows
            )
        )


def _column_pickers(layout: Layout, pick: Callable[..., None]) -> None:
    roles = {
        "pairs": {"listener": "Listener column", "item": "Item column", "value": "Value column"},
        "listeners_as_rows": {"listener": "Listener column"},
        "items_as_rows": {"item": "Item column"},
        "history": {"item": "Artist column"},
        "names": {"item": "Id column", "value": "Name column"},
    }.get(layout.form, {})
    for role, label in roles.items():
        column = getattr(layout, role)
        options: dict[Any, str] = {
            n: name for n, name in enumerate(layout.columns) if n < 200 or n == column
        }
        if (
            role == "value"
            and layout.form == "pairs"
            and layout.question
            and layout.question.about_value
        ):
            options, column = {"ask": "Choose…", **options, _NONE: "None: one play per row"}, "ask"
        elif role == "value" and layout.form == "pairs":
            options[_NONE] = "None: one play per row"
        elif column is None or layout.survey:
            options[_NONE] = "Number the rows" if layout.survey else "Choose…"
        pick(label, role, options, column)


def _core_filter(upload: Upload) -> None:
    whole = upload.whole
    assert whole is not None
    key = f"core_{id(upload.grids)}_"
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
            on_click=lambda: _adopt(memory.private().upload.filtered(core)),
        )
