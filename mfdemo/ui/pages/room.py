"""The projector's side of a live room."""

from functools import partial

import numpy as np
import segno
import streamlit as st

from mfdemo.english import counted
from mfdemo.render import tables
from mfdemo.render.charts import room as charts
from mfdemo.render.markup import parts
from mfdemo.room import items, limits, rehearsal
from mfdemo.room.limits import Refusal
from mfdemo.room.registry import rooms
from mfdemo.room.room import Room, as_data
from mfdemo.ui import actions, components, pickers, presenting, widgets
from mfdemo.ui.visit import Visit

_CLOSED_TO_PHONES = (
    "Phones can't reach this page yet. Start it with “mfdemo --classroom” to let in this network, "
    "or with “--public-url” behind a proxy. Until then, rehearse, or join from this computer."
)


def page(visit: Visit) -> None:
    room = presenting.own_room()
    if room is None:
        _opening()
        return
    left, right = st.columns([34, 66], gap="medium")
    with left:
        _invitation(room)
        bet = st.container(key="bet")
    with right:
        _controls(visit, room)
        table = st.container()
    with table:
        st.fragment(_table, run_every=1)(room, room.data() is not None)
    with bet:
        st.fragment(lambda: st.html(parts.bet(room.score())), run_every=1)()


def _opening() -> None:
    st.html(
        parts.paragraph(
            "Let the room rate things on their phones, and train on their own tastes.", "headline"
        )
    )
    if not presenting.public_address():
        widgets.notice(_CLOSED_TO_PHONES, "warning")
    with st.form("opening", border=False):
        st.text_area(
            f"Paste your own list, or leave this empty for {len(items.ARTISTS)} well-known artists",
            placeholder="Films, papers, products: one on each line",
            height=220,
            max_chars=20_000,
            key="room_items",
        )
        st.form_submit_button("Open a room", type="primary", on_click=_open, key="open_room")
    if problem := st.session_state.get("room_problem"):
        widgets.notice(problem, "error")
    st.caption(
        "Only this browser can steer the room. Its answers stay in the server's memory until you "
        f"close it, or for {limits.HOURS} hours after it was last used."
    )


def _open() -> None:
    text, secret = st.session_state["room_items"], presenting.secret()
    st.session_state["room_problem"] = ""
    actions.update(notices=())
    try:
        if secret is None:
            raise Refusal(
                400, "A room needs a cookie to know its presenter. Allow cookies, and reload."
            )
        if text.strip():
            rooms.open(secret, items.pasted(text))
        else:
            rooms.open(secret, items.ARTISTS, "artist")
    except Refusal as refusal:
        st.session_state["room_problem"] = str(refusal)


def _invitation(room: Room) -> None:
    public = presenting.public_address()
    base = public or f"http://localhost:{st.get_option('server.port')}"
    address = f"{base}/r/{room.code}"
    if public:
        picture = segno.make(f"{address}#{room.key}", error="m").png_data_uri(scale=10, border=3)
        st.html(parts.invitation(address.removeprefix("http://"), picture))
    else:
        widgets.notice(_CLOSED_TO_PHONES, "warning")
        st.link_button("Join from this computer", address)


def _controls(visit: Visit, room: Room) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        if visit.source == "room":
            widgets.page_link("train", "Train on it")
        else:
            use = partial(actions.use_source, "room")
            st.button("Use as the data", type="primary", on_click=use, disabled=room.data() is None)
        pickers.freeze(room, "freeze_here")
        if any(person.simulated for person in room.table(live=True)):
            st.button("Remove the simulated", on_click=rehearsal.end, args=(room,))
        else:
            st.button(
                "Rehearse",
                on_click=rehearsal.beat,
                args=(room,),
                help="Fill it with simulated people",
            )
        st.download_button(
            "Save", partial(_as_csv, room), "mfdemo-room.csv", "text/csv", on_click="ignore"
        )
        with st.popover("Close"):
            st.write("This deletes every answer. Save them first, if you want them.")
            st.button("Close the room", type="primary", on_click=actions.close_room)


def _as_csv(room: Room) -> bytes:
    data = as_data(room.table(live=True), room.items, room.noun)
    return tables.as_csv(data.table.rename(columns={"value": "rating"}))


def _table(room: Room, was_enough: bool) -> None:
    """Every second. The presenter's browser is what keeps a room alive, and a rehearsal going."""
    if room is not presenting.own_room() or was_enough != (room.data() is not None):
        st.rerun()
    actions.tend(room)
    table = room.table()
    R = np.reshape(list(table.values()), (-1, len(room.items)))
    words = f"{counted(len(table), 'listener')}, {counted(int(np.isfinite(R).sum()), 'rating')}"
    if simulated := sum(person.simulated for person in table):
        words += f" · {simulated} simulated"
    if room.frozen:
        words += " · frozen, while answers still come in"
    widgets.title(words)
    figure = charts.table([person.handle for person in table], room.items, R)
    components.chart(figure, "room_table", "Everyone's ratings", 10.6, max(len(room.items) / 38, 1))
