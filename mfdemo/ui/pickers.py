"""Choosing a listener, an item or an order, and pinning a run."""

from collections import Counter

import streamlit as st

from mfdemo.data.dataset import Data
from mfdemo.engine.algorithms import ALGORITHMS
from mfdemo.engine.settings import SPECS
from mfdemo.english import unaccented
from mfdemo.recommend.lists import ORDERS, OWN, POPULAR, Audience, orders_for
from mfdemo.recommend.taste_map import best_known
from mfdemo.render.markup import parts
from mfdemo.room.room import Room
from mfdemo.runs import Trained
from mfdemo.ui import actions
from mfdemo.ui.visit import Visit
from mfdemo.ui.widgets import bound, choice, setting

MOST_OPTIONS, MOST_PINS = 3000, 8


def _findable(name: str) -> str:
    """A picker finds only what is typed exactly, so an accented name also gets its plain form."""
    plain = unaccented(name)
    return f"{name} / {plain}" if plain != name and plain.isascii() else name


def _listener_labels(data: Data) -> dict[str, str]:
    ids = data.listeners[:MOST_OPTIONS].tolist()
    if data.tastes is None:
        return {
            f"Listener {name}"
            if name.isdigit() and f"Listener {name}" not in data.listeners
            else _findable(name): name
            for name in ids
        }
    return {
        f"{name} · {tastes}": name for name, tastes in zip(ids, data.tastes.tolist(), strict=False)
    }


def listener_label(visit: Visit) -> str:
    name = str(visit.listener)
    return f"listener {name}" if name.isdigit() else name


def listener(visit: Visit) -> None:
    data = visit.data
    labels = visit.remember("listeners", data.digest, lambda: _listener_labels(data))
    options, number = list(labels), visit.listener_number
    many = len(data.listeners) > MOST_OPTIONS
    if number >= MOST_OPTIONS:
        options, number = [str(visit.listener), *options], 0

    def choose(label: str) -> None:
        name = labels.get(label, label)
        if name in visit.data.listeners:
            actions.update(listener=name)
        else:
            actions.notify(f"This data has no listener “{name}”.")

    st.selectbox(
        "Listener",
        options,
        label_visibility="collapsed",
        icon=":material/headphones:",
        accept_new_options=many,
        filter_mode="contains",
        **bound(f"listener_{data.digest[:8]}", options[number], choose, index=number),
    )


def order(visit: Visit) -> None:
    orders = [order for order in orders_for(visit.settings) if order != POPULAR]

    def write(order: str) -> None:
        actions.update(order=None if order == OWN else order)

    st.selectbox(
        "List order",
        orders,
        format_func=ORDERS.__getitem__,
        filter_mode=None,
        help="The second model is a fixed implicit ALS, which no slider changes.",
        **bound("order", visit.list_order, write, index=orders.index(visit.list_order)),
    )


def listener_and_history(visit: Visit, run: Trained) -> None:
    left, right = st.columns([2, 3], vertical_alignment="center")
    with left:
        listener(visit)
    with right, st.container(key="played"):
        st.html(parts.history_line(Audience.of(run), visit.listener_number, 6))


def item_labels(visit: Visit) -> dict[str, int]:
    """A distinct label for each of the best-known items, most popular first."""
    data = visit.data

    def label_items() -> dict[str, int]:
        items = best_known(data.pairs.item_counts, MOST_OPTIONS).tolist()
        names = data.names.take(items).tolist()
        uses = Counter(names)
        return {
            _findable(name) if uses[name] == 1 else f"{_findable(name)} ({data.items[item]})": item
            for name, item in zip(names, items, strict=True)
        }

    return visit.remember("items", data.digest, label_items)


def pin(visit: Visit) -> None:
    pinned = visit.key in visit.pins
    st.button(
        "Unpin" if pinned else "Pin",
        key="pin",
        icon=":material/keep:",
        type="tertiary",
        width=78,
        help=f"Keep up to {MOST_PINS} runs, to compare them on the Tune page.",
        on_click=actions.toggle_pin,
        disabled=not pinned and len(visit.comparable(visit.pins)) >= MOST_PINS,
    )


def algorithm(visit: Visit) -> None:
    """Three to meet first. "More" leads to the others."""
    record, spec = visit.settings.record, SPECS["algorithm"]
    first = {name: each.label for name, each in ALGORITHMS.items() if not each.folded}
    folded = {name: each.label for name, each in ALGORITHMS.items() if each.folded}
    more, shown = next(iter(folded)), {"label_visibility": "visible", "help": spec.help}
    chosen = more if record.folded else record.name
    choice(
        spec.label,
        first | {more: "More"},
        chosen,
        actions.use_algorithm,
        "algorithm",
        width="stretch",
        **shown,
    )
    if record.folded:
        choice(
            "More algorithms", folded, record.name, actions.use_algorithm, "folded", width="stretch"
        )


def freeze(room: Room, key: str) -> None:
    hint = "Hold the data still while you talk. Phones can go on answering."
    st.toggle("Freeze", help=hint, **bound(key, room.frozen, room.freeze))


def lambda_beside_the_chart(visit: Visit) -> None:
    """A second λ slider, which the style sheet shows on narrow screens only."""
    name = visit.settings.record.controls[0]
    if visit.settings.uses(name):
        with st.container(key="near"):
            setting(visit, name, key=f"near_{name}", help=None)
