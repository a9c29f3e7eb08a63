"""One run of the script: state in, a page out."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from mfdemo import warm_up
from mfdemo.ui import components, widgets
from mfdemo.ui.pages import data, diagnose, export, inside, recommend, train, tune
from mfdemo.ui.sidebar import download_dialog, sidebar
from mfdemo.ui.visit import Visit, current_visit, update_url
from mfdemo.web import asset

PAGES: dict[str, tuple[str, Callable[[Visit], None]]] = {
    "train": ("Train", train.page),
    "tune": ("Tune", tune.page),
    "why": ("Why it overfits", diagnose.page),
    "recommend": ("Recommend", recommend.page),
    "inside": ("Inside a step", inside.page),
    "data": ("Data", data.page),
    "export": ("Take away", export.page),
    "present": ("Present", train.presenter_page),
}


def main() -> None:
    # An emoji or Material icon here would make the browser fetch it from another host.
    icon = asset("logo.svg").replace("0 0 150 32", "0 0 32 32")
    st.set_page_config("mfdemo", icon, layout="wide", initial_sidebar_state="auto")
    st.logo(asset("logo.svg"), size="large")
    st.html(f"<style>{asset('parts.css')}{asset('page.css')}</style>")
    if not warm_up.ready.is_set():
        with st.spinner(
            "Compiling the engine. This takes about 15 seconds, on the first start only."
        ):
            warm_up.warm_up()

    visit = current_visit()
    pages = {
        path: st.Page(partial(show, visit), title=title, url_path=path, default=path == "train")
        for path, (title, show) in PAGES.items()
    }
    visit.pages = pages
    page = st.navigation(list(pages.values()), position="top")
    if page is not pages["present"]:
        with st.sidebar:
            sidebar(visit)
    with st.container(key="page"):
        if visit.notices:
            _notices(visit)
        with st.container(key=f"page_{page.url_path}"):
            page.run()
    if page.url_path in ("", "present", "export"):
        visit.view = None
    with st.container(key="scripts"):
        st.html(f"<script>{asset('history.js')}</script>", unsafe_allow_javascript=True)
    update_url(visit)
    if visit.wants_lastfm:
        download_dialog(visit)
    components.pulse(visit.working and not visit.wants_lastfm)


def _notices(visit: Visit) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        widgets.notice(" ".join(visit.notices), "warning")
        st.button("Dismiss", on_click=visit.notices.clear)
