"""Everything in Python that reaches past Streamlit's public API. Check it after an upgrade."""

import asyncio
from functools import cache
from pathlib import Path

from starlette.formparsers import MultiPartParser
from streamlit import runtime
from streamlit.components.v1 import declare_component
from streamlit.runtime.scriptrunner import get_script_run_ctx

# Starlette would write any upload over 1 MB to a temporary file. Zero means never.
MultiPartParser.spool_max_size = 0


def server() -> object:
    """Components are registered once for each of these. Tests make many."""
    return runtime.get_instance()


@cache
def served_folder(name: str, folder: Path, server: object) -> str:
    """Declaring a folder as a component is how Streamlit serves files from another package."""
    return f"component/{declare_component(name, path=folder).name}"


def session_id() -> str:
    return context.session_id if (context := get_script_run_ctx()) else ""


def came_by_back_or_forward() -> bool:
    return bool((context := get_script_run_ctx()) and context.is_history_navigation)


def in_fragment() -> bool:
    return bool((context := get_script_run_ctx()) and context.fragment_ids_this_run)


def drop_uploaded_files() -> None:
    if context := get_script_run_ctx():
        context.uploaded_file_mgr.remove_session_files(context.session_id)


def close_session(session: str, loop: asyncio.AbstractEventLoop) -> None:
    loop.call_soon(runtime.get_instance().close_session, session)
