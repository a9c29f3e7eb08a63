"""One run of the script: state in, a page out."""

from functools import partial

import streamlit as st

from mfdemo.render.assets import asset
from mfdemo.ui import actions, components, link, warm_up, widgets
from mfdemo.ui.navigation import PAGES, Views
from mfdemo.ui.sidebar import download_dialog, sidebar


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

    pages = st.session_state["pages"] = {
        path: st.Page(partial(_show, views), title=title, url_path=path, default=path == "train")
        for path, (title, views) in PAGES.items()
    }
    page = st.navigation(list(pages.values()), position="top")
    visit = actions.arrive(PAGES[page.url_path or "train"][1])
    if page is not pages["present"]:
        with st.sidebar:
            sidebar(visit)
    with st.container(key="page"):
        if visit.notices:
            with st.container(horizontal=True, vertical_alignment="center"):
                widgets.notice(" ".join(visit.notices), "warning")
                st.button("Dismiss", on_click=partial(actions.update, notices=()))
        with st.container(key=f"page_{page.url_path}"):
            page.run()
    with st.container(key="scripts"):
        st.html(f"<script>{asset('history.js')}</script>", unsafe_allow_javascript=True)
    if link.write(visit) != st.query_params.to_dict():
        st.query_params.from_dict(link.write(visit))
    if visit.wants_lastfm:
        download_dialog()
    components.pulse(paused=visit.wants_lastfm)


def _show(views: Views) -> None:
    """A row of views, of which only the chosen one runs."""
    visit = actions.current()
    if len(views) > 1:
        titles = {view: title for view, (title, _) in views.items()}
        key = f"view_{next(iter(views))}"
        widgets.choice("View", titles, visit.view, lambda view: actions.update(view=view), key)
    with st.container(key=f"body_{visit.view}"):
        views[visit.view][1](visit)
