"""Taking files from the browser. What was dropped stays a draft until the visitor accepts it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st

from mfdemo.data.dataset import DataError
from mfdemo.data.reading.tables import File
from mfdemo.data.upload import Upload
from mfdemo.ui import actions, memory, widgets


def drop_zone(label: str, name: str, read: Callable[[list[File]], None], **more: Any) -> None:
    """An uploader that hands its files to `read`, and then empties itself."""
    turn = st.session_state.setdefault(f"turn_{name}", 0)
    key = f"drop_{name}_{turn}"

    def take() -> None:
        files = [File(file.name, file.getvalue()) for file in st.session_state[key]]
        if not files:
            return
        for file in st.session_state[key]:
            file.close()
        memory.forget_uploaded_files()
        st.session_state[f"turn_{name}"] = turn + 1
        with _reading(name):
            read(files)

    st.file_uploader(label, accept_multiple_files=True, key=key, on_change=take, **more)


@contextmanager
def _reading(name: str) -> Iterator[None]:
    st.session_state.pop(f"problem_{name}", None)
    try:
        with st.spinner("Reading"):
            yield
    except DataError as error:
        st.session_state[f"problem_{name}"] = error.problem


def show_problem(name: str) -> None:
    if problem := st.session_state.get(f"problem_{name}"):
        explain(problem)


def explain(problem: str) -> None:
    widgets.notice(f"{problem} Your current data and runs are unchanged.", "error")


def shown() -> Upload | None:
    return memory.private().draft or memory.private().upload


def add(files: list[File]) -> None:
    """With the earlier files if the visitor says so, or if the new ones only hold names."""
    earlier = shown()
    upload = Upload.of(files, earlier if st.session_state.get("append") else None)
    if earlier and upload.forms == {"names"} and not st.session_state.get("append"):
        upload = Upload.of(files, earlier)
    memory.private().draft = upload


def revise(change: Callable[[Upload], Upload | None]) -> None:
    with _reading("data"):
        if upload := shown():
            memory.private().draft = change(upload)
            if memory.private().draft is None and upload is memory.private().upload:
                _replace(None)


def discard() -> None:
    memory.private().draft = None
    st.session_state.pop("problem_data", None)


def accept() -> None:
    private = memory.private()
    if private.draft and private.draft.is_one_history:
        private.history = private.draft.data
    elif private.draft and private.draft.reading.data:
        _replace(private.draft)
    elif private.upload and actions.current().source != "upload":
        actions.use_source("upload")


def _replace(upload: Upload | None) -> None:
    private, visit = memory.private(), actions.current()
    private.before = private.upload, visit
    private.upload = upload
    discard()
    if upload or visit.source == "upload":
        actions.use_source("upload" if upload else "simulated")


def undo() -> None:
    private = memory.private()
    if private.before:
        (private.upload, visit), private.before = private.before, None
        discard()
        actions.update(source=visit.source, settings=visit.settings, listener=visit.listener)
        actions.update(order=visit.order, picks=visit.picks)
