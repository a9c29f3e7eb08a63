"""Widgets that show a piece of the visit, and write changes back to it."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from mfdemo.engine.spec import Spec
from mfdemo.lessons.labels import shown_value
from mfdemo.render.markup import parts
from mfdemo.ui import actions, components
from mfdemo.ui.visit import Visit

OFF = "off"


def bound(key: str, value: Any, write: Callable[[Any], object], **default: Any) -> dict[str, Any]:
    """Widget arguments that show `value` and pass each change to `write`.

    The value is also the widget's default, since that is what a widget shows when it comes back
    on another page. `default` gives it where the widget's argument is not called `value`.
    """
    # Setting a value that is already there would snap back a slider that is being dragged.
    if key in st.session_state and st.session_state[key] != value:
        st.session_state[key] = value

    def changed() -> None:
        if not components.overtaken():
            write(st.session_state[key])

    return {"key": key, "on_change": changed, **(default or {"value": value})}


def control(
    name: str, spec: Spec, value: Any, write: Callable[[Any], object], key: str, **more: Any
) -> None:
    """The widget that suits a setting."""
    named = {"label": spec.label, "help": spec.help, **more}
    if spec.choices:
        look = {"width": "stretch", "label_visibility": "visible"}
        choice(options=spec.choices, value=value, write=write, key=key, **look, **named)
        return
    common = named | bound(key, value, write)
    if spec.type is bool:
        st.toggle(**common)
    elif not spec.ladder:
        st.number_input(min_value=int(spec.low), max_value=int(spec.high), **common)
    elif len(spec.ladder) == spec.ladder[-1] - spec.ladder[0] + 1 and spec.type is int:
        st.slider(min_value=int(spec.ladder[0]), max_value=int(spec.ladder[-1]), **common)
    else:
        # A link or a clicked point may hold a value between two stops.
        stops: list[Any] = sorted({*spec.ladder, value} - {None, OFF})
        st.select_slider(
            options=[OFF, *stops] if spec.optional else stops,
            format_func=lambda stop: stop if stop == OFF else shown_value(name, stop),
            **common,
        )


def setting(visit: Visit, name: str, key: str = "", **more: Any) -> None:
    def write(new: Any) -> None:
        actions.change(**{name: None if new == OFF else new})

    value = getattr(visit.settings, name)
    control(
        name, visit.settings.spec(name), OFF if value is None else value, write, key or name, **more
    )


def choice(
    label: str, options: Mapping[Any, str], value: Any, write: Callable[[Any], object], key: str,
    **more: Any,
) -> None:  # fmt: skip
    """A row of buttons, one of which is always chosen."""
    more = {"label_visibility": "collapsed", **bound(key, value, write, default=value), **more}
    st.segmented_control(
        label, list(options), format_func=options.__getitem__, required=True, **more
    )


def notice(message: str, kind: str = "info") -> None:
    """Like `st.info`, but the message stays text: Streamlit's alerts would render Markdown."""
    st.html(parts.notice(message, kind))


def lead(words: str) -> None:
    st.html(parts.paragraph(words, "lead"))


def title(words: str) -> None:
    st.html(parts.paragraph(words, "title"))


def page_link(path: str, label: str, **query: str) -> None:
    icon = ":material/arrow_forward:"
    st.page_link(st.session_state["pages"][path], label=label, icon=icon, query_params=query)
