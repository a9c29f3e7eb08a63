"""The page's own components.

`st.plotly_chart` rebuilds its chart on every update, which blanks a frame and drops hover and
zoom. These mount once and call `Plotly.react`.
"""

from collections.abc import Callable
from functools import cache
from threading import local
from time import monotonic
from typing import Any

import streamlit as st

from mfdemo.render.assets import asset
from mfdemo.render.charts.style import Figure
from mfdemo.ui import files, internals
from mfdemo.ui.turns import Urgency

_this_thread = local()
_HTML = {
    "chart": '<div class="mf-root mf-chart" role="img"></div>',
    "player": asset("player.html"),
    "toplist": asset("toplist.html"),
    "frame": '<iframe class="mf-root mf-frame" title="Lecture" allowfullscreen></iframe>',
}


@cache
def _component(name: str, server: object) -> Callable[..., Any]:
    if name not in files.PARTS:
        html, js = "<span></span>", asset(f"{name}.js")
    else:
        # Streamlit sends a component's code with every update, so this only points to it.
        html = _HTML[name]
        js = f"""const parts = await import(new URL("{files.parts().name}", location.href));
            export default (component) => parts.mountOnce(component, parts.{name});"""
    return st.components.v2.component(f"mfdemo_{name}", html=html, js=js, isolate_styles=False)


def mount(name: str, key: str, data: Any, **callbacks: Callable[[], object]) -> None:
    _component(name, internals.server())(key=key, data=data, **callbacks)


def prime() -> None:
    """Have the browser set up for components while the server is still making the first page."""
    mount("primer", "primer", data=True)


def plotly_url() -> str:
    return files.plotly().name


def chart(
    figure: Figure,
    key: str,
    label: str,
    above: float = 12.5,
    share: float = 1,
    on_click: Callable[[dict[str, Any]], object] | None = None,
) -> None:
    """Fill `share` of the window's height, once `above` rem are left for everything else."""

    def clicked() -> None:
        if on_click and isinstance(point := st.session_state[key].clicked, dict):
            on_click(point)

    data = {
        "figure": figure,
        "label": label,
        "height": f"calc((100vh - {above}rem - var(--mf-taken, 0rem)) * {share})",
        "clickable": on_click is not None,
        "view": str(figure["layout"]["xaxis"].get("range")),
        "plotly": plotly_url(),
    }
    mount("chart", key, data, on_clicked_change=clicked)


def pulse(urgency: Urgency | None) -> None:
    """Have the browser ask through a fragment. A plain request would stop a click's own run."""
    st.session_state["beat"], st.session_state["pulsing"] = monotonic(), urgency
    if urgency:
        st.fragment(mount)("pulse", "pulse", st.session_state["beat"], on_more_change=_run_again)


def _run_again() -> None:
    if not overtaken():
        if internals.in_fragment():  # or else it came together with a click
            _this_thread.urgency = st.session_state["pulsing"] or Urgency.CURVE
        st.rerun()


def urgency_of_this_run() -> Urgency:
    """A pulse's run stays on its thread, and a click that cuts in gets a new one."""
    return _this_thread.__dict__.pop("urgency", Urgency.CLICK)


def overtaken() -> bool:
    """Whether this is a pulse that crossed a click on its way, and so carries old widget values."""
    asked = st.session_state.get("pulse", {}).get("more")
    return internals.in_fragment() and asked != st.session_state.get("beat")
