"""Taking files from the browser. What was dropped stays a draft until the visitor accepts it."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from mfdemo.data.dataset import DataError
from mfdemo.data.reading.tables import File
from mfdemo.data.upload import Upload
from mfdemo.ui import actions, budget, internals, memory, sizes, widgets
from mfdemo.ui.waiting import Errand


def drop_zone(label: str, name: str, read: Callable[[list[File]], None], **more: Any) -> None:
    """An uploader that hands its files to `read`, and then empties itself."""
    turn, visitor = st.session_state.setdefault(f"turn_{name}", 0), memory.private()
    if visitor.refusal:
        st.session_state[f"problem_{name}"], visitor.refusal = visitor.refusal, ""
        turn = st.session_state[f"turn_{name}"] = turn + 1
    key = f"drop_{name}_{turn}"

    def take() -> None:
        files = [File(file.name, file.getvalue()) for file in st.session_state[key]]
        if not files:
            return
        for file in st.session_state[key]:
            file.close()
        memory.forget_uploaded_files()
        st.session_state[f"turn_{name}"] = turn + 1
        _read(name, lambda: read(files), files)

    more["max_upload_size"] = budget.largest_upload_mb()
    st.file_uploader(label, accept_multiple_files=True, key=key, on_change=take, **more)


def _read(name: str, work: Callable[[], None], new_files: list[File]) -> None:
    def attempt() -> None:
        try:
            work()
        except DataError as error:
            st.session_state[f"problem_{name}"] = error.problem

    st.session_state.pop(f"problem_{name}", None)
    earlier = shown() if st.session_state.get("append") or not new_files else None
    size = sizes.reading([*new_files, *(earlier.reading.files if earlier else ())])
    held = sum(len(file.content) for file in new_files)
    memory.private().errand = Errand("Reading", attempt, size, True, budget.record(held))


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
    _propose(upload)


def revise(change: Callable[[Upload], Upload | None]) -> None:
    def work() -> None:
        if upload := shown():
            _propose(changed := change(upload))
            if changed is None and upload is memory.private().upload:
                _replace(None)

    _read("data", work, [])


def _propose(upload: Upload | None) -> None:
    internals.stop_if_asked()  # in case Cancel came after the reader's last checkpoint
    memory.private().draft = memory.keep(upload)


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
