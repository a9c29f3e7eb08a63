"""Every change to a visit. Widgets call these back, before the page is drawn."""

from collections.abc import Callable, Collection
from dataclasses import replace
from time import monotonic
from typing import Any

import numpy as np
import streamlit as st

from mfdemo.data import bundled
from mfdemo.data.dataset import Data, DataError
from mfdemo.engine.settings import DEFAULTS, Settings
from mfdemo.lessons.presets import known, preset, suited_algorithm
from mfdemo.lessons.tuning import LARGE, family, first_guess
from mfdemo.room import rehearsal
from mfdemo.room.registry import rooms
from mfdemo.room.room import Room
from mfdemo.ui import internals, link, memory, presenting, sizes
from mfdemo.ui.visit import Pin, Visit, lastfm_data
from mfdemo.ui.waiting import Errand


def current() -> Visit:
    return st.session_state["visit"]


def update(**changes: Any) -> None:
    st.session_state["visit"] = replace(current(), **changes)


def notify(message: str) -> None:
    update(notices=(*current().notices, message))


def change(**settings: Any) -> None:
    update(settings=current().settings.but(**settings))


def use_settings(settings: Settings) -> None:
    """Play these from the start, even if they are the current ones."""
    update(settings=settings, replays=current().replays + 1)


def switch_model(settings: Settings) -> None:
    """To another model, and to its own order."""
    update(order=None)
    use_settings(settings)


def use_preset(name: str) -> None:
    _search(lambda: use_settings(preset(name, current().data, current().settings)))


def _search(work: Callable[[], object], label: str = "Finding good settings") -> None:
    size = sizes.trials(current().data, current().settings)
    tuned = known(current().data, current().settings) if current().shared else None
    memory.private().errand = Errand(label, work, 0 if tuned else size)


def use_algorithm(name: str) -> None:
    """Keep the other settings, unless λ means something quite different in the new algorithm."""
    before = current().settings
    after = before.but(algorithm=name)
    if after.method.metric is before.method.metric:
        update(settings=after)
    else:
        _suit(after)


def use_source(source: str) -> None:
    """Switch data, starting from an algorithm and settings that suit it."""
    if source == "lastfm" and not _has_lastfm():
        update(wants_lastfm=True)
        return
    if source == "room" and not _take_room_data():
        return
    update(source=source, listener=None, order=None, picks={})
    data, settings = current().data, current().settings
    suited = settings.but(algorithm=suited_algorithm(data))
    if suited.method.metric is not settings.method.metric:
        settings = suited
    _suit(settings)


def _suit(settings: Settings) -> None:
    """A first guess, and then Just right, unless that search would keep the visitor waiting."""
    update(settings=settings)

    def search() -> None:
        data = current().data
        update(settings=first_guess(data, family(settings)))
        if len(data.split(settings.split).train) <= LARGE:
            update(settings=preset("Just right", data, settings))

    _search(search)


def lastfm_arrived() -> None:
    listener = current().linked_listener
    update(wants_lastfm=False, linked_listener=None)
    if listener is None:
        use_source("lastfm")
    else:
        update(source="lastfm", listener=listener or None)


def _steer_the_phones() -> None:
    """Only on a change, so that a second tab can't take the settings back by being redrawn."""
    settings, room = (
        current().settings if current().source == "room" else None,
        presenting.own_room(),
    )
    if room and settings != st.session_state.get("steered"):
        room.settings = st.session_state["steered"] = settings


def _take_room_data() -> bool:
    room = presenting.own_room()
    memory.private().room_data = room.data() if room else None
    return memory.private().room_data is not None


def tend(room: Room) -> None:
    room.used = monotonic()
    if room.rehearsing:
        rehearsal.beat(room)
    if room.stale:
        room.refit()


def close_room() -> None:
    rooms.close(presenting.secret())
    memory.private().room_data = None
    memory.private().slots.clear()
    if current().source == "room":
        use_source(link.BUILT_IN[0])


def toggle_pin() -> None:
    visit = current()

    def pin() -> None:
        visit.recording().advance(float("inf"))
        update(pins={**visit.pins, visit.key: Pin.of(visit.recording().run)})

    if visit.key in visit.pins:
        update(pins={key: pin for key, pin in visit.pins.items() if key != visit.key})
    else:
        _search(pin, "Judging this run")


def clear_pins() -> None:
    """Only those that are shown."""
    visit = current()
    shown = visit.comparable(visit.pins)
    update(pins={key: pin for key, pin in visit.pins.items() if key not in shown})


def arrive(views: Collection[str | None]) -> None:
    """Bring the visit in line with its address and with this page's views."""
    query = st.query_params.to_dict()
    # Only a link or Back is followed: a quick second click still carries the address of before.
    arrived = "visit" not in st.session_state or internals.came_by_back_or_forward()
    if "visit" not in st.session_state:
        st.session_state["visit"] = Visit(preset("Just right", bundled.shared(), DEFAULTS))
    if query.keys() == {"view"}:  # also a link from one page to another
        if arrived or (query, [*views]) != st.session_state["last_address"]:
            update(view=query["view"])
    elif query and arrived:
        _follow(query)
    st.session_state["last_address"] = query, [*views]
    if current().view not in views:
        update(view=next(iter(views)))
    gone = current().source == "upload" and memory.private().upload is None
    if gone:
        use_source(link.BUILT_IN[0])
    if (arrived and memory.lost_an_upload()) or gone:
        notify(
            f"Uploads are forgotten on a reload, or after {memory.grace()} without a connection, "
            "so this is not your data. Drop your file again on the Data page."
        )
    if current().source == "room" and not _take_room_data():
        use_source(link.BUILT_IN[0])
        notify("This browser has no room with enough answers, so this is the simulated data.")
    if arrived:
        st.session_state["opened"] = query, None


def settle() -> Visit:
    """What follows from the visit as it now is."""
    _steer_the_phones()
    listener, data = current().listener, current().data
    if listener not in data.listeners:
        update(listener=data.about.example_listener or _typical_listener(data))
        if listener is not None and current().source != "room":
            notify(f"This data has no listener “{listener[:30]}”, so the default one is shown.")
    if st.session_state.get("reveal"):  # here, since a setting can change in the same click
        update(revealed=current().revealed | {current().key})
    key, recording = memory.private().slots.get("run", (None, None))
    if recording and key != current().key:
        update(previous={key: recording.run.curve})
    query, written = st.session_state["opened"]
    st.session_state["opened"] = query, written or link.write(current())
    return current()


def write_address(visit: Visit) -> None:
    """A short link stays as it is until something changes, so that Back takes one step."""
    query, full = st.query_params.to_dict(), link.write(visit)
    if full != query and (query, full) != st.session_state["opened"]:
        st.query_params.from_dict(full)


def _follow(query: dict[str, str]) -> None:
    before, (linked, complaints) = current(), link.read(query)
    update(**vars(linked), notices=tuple(complaints))
    if linked.source not in link.BUILT_IN:
        update(listener=before.listener if before.source == linked.source else None)
    if linked.source == "lastfm" and not _has_lastfm():
        update(wants_lastfm=True, linked_listener=linked.listener or "")
        update(source=link.BUILT_IN[0], listener=None)


def _has_lastfm() -> bool:
    try:
        lastfm_data()
    except DataError:  # not downloaded yet, or damaged since
        return False
    return True


def _typical_listener(data: Data) -> str:
    """The first listener whose history is of median length."""
    counts = data.pairs.listener_counts
    return str(data.listeners[int(np.argmax(counts == np.quantile(counts, 0.5, method="higher")))])
