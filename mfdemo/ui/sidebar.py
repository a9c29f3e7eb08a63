"""The data set and the settings, which are the same on every page."""

import streamlit as st

from mfdemo.data import lastfm
from mfdemo.data.dataset import DataError
from mfdemo.ui import memory, widgets
from mfdemo.ui.visit import Visit

_SOURCES = {
    "simulated": "Simulated listeners",
    "lastfm": "Last.fm 2K (real plays)",
    "lab": "Laboratory (simulated)",
    "upload": "Your data",
}
_MORE = (
    "patience",
    "biases",
    "half_sweeps",
    "penalty",
    "lam_v",
    "train_share",
    "holdout",
    "test",
    "seed",
)


def sidebar(visit: Visit) -> None:
    settings = visit.settings
    sources = [source for source in _SOURCES if source != "upload" or memory.private().upload]
    st.selectbox(
        "Data",
        sources,
        format_func=_SOURCES.__getitem__,
        filter_mode=None,
        help=visit.data.about.source if visit.source != "upload" else None,
        **widgets.bound(
            "source", visit.source, visit.use_source, index=sources.index(visit.source)
        ),
    )
    widgets.setting(visit, "algorithm")
    widgets.setting(visit, "k")
    with st.container():
        if settings.algorithm == "pmf":
            for name in ("sigma_u", "sigma_v", "sigma_r"):
                widgets.setting(visit, name)
            st.caption("These imply λ_U = {:.3g} and λ_V = {:.3g}.".format(*settings.lambdas))
            widgets.setting(visit, "solver")
        elif settings.algorithm == "bpmf":
            widgets.setting(visit, "lam", disabled=True, label="λ: learned from the data")
        else:
            widgets.setting(visit, "lam")
    if settings.uses("eta"):
        widgets.setting(visit, "eta")
    else:
        reason = "ALS solves exactly" if settings.method == "als" else "BPMF samples"
        widgets.setting(visit, "eta", disabled=True, label=f"No η: {reason}")
    widgets.setting(visit, "iterations")

    more = st.expander("More settings", key="more", on_change="rerun")
    if more.open:
        with more:
            for name in filter(settings.uses, _MORE):
                widgets.setting(visit, name)
    if visit.source == "simulated":
        st.caption("The listening is simulated. The artists are real, with model-labelled genres.")


def _give_up() -> None:
    st.session_state["visit"].wants_lastfm = False


@st.dialog("Download Last.fm 2K", on_dismiss=_give_up)
def download_dialog(visit: Visit) -> None:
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
    visit.wants_lastfm = False
    if visit.linked_listener is None:
        visit.use_source("lastfm")
    else:
        visit.source, visit.listener, visit.linked_listener = (
            "lastfm",
            visit.linked_listener or None,
            None,
        )
    st.rerun()
