"""Everything in Python that reaches past Streamlit's public API. Check it after an upgrade."""

import json
from pathlib import Path

from starlette.formparsers import MultiPartParser
from streamlit import file_util, runtime, session_state
from streamlit.runtime.scriptrunner import get_script_run_ctx

# Starlette would write any upload over 1 MB to a temporary file. Zero means never.
MultiPartParser.spool_max_size = 0

UPLOAD_PATH = r"/_stcore/upload_file/([^/]+)/"  # the group is the session
CONNECTED = "[data-test-connection-state=CONNECTED]"  # in the page, once its socket is open
_FRONT_END = Path(file_util.get_static_dir())
_FIRST_ELEMENTS: tuple[str, ...] = (
    "BidiComponent",
    "Button",
    "ButtonGroup",
    "Html",
    "Selectbox",
    "Slider",
)
_FIRST_ELEMENTS += ("Spinner",)  # while the engine starts


def server() -> object:
    """Components are registered once for each of these. Tests make many."""
    return runtime.get_instance()


def empty_page() -> str:
    return (_FRONT_END / "index.html").read_text(encoding="utf-8")


def scripts_and_styles() -> dict[str, Path]:
    """By address. Each has a digest of its content in its name."""
    paths = [*_FRONT_END.glob("static/js/*.js"), *_FRONT_END.glob("static/css/*.css")]
    return {path.relative_to(_FRONT_END).as_posix(): path for path in paths}


def first_screen_scripts() -> list[str]:
    """The addresses of what Streamlit would fetch only on meeting each kind of element."""
    chunks = json.loads((_FRONT_END / "manifest.json").read_bytes())
    needed = [key for key, chunk in chunks.items() if chunk.get("name") in _FIRST_ELEMENTS]
    for key in needed:  # the list grows as it is read
        needed += [other for other in chunks[key].get("imports", []) if other not in needed]
    return [chunks[key]["file"] for key in needed if not chunks[key].get("isEntry")]


def session_id() -> str:
    return context.session_id if (context := get_script_run_ctx()) else ""


def came_by_back_or_forward() -> bool:
    return bool((context := get_script_run_ctx()) and context.is_history_navigation)


def in_fragment() -> bool:
    return bool((context := get_script_run_ctx()) and context.fragment_ids_this_run)


def stop_if_asked() -> None:
    """Streamlit can end a run, on Ctrl-C or a click, only where the run draws or reads state."""
    session_state.get("any")


def drop_uploaded_files() -> None:
    if context := get_script_run_ctx():
        context.uploaded_file_mgr.remove_session_files(context.session_id)


def is_connected(session: str) -> bool:
    return runtime.get_instance().is_active_session(session)


def redraw(session: str) -> None:
    if found := runtime.get_instance()._session_mgr.get_active_session_info(session):
        found.session.request_rerun(found.session._client_state)


def close_session(session: str) -> None:
    """From the server's own thread."""
    runtime.get_instance().close_session(session)
