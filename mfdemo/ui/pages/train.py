"""The first screen, and its large-type twin for presenting."""

from dataclasses import replace
from typing import Any

import streamlit as st

from mfdemo.lessons import presets
from mfdemo.lessons.labels import in_full
from mfdemo.lessons.verdict import so_far
from mfdemo.recommend.lists import Audience
from mfdemo.render import playback
from mfdemo.render.assets import asset
from mfdemo.render.markup import parts
from mfdemo.ui import actions, budget, components, memory, pickers, waiting, widgets
from mfdemo.ui.playback import Findings, Lists, study
from mfdemo.ui.turns import Urgency
from mfdemo.ui.visit import Visit

_FIRST_SLICE = 0.035  # seconds of training before the first point is sent


def page(visit: Visit) -> None:
    lists, findings = _advance(visit)
    left, right = st.columns([64, 36], gap="medium")
    with left:
        with st.container(horizontal=True, gap="xsmall", wrap=False, key="presets"):
            _presets(visit)
            pickers.pin(visit)
            look: dict[str, Any] = {
                "icon": ":material/fullscreen:",
                "type": "tertiary",
                "width": 92,
            }
            if st.button("Present", "present", "This run in large type", **look):
                st.switch_page(st.session_state["pages"]["present"])
        pickers.lambda_beside_the_chart(visit)
        _player(visit, lists, findings)
    with right:
        pickers.listener(visit)
        with st.container(key="played"):
            st.html(parts.history_line(Audience.of(lists.recording.run), visit.listener_number))
        _toplist(visit, lists, findings)


def presenter_page(visit: Visit) -> None:
    st.html(f"<style>{asset('presenter.css')}</style>")
    lists, findings = _advance(visit)
    left, right = st.columns([68, 32], gap="medium")
    with left:
        with st.container(horizontal=True, gap="xsmall", wrap=False, key="presets"):
            _presets(visit)
        _player(visit, lists, findings)
        with st.container(horizontal=True, vertical_alignment="center", key="keys"):
            st.html(
                parts.paragraph(f"{visit.data.about.title} · {in_full(visit.settings)}", "history")
            )
            widgets.page_link("train", "Exit")
    with right:
        name = visit.settings.record.controls[0]
        widgets.setting(visit, name, disabled=not visit.settings.uses(name), help=None)
        widgets.title(f"For {pickers.listener_label(visit)}")
        with st.container(key="played"):
            st.html(parts.history_line(Audience.of(lists.recording.run), visit.listener_number, 4))
        _toplist(visit, lists, findings)


def _presets(visit: Visit) -> None:
    tuning, effect = presets.known(visit.data, visit.settings), visit.settings.in_effect()
    for name in presets.PRESETS:
        settings = tuning.presets.get(name) if tuning else None
        missing = None
        if tuning and not settings:
            missing = f"No λ that was tried makes this algorithm {name.lower()} this data."
            missing = visit.settings.method.why_no.get("lam", missing)
        st.button(
            name,
            key=f"preset_{name}",
            type="primary" if settings and settings.in_effect() == effect else "secondary",
            width="stretch",
            disabled=bool(missing),
            help=missing,
            on_click=actions.use_preset,
            args=(name,),
        )


def _advance(visit: Visit) -> tuple[Lists, Findings]:
    """The curve and the list come first. Trials wait until those have been sent."""
    key = recording, _, order = visit.recording(), visit.listener_number, visit.list_order
    lists = memory.remember("lists", key, lambda: Lists(*key), shared=False)
    sent = lists.done
    lists.advance(waiting.SLICE if lists.tops else _FIRST_SLICE)
    if not recording.done:
        done = recording.run.curve[-1].iteration / visit.settings.iterations
        waiting.ask_for_more("Training", done)
        return lists, Findings()
    if not lists.done:
        waiting.ask_for_more("Making the lists", len(lists.tops) / len(recording.run.curve))
    try:
        findings, job = visit.remember("study", (visit.key, order), lambda: study(recording, order))
    except budget.NoRoom as no_room:  # the curve and the list can do without
        widgets.notice(f"The verdict needs trial runs. {waiting.for_memory(no_room)}", "warning")
        return lists, Findings()
    if sent:
        job.advance(waiting.SLICE)
    if not job.done:
        waiting.ask_for_more("Checking the verdict", urgency=Urgency.EXTRA)
    return lists, findings


def _run_id(visit: Visit) -> str:
    return f"{hash(visit.key)}.{visit.replays}"


def _player(visit: Visit, lists: Lists, findings: Findings) -> None:
    recording, verdict = lists.recording, findings.verdict
    done, run = recording.done, recording.run  # in this order: another visitor may be advancing it
    earlier = visit.comparable(visit.previous)
    previous = next((curve for key, curve in earlier.items() if key != visit.key), ())
    payload = playback.for_player(run, verdict, done, previous) | {
        "run": _run_id(visit),
        "view": str(visit.key[:2]),
        "series": f"{hash(visit.key[1:])}.{visit.replays}" if visit.source == "room" else None,
        "plotly": components.plotly_url(),
    }

    if waiting.is_stopped() and not verdict and not run.diverged:
        words = replace(so_far(run, len(run.curve) - 1), kind="cancelled")
        payload |= {"done": True, "verdict": parts.verdict_box(words)}

    def take_advice() -> None:
        if verdict and verdict.advice and st.session_state["player"].advised == _run_id(visit):
            actions.use_settings(visit.settings.but(**verdict.advice))

    components.mount("player", "player", payload, on_advised_change=take_advice)


def _toplist(visit: Visit, lists: Lists, findings: Findings) -> None:
    run, found = lists.recording.run, findings.shortfall
    payload = playback.for_list(run, lists.listener, lists.tops) | {"run": _run_id(visit)}
    payload |= playback.under_list(run, lists.order, dict(findings.qualities), found)

    def switch() -> None:
        if found and found.switch and st.session_state["toplist"].switched == _run_id(visit):
            actions.switch_model(found.switch)

    components.mount("toplist", "toplist", payload, on_switched_change=switch)
