"""One run of the script: state in, a page out."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st

from mfdemo.data.dataset import Data
from mfdemo.render.assets import asset
from mfdemo.ui import (
    actions,
    budget,
    components,
    internals,
    pickers,
    presenting,
    waiting,
    warm_up,
    widgets,
)
from mfdemo.ui.navigation import MOVED, PAGES, Page
from mfdemo.ui.rehearsals import rehearse
from mfdemo.ui.sidebar import download_dialog, sidebar

_STYLES = ("parts.css", "player.css", "page.css", "narrow.css")
_ROOM_SECONDS = 4


def main() -> None:
    # An emoji or Material icon here would make the browser fetch it from another host.
    icon = asset("logo.svg").replace("0 0 150 32", "0 0 32 32")
    st.set_page_config("mfdemo", icon, layout="wide", initial_sidebar_state="auto")
    st.logo(asset("logo.svg"), size="large")
    st.html(f"<style>{''.join(map(asset, _STYLES))}</style>")
    scripts = st.container(key="scripts")
    scripts.html(f"<script>{asset('history.js')}</script>", unsafe_allow_javascript=True)
    _wait_for_the_engine()

    with waiting.a_turn(scripts):
        _draw(scripts)


def _draw(scripts: Any) -> None:
    page = _navigate()
    path = page.url_path or "train"
    if scene := MOVED.get((path, st.query_params.get("view", ""))):
        st.switch_page(st.session_state["pages"]["lecture"], query_params={"view": scene})
    if path == "train" and "visit" not in st.session_state:
        with scripts:
            components.prime()
    actions.arrive(PAGES[path].views)
    no_room = _if_there_is_room(waiting.run_errand)
    visit = actions.settle()
    waiting.showing((path, visit.view, visit.key, visit.replays))
    if not warm_up.finished.is_set():
        with st.spinner("Compiling the code for these settings. This happens once."):
            rehearse(visit.settings)
    about_other_data = path == "room" and visit.source != "room"
    if not (PAGES[path].whole_screen or about_other_data):
        with st.sidebar:
            sidebar(visit)
    with st.container(key="page"):
        if visit.notices:
            with st.container(horizontal=True, vertical_alignment="center"):
                widgets.notice(" ".join(visit.notices), "warning")
                st.button("Dismiss", on_click=partial(actions.update, notices=()))
        if no_room:
            widgets.notice(f"{no_room} Your data and runs are unchanged.", "warning")
        with st.container(key=f"page_{page.url_path}"), suppress(waiting.Stopped):
            if no_room := _if_there_is_room(page.run):
                widgets.notice(no_room, "warning")
    if visit.source == "room" and path not in ("room", "lecture", "export"):
        st.fragment(_follow_the_room, run_every=_ROOM_SECONDS)(visit.data)
    actions.write_address(visit)
    if visit.wants_lastfm:
        download_dialog()
    waiting.go_on(paused=visit.wants_lastfm)


def _if_there_is_room(work: Callable[[], object]) -> str:
    """Otherwise the reason."""
    try:
        work()
    except budget.NoRoom as no_room:
        return waiting.for_memory(no_room)
    return ""


def _wait_for_the_engine() -> None:
    warm_up.start()
    if warm_up.first_screen.is_set():
        return
    with st.spinner("Starting the engine. The first start compiles it, and takes longer."):
        while not warm_up.first_screen.wait(0.1):
            internals.stop_if_asked()


def _follow_the_room(shown: Data) -> None:
    """Draw the page again when there are new answers, but never cut short the work in hand."""
    room = presenting.own_room()
    if not internals.in_fragment() or st.session_state["pulsing"]:
        return
    if room:
        actions.tend(room)
    if room is None or room.data() is not shown:
        st.rerun()


def _navigate() -> Any:
    pages = st.session_state["pages"] = {}
    groups = defaultdict(list)
    for path, entry in PAGES.items():
        shown: Any = "visible" if entry.listed else "hidden"
        pages[path] = st.Page(
            partial(_show, entry),
            title=entry.title,
            url_path=path,
            default=path == "train",
            visibility=shown,
        )
        groups[entry.group].append(pages[path])
    return st.navigation(groups, position="top")


def _show(page: Page) -> None:
    """A row of views, of which only the chosen one runs."""
    visit, views = actions.current(), page.views
    if page.with_lambda:
        pickers.lambda_beside_the_chart(visit)
    if len(views) > 1 and not page.whole_screen:
        titles = {view: title for view, (title, _) in views.items()}
        key = f"view_{next(iter(views))}"
        widgets.choice("View", titles, visit.view, lambda view: actions.update(view=view), key)
    with st.container(key="body" if page.whole_screen else f"body_{visit.view}"):
        views[visit.view][1](visit)
