"""Widgets that show a piece of the visit, and write changes back to it."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from mfdemo.analysis.jobs import Job
from mfdemo.analysis.labels import shown_value
from mfdemo.analysis.ranking import ORDERS, default_order, order_label
from mfdemo.analysis.run import Run
from mfdemo.data.dataset import Data
from mfdemo.engine.settings import SPECS, Spec
from mfdemo.ui import components
from mfdemo.ui.visit import Visit
from mfdemo.web import markup

SLICE = 0.15  # seconds of long work between two updates of the page
MOST_OPTIONS = 3000
OFF = "off"

View = Callable[[Visit], None]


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
    default = {"default": value} if spec.choices else {}
    common = {"label": spec.label, "help": spec.help, **bound(key, value, write, **default), **more}
    if spec.choices:
        st.segmented_control(
            options=list(spec.choices),
            format_func=spec.choices.__getitem__,
            required=True,
            width="stretch",
            **common,
        )
    elif spec.type is bool:
        st.toggle(**common)
    elif not spec.ladder:
        st.number_input(min_value=int(spec.low), max_value=int(spec.high), **common)
    elif len(spec.ladder) == spec.ladder[-1] - spec.ladder[0] + 1 and spec.type is int:
        st.slider(min_value=int(spec.ladder[0]), max_value=int(spec.ladder[-1]), **common)
    else:
        # A link or a clicked point may hold a value between two stops.
        stops: list[Any] = sorted({*spec.ladder, value} - {None, OFF})
        st.select_slider(
            options=[OFF] * spec.optional + stops,
            format_func=lambda stop: stop if stop == OFF else shown_value(name, stop),
            **common,
        )


def setting(visit: Visit, name: str, **more: Any) -> None:
    value = getattr(visit.settings, name)
    control(
        name,
        SPECS[name],
        OFF if value is None else value,
        lambda new: visit.change(**{name: None if new == OFF else new}),
        name,
        **more,
    )


def notice(message: str, kind: str = "info") -> None:
    """Like `st.info`, but the message stays text: Streamlit's alerts would render Markdown."""
    st.html(markup.notice(message, kind))


def lead(*words: str) -> None:
    st.html(markup.tag("p", *words, css="mf-lead"))


def title(words: str) -> None:
    st.html(markup.tag("p", words, css="mf-title"))


def views(visit: Visit, options: Mapping[str, tuple[str, View]]) -> None:
    """A row of views, of which only the chosen one runs. The choice is part of the link."""
    first = next(iter(options))
    if visit.view not in options:
        visit.view = first
    st.segmented_control(
        "View",
        list(options),
        format_func=lambda view: options[view][0],
        required=True,
        label_visibility="collapsed",
        **bound(
            f"view_{first}",
            visit.view,
            lambda view: setattr(visit, "view", view),
            default=visit.view,
        ),
    )
    assert visit.view is not None
    with st.container(key=f"body_{visit.view}"):
        options[visit.view][1](visit)


def _listener_labels(data: Data) -> dict[str, str]:
    ids = data.listeners[:MOST_OPTIONS].tolist()
    if data.tastes is None:
        return {
            f"Listener {name}"
            if name.isdigit() and f"Listener {name}" not in data.listeners
            else name: name
            for name in ids
        }
    return {
        f"{name} · {tastes}": name for name, tastes in zip(ids, data.tastes.tolist(), strict=False)
    }


def listener_picker(visit: Visit) -> None:
    data = visit.data
    labels = visit.remember("listeners", data.digest, lambda: _listener_labels(data))
    options, number = list(labels), visit.listener_number
    many = len(data.listeners) > MOST_OPTIONS
    if number >= MOST_OPTIONS:
        options, number = [str(visit.listener), *options], 0

    def choose(label: str) -> None:
        name = labels.get(label, label)
        if name in visit.data.listeners:
            visit.listener = name
        else:
            visit.notices.append(f"This data has no listener “{name}”.")

    st.selectbox(
        "Listener",
        options,
        label_visibility="collapsed",
        icon=":material/headphones:",
        accept_new_options=many,
        filter_mode="contains",
        **bound(f"listener_{data.digest[:8]}", options[number], choose, index=number),
    )


def order_picker(visit: Visit) -> None:
    data, usual = visit.data, default_order(visit.data)
    labels = {
        order: order_label(order, data)
        for order in ("chance" if usual == "chance" else ORDERS[0], ORDERS[1])
    }
    labels["predicted"] = "Plain U·Vᵀ"
    if visit.order not in labels:
        visit.order = None
    st.segmented_control(
        "Order",
        list(labels),
        format_func=labels.__getitem__,
        required=True,
        width="stretch",
        label_visibility="collapsed",
        **bound(
            f"order_{data.kind}_{usual}",
            visit.list_order,
            lambda order: setattr(visit, "order", None if order == usual else order),
            default=visit.list_order,
        ),
    )


def with_run(view: Callable[[Visit, Run], None]) -> View:
    """For views of the finished run: show progress until there is one."""

    def wait_for_run(visit: Visit) -> None:
        recording = visit.recording()
        recording.advance(2 * SLICE)
        run = recording.run
        if not recording.done:
            visit.working = True
            done = run.scores[-1].iteration
            st.progress(
                done / run.settings.iterations,
                f"Training: step {done:g} of {run.settings.iterations}",
            )
            return
        if run.diverged:
            with st.container(key="diverged"):
                notice(
                    "This run diverged, so there is only its model from step "
                    f"{run.step.iteration:g}. Lower η.",
                    "error",
                )
        view(visit, run)

    return wait_for_run


def drive(visit: Visit, job: Job[Any], total: int, key: Any, finished: str = "") -> None:
    """Take a long job a little further, with its progress and a way to stop it."""
    stopped = st.session_state.get("stopped") == hash(key)
    if not stopped:
        job.advance(SLICE if job.results else SLICE / 3)
    with st.container(horizontal=True, vertical_alignment="center", height=42, border=False):
        if job.done:
            st.caption(finished)
            return
        visit.working |= not stopped
        st.progress(
            len(job.results) / total,
            f"{'Cancelled after' if stopped else 'Trained'} {len(job.results)} of {total}",
        )
        st.button(
            "Continue" if stopped else "Cancel",
            key="stop",
            size="small",
            on_click=st.session_state.update,
            kwargs={"stopped": None if stopped else hash(key)},
        )
