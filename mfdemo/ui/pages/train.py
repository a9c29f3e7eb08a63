"""The first screen, and its large-type twin for presenting."""

from contextlib import nullcontext

import streamlit as st

from mfdemo.lessons.tuning import PRESETS, preset
from mfdemo.recommend.lists import Audience
from mfdemo.render.assets import asset
from mfdemo.render.markup import parts
from mfdemo.ui import actions, components, memory, pickers, progress, widgets
from mfdemo.ui.playback import Lists, Steps
from mfdemo.ui.visit import Visit

_FIRST_SLICE = 0.035  # seconds of training before the first point is sent


def page(visit: Visit) -> None:
    left, right = st.columns([64, 36], gap="medium")
    with left, st.container(horizontal=True, gap="xsmall", wrap=False):
        _presets(visit)
        pickers.pin(visit)
    with right:
        pickers.listener(visit)
    with left:
        lists = _advance(visit)
        _player(visit, lists, presenting=False)
    with right:
        with st.container(key="played"):
            st.html(parts.history_line(Audience.of(lists.recording.run), visit.listener_number))
        pickers.order(visit)
        components.mount("toplist", "toplist", lists.payload())


def presenter_page(visit: Visit) -> None:
    st.html(f"<style>{asset('presenter.css')}</style>")
    left, right = st.columns([68, 32], gap="medium")
    with left, st.container(horizontal=True, gap="xsmall", wrap=False, key="presets"):
        _presets(visit)
    with right:
        name = visit.settings.record.controls[0]
        widgets.setting(visit, name, disabled=not visit.settings.uses(name), help=None)
    with left:
        lists = _advance(visit)
        _player(visit, lists, presenting=True)
        with st.container(horizontal=True, vertical_alignment="center", key="keys"):
            st.caption("Space plays and pauses · ← and → step · R restarts")
            widgets.page_link("train", "Exit")
    with right:
        widgets.title(f"For {visit.listener}")
        components.mount("toplist", "toplist", lists.payload())


def _presets(visit: Visit) -> None:
    data, settings = visit.data, visit.settings
    with st.spinner("Finding a good λ for this data"):
        active = [
            preset(name, data, settings).in_effect() == settings.in_effect() for name in PRESETS
        ]
    for name, chosen in zip(PRESETS, active, strict=True):
        st.button(
            name,
            key=f"preset_{name}",
            type="primary" if chosen else "secondary",
            width="stretch",
            on_click=actions.use_preset,
            args=(name,),
        )


def _advance(visit: Visit) -> Lists:
    recording, listener, order = visit.recording(), visit.listener_number, visit.list_order
    key = recording, listener, order
    lists = memory.remember("lists", key, lambda: Lists(*key), shared=False)
    with st.spinner("Working out who is likely to play what") if not lists.lists else nullcontext():
        lists.advance(progress.SLICE if lists.lists else _FIRST_SLICE)
    if not lists.done:
        components.ask_for_more()
    return lists


def _player(visit: Visit, lists: Lists, presenting: bool) -> None:
    recording = lists.recording
    done, run = recording.done, recording.run  # in this order: another visitor may be advancing it
    earlier = visit.on_this_data(visit.previous)
    previous = next((curve for key, curve in earlier.items() if key != visit.key), ())
    payload = memory.remember("steps", recording, Steps, shared=False).payload(run, done, previous)
    payload |= {
        "run": f"{hash(visit.key)}.{visit.replays}",
        "view": run.data.digest,
        "plotly": components.plotly_url(),
        "presenting": presenting,
    }
    components.mount("player", "player", payload)
