"""Taking files from the browser."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from mfdemo.data.dataset import DataError
from mfdemo.data.reading.files import File
from mfdemo.ui import memory, widgets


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
        st.session_state.pop(f"problem_{name}", None)
        try:
            with st.spinner("Reading"):
                read(files)
        except DataError as error:
            st.session_state[f"problem_{name}"] = error.problem

    st.file_uploader(label, accept_multiple_files=True, key=key, on_change=take, **more)


def show_problem(name: str) -> None:
    if problem := st.session_state.get(f"problem_{name}"):
        explain(problem)


def explain(problem: str) -> None:
    widgets.notice(f"{problem} Your current data and runs are unchanged.", "error")
