"""The first screen, and its large-type twin for presenting."""

from contextlib import nullcontext

import streamlit as st

from mfdemo.analysis.run import Run
from mfdemo.analysis.tuning import PRESETS, preset
from mfdemo.analysis.verdict import verdict
from mfdemo.ui import components, memory, widgets
from mfdemo.ui.playback import Lists, Steps
from mfdemo.ui.visit import Curve, Visit
from mfdemo.web import asset, markup

MOST_PINS = 8
_FIRST_SLICE = 0.035  # seconds of training before the first point is sent


def page(visit: Visit) -> None:
    left, right = st.columns([64, 36], gap="medium")
    with left, st.container(horizontal=True, gap="xsmall", wrap=False):
        _presets(visit)
        pin_button(visit)
    with right:
        widgets.listener_picker(visit)
    with left:
        lists = _advance(visit)
        _player(visit, lists, presenting=False)
    with right:
        with st.container(key="played"):
            st.html(markup.history_line(lists.recording.run.audience, visit.listener_number))
        widgets.order_picker(visit)
        components.mount("toplist", "toplist", lists.payload())


def presenter_page(visit: Visit) -> None:
    st.html(f"<style>{asset('presenter.css')}</style>")
    left, right = st.columns([68, 32], gap="medium")
    with left, st.container(horizontal=True, gap="xsmall", wrap=False, key="presets"):
        _presets(visit)
    with right:
        name = "sigma_u" if visit.settings.algorithm == "pmf" else "lam"
        widgets.setting(visit, name, disabled=not visit.settings.uses(name), help=None)
    with left:
        lists = _advance(visit)
        _player(visit, lists, presenting=True)
        with st.container(horizontal=True, vertical_alignment="center", key="keys"):
            st.caption("Space plays and pauses · ← and → step · R restarts")
            st.page_link(visit.pages["train"], label="Exit")
    with right:
        st.html(markup.tag("p", f"For {visit.listener}", css="mf-title"))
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
            on_click=visit.use_preset,
            args=(name,),
        )


def curve_of(run: Run) -> Curve:
    return Curve(run.data.digest, run.settings, run.scores, run.step.score, verdict(run).headline)


def pin_button(visit: Visit) -> None:
    effect, digest = visit.settings.in_effect(), visit.data.digest
    same = [
        pin for pin in visit.pins if pin.digest == digest and pin.settings.in_effect() == effect
    ]

    def toggle() -> None:
        if same:
            visit.pins.remove(same[0])
        else:
            recording = visit.recording()
            recording.advance(float("inf"))
            visit.pins.append(curve_of(recording.run))

    full = not same and sum(pin.digest == digest for pin in visit.pins) >= MOST_PINS
    st.button(
        "Unpin" if same else "Pin",
        key="pin",
        icon=":material/keep:",
        type="tertiary",
        width=78,
        help=f"Keep up to {MOST_PINS} runs, to compare them on the Tune page.",
        on_click=toggle,
        disabled=full,
    )


def _advance(visit: Visit) -> Lists:
    recording, listener, order = visit.recording(), visit.listener_number, visit.list_order
    lists = memory.remember(
        "lists",
        (recording, listener, order),
        lambda: Lists(recording, listener, order),
        shared=False,
    )
    with st.spinner("Working out who is likely to play what") if not lists.lists else nullcontext():
        lists.advance(widgets.SLICE if lists.lists else _FIRST_SLICE)
    visit.working = not lists.done
    return lists


def _player(visit: Visit, lists: Lists, presenting: bool) -> None:
    recording = lists.recording
    done, run = recording.done, recording.run  # in this order: another visitor may be advancing it
    curve = curve_of(run)
    if visit.current and visit.current.settings.in_effect() != run.settings.in_effect():
        visit.previous = visit.current
    visit.current = curve
    previous = (
        visit.previous.scores if visit.previous and visit.previous.digest == curve.digest else ()
    )
    payload = memory.remember("steps", recording, Steps, shared=False).payload(run, done, previous)
    payload |= {
        "run": f"{hash(visit.key_of(run.settings))}.{visit.replays}",
        "view": curve.digest,
        "plotly": components.plotly_url(),
        "presenting": presenting,
    }
    components.mount("player", "player", payload)
