"""The lecture, in a frame. Its packs are computed when it asks for them, once for everyone."""

from functools import cache
from typing import Any

import streamlit as st

from mfdemo.data import bundled
from mfdemo.render.assets import asset
from mfdemo.render.lecture import contents
from mfdemo.render.lecture.material import Material
from mfdemo.ui import actions, components, link
from mfdemo.ui.progress import awaited
from mfdemo.ui.visit import Visit


@cache
def _material() -> Material:
    return Material.of(bundled.shared())


@cache
def _page() -> str:
    return contents.page(_material())


def _asked() -> dict[str, Any]:
    """What the frame last said: the scene that it visited, and the pack that it wants."""
    return dict(st.session_state.get("frame", {}).get("asked") or {})


def _follow_the_frame() -> None:
    asked = _asked()
    if asked.get("visited") in [scene.address for scene in contents.SCENES]:
        actions.update(view=asked["visited"])
    if isinstance(live := asked.get("live"), dict):
        linked, _ = link.read(
            {name: str(value) for name, value in live.items() if value is not None}
        )
        actions.update(source=link.BUILT_IN[0], listener=None, order=None, picks={})
        actions.use_settings(linked.settings)
        # Streamlit writes this query to the page that it leaves too, where Back will find it.
        st.switch_page(st.session_state["pages"]["train"], query_params={"view": "play"})


def page(visit: Visit) -> None:
    st.html(f"<style>{asset('no-sidebar.css')}</style>")
    [opening] = [scene.pack for scene in contents.SCENES if scene.address == visit.view]
    wanted, pack = _asked().get("wanted", opening), None
    if isinstance(wanted, str) and contents.is_pack(wanted):
        found = awaited("lecture", wanted, "", lambda: contents.pack(_material(), wanted), None)
        pack = {"name": wanted, "text": found[0]} if found else None
    data = {"page": _page(), "scene": visit.view, "pack": pack, "plotly": components.plotly_url()}
    components.mount("frame", "frame", data, on_asked_change=_follow_the_frame)
