"""The data set and the settings, which are the same on every page."""

from functools import partial

import streamlit as st

from mfdemo.data import lastfm
from mfdemo.data.dataset import DataError
from mfdemo.ui import actions, memory, pickers, presenting, widgets
from mfdemo.ui.visit import Visit

_SOURCES = {
    "simulated": "Simulated listeners",
    "lastfm": "Last.fm 2K (real plays)",
    "lab": "Laboratory (simulated)",
    "upload": "Your data",
    "room": "This room",
}
_FIRST = ("algorithm", "k", "eta", "iterations")


def sidebar(visit: Visit) -> None:
    settings = visit.settings
    room = presenting.own_room()
    extra = {
        "upload": memory.private().upload,
        "room": visit.source == "room" or (room and room.data()),
    }
    sources = [source for source in _SOURCES if extra.get(source, True)]
    st.selectbox(
        "Data",
        sources,
        format_func=_SOURCES.__getitem__,
        filter_mode=None,
        help=visit.data.about.source if visit.source != "upload" else None,
        **widgets.bound(
            "source", visit.source, actions.use_source, index=sources.index(visit.source)
        ),
    )
    draft = memory.private().draft
    if draft and not draft.is_one_history and visit.view != "own":
        widgets.page_link("data", "A dropped file is waiting", view="own")
    if room and visit.source == "room":
        pickers.freeze(room, "freeze")
    pickers.algorithm(visit)
    widgets.setting(visit, "k")
    with st.container():
        for name in settings.record.controls:
            if settings.uses(name):
                widgets.setting(visit, name)
            else:
                widgets.setting(visit, name, disabled=True, label="λ: learned from the data")
        if "lam" not in settings.record.controls:
            st.caption("These imply λ_U = {:.3g} and λ_V = {:.3g}.".format(*settings.lambdas))
    if settings.uses("eta"):
        widgets.setting(visit, "eta")
    elif len(settings.record.controls) == 1:
        widgets.setting(visit, "eta", disabled=True, label=f"No η: {settings.method.brief}")
    widgets.setting(visit, "iterations")

    more = st.expander("More settings", key="more", on_change="rerun")
    if more.open:
        with more:
            pickers.order(visit)
            for name in settings.in_effect():
                if name not in (*_FIRST, *settings.record.controls, "fold"):
                    widgets.setting(visit, name)
    if visit.source == "room":
        st.caption(visit.data.about.source)
    if visit.source == "simulated":
        st.caption("The listening is simulated. The artists are real, with model-labelled genres.")


@st.dialog("Download Last.fm 2K", on_dismiss=partial(actions.update, wants_lastfm=False))
def download_dialog() -> None:
    st.write(
        "Real play counts from about 1,800 listeners: 2.6 MB from GroupLens, kept on this computer."
    )
    widgets.notice(lastfm.LICENCE)
    if not st.button("Accept the licence and download", type="primary"):
        return
    bar = st.progress(0.0, "Downloading")
    try:
        lastfm.download(lambda share: bar.progress(share, f"Downloading: {share:.0%}"))
    except DataError as error:
        bar.empty()
        widgets.notice(f"{error} Your current data stays as it is.", "error")
        return
    actions.lastfm_arrived()
    st.rerun()
