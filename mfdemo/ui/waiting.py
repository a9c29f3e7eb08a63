"""Long work on the page: it takes turns, shows how far it is, and can be cancelled.

A `Job` goes forward a slice at a time, between drawings of the page. Anything else runs inside
`working`, and is interrupted at its checkpoints.
"""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import count
from threading import local
from time import monotonic, sleep
from typing import Any

import streamlit as st

from mfdemo.pausing import watched_by
from mfdemo.render.markup import parts
from mfdemo.ui import budget, components, internals, memory, turns
from mfdemo.ui.turns import Urgency

SLICE = 0.15  # seconds of long work between two updates of the page
_QUIET = {Urgency.CURVE: 1.0, Urgency.EXTRA: 4.0}  # seconds before work is worth a mention
_RETRY_SECONDS = 0.5
_this_run = local()


class Stopped(Exception):
    """The visitor has cancelled the work that this page needs."""


@dataclass(frozen=True)
class Errand:
    """What a click has asked for. Any other click calls it off, unless it `lasts`."""

    label: str
    work: Callable[[], object]
    size: int = 0
    lasts: bool = False
    holds: budget.Claim | None = None  # for what it keeps alive while it waits


@contextmanager
def a_turn(place: Any) -> Iterator[None]:
    """One run of the script. `place` is where progress is shown."""
    _this_run.place, _this_run.bars, _this_run.asked, _this_run.page = place, count(), [], None
    urgency = components.urgency_of_this_run()
    if urgency is Urgency.CLICK:
        st.session_state["clicked_at"] = monotonic()
    memory.private().used.clear()
    try:
        turns.take(urgency, internals.stop_if_asked)
        yield
    finally:
        turns.leave()


def showing(page: Hashable) -> None:
    """A cancellation holds until the visitor asks for something else."""
    _this_run.page = page
    if st.session_state.get("stopped") != page:
        st.session_state.pop("stopped", None)


def is_stopped() -> bool:
    return "stopped" in st.session_state


def ask_for_more(label: str, share: float | None = None, urgency: Urgency = Urgency.CURVE) -> None:
    """Some work is unfinished: once this page is drawn, run the script again."""
    _this_run.asked.append((urgency, label, share))


def for_memory(no_room: budget.NoRoom) -> str:
    """The reason. Work that will fit later is asked for again."""
    if no_room.can_wait and not is_stopped():
        turns.leave()
        sleep(_RETRY_SECONDS)
    if no_room.can_wait:
        ask_for_more("Waiting for memory")
    return str(no_room)


def own_controls() -> None:
    """For unfinished work that shows its progress on the page itself."""
    ask_for_more("")
    if is_stopped():
        st.button("Continue", key="stop", size="small", on_click=_resume)
    else:
        st.button("Cancel", key="stop", size="small", on_click=_stop())


def _resume() -> None:
    st.session_state.pop("stopped", None)


def go_on(paused: bool) -> None:
    """At the end of a run. The browser's pulse asks for the next slice."""
    urgency, label, share = min(_this_run.asked or [(None, "", None)], key=lambda ask: ask[0] or 0)
    waited = monotonic() - st.session_state["clicked_at"]
    if label and is_stopped():
        with _bar(_this_run.place):
            st.html(parts.busy(f"Cancelled: {label[0].lower()}{label[1:]}", share))
            st.button("Continue", on_click=_resume)
    elif urgency and label and waited > _QUIET[urgency]:
        _progress(_this_run.place, _stop()).html(parts.busy(label, share, waited))
    components.pulse(None if paused or is_stopped() else urgency)


@contextmanager
def working(label: str, size: int = 0, cancel: Callable[[], None] | None = None) -> Iterator[None]:
    """`size` is the memory that the work needs while it lasts."""
    if is_stopped() and not cancel:
        ask_for_more(label)
        raise Stopped
    claim, started = budget.claim(size, passing=True), monotonic()
    last, slot, line, done = started, None, None, None

    def watch(share: float | None) -> None:
        nonlocal last, slot, line, done
        done = done if share is None else share
        claim.renew()
        if monotonic() - last < SLICE:
            return
        if (waited := monotonic() - started) > _QUIET[Urgency.CURVE] / 2:
            slot = slot or _this_run.place.empty()
            line = line or _progress(slot, cancel or _stop())
            line.html(parts.busy(label, done, waited))
        turns.take(Urgency.CURVE, internals.stop_if_asked)
        last = monotonic()

    try:
        with watched_by(watch):
            yield
    finally:
        claim.size = 0  # a traceback can keep it alive
    if slot:
        slot.empty()


def run_errand() -> None:
    visitor = memory.private()
    if not (errand := visitor.errand):
        return
    call_off = partial(setattr, visitor, "errand", None)
    if not errand.lasts:
        call_off()
    try:
        with working(errand.label, errand.size, call_off):
            errand.work()
    except budget.NoRoom as no_room:
        visitor.errand = errand if no_room.can_wait else None
        raise
    except Exception:
        call_off()
        raise
    if visitor.errand is errand:
        call_off()


def _stop() -> Callable[[], None]:
    visitor, page = memory.private(), _this_run.page

    def stop() -> None:
        st.session_state["stopped"], visitor.errand = page, None

    return stop


def _bar(place: Any) -> Any:
    key = f"busy_{next(_this_run.bars)}"
    return place.container(key=key, horizontal=True, vertical_alignment="center", wrap=False)


def _progress(place: Any, cancel: Callable[[], None]) -> Any:
    with _bar(place):
        line = st.empty()
        st.button("Cancel", key=f"cancel_{next(_this_run.bars)}", on_click=cancel)
    return line
