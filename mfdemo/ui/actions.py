"""Every change to a visit. Widgets call these back, before the page is drawn."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
import streamlit as st

from mfdemo.data.dataset import Data, DataError
from mfdemo.lessons.tuning import preset
from mfdemo.ui import internals, link, memory
from mfdemo.ui.visit import Pin, Visit, lastfm_data


def current() -> Visit:
    return st.session_state["visit"]


def update(**changes: Any) -> None:
    st.session_state["visit"] = replace(current(), **changes)


def notify(message: str) -> None:
    update(notices=(*current().notices, message))


def change(**settings: Any) -> None:
    update(settings=current().settings.but(**settings))


def use_preset(name: str) -> None:
    visit = current()
    update(settings=preset(name, visit.data, visit.settings), replays=visit.replays + 1)


def use_source(source: str) -> None:
    """Switch data, starting from a k and a λ that suit it."""
    if source == "lastfm" and not _has_lastfm():
        update(wants_lastfm=True)
        return
    update(source=source, listener=None, order=None)
    visit = current()
    with st.spinner("Finding a good λ for this data"):
        suited = preset("Just right", visit.data, visit.settings)
    change(k=suited.k, **({"lam": suited.lam} if visit.settings.penalty == "per_play" else {}))


def lastfm_arrived() -> None:
    listener = current().linked_listener
    update(wants_lastfm=False, linked_listener=None)
    if listener is None:
        use_source("lastfm")
    else:
        update(source="lastfm", listener=listener or None)


def toggle_pin() -> None:
    visit = current()
    pins = dict(visit.pins)
    if not pins.pop(visit.key, None):
        visit.recording().advance(float("inf"))
        pins[visit.key] = Pin.of(visit.recording().run)
    update(pins=pins)


def reveal() -> None:
    update(revealed=current().revealed | {current().key})


def arrive(views: Collection[str | None]) -> Visit:
    """Bring the visit in line with its address and with this page's views."""
    query = st.query_params.to_dict()
    # Only a link or Back is followed: a quick second click still carries the address of before.
    arrived = "visit" not in st.session_state or internals.came_by_back_or_forward()
    st.session_state.setdefault("visit", Visit())
    if query.keys() == {"view"}:
        update(view=query["view"])
    elif query and arrived:
        _follow(query)
    if current().view not in views:
        update(view=next(iter(views)))
    if current().source == "upload" and memory.private().upload is None:
        use_source(link.BUILT_IN[0])
        notify(
            "Uploads are forgotten when a page is reloaded or closed, so this is the "
            "simulated data. Drop your file again on the Data page."
        )
    listener, data = current().listener, current().data
    if listener not in data.listeners:
        update(listener=data.about.example_listener or _typical_listener(data))
        if listener is not None:
            notify(f"This data has no listener “{listener[:30]}”, so the default one is shown.")
    key, recording = memory.private().slots.get("run", (None, None))
    if recording and key != current().key:
        update(previous={key: recording.run.curve})
    return current()


def _follow(query: dict[str, str]) -> None:
    before, (linked, complaints) = current(), link.read(query)
    update(**vars(linked), notices=tuple(complaints))
    if linked.source == "upload":
        update(listener=before.listener if before.source == "upload" else None)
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
