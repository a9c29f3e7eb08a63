"""One visitor's state, which every page shares."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Any, TypeVar, cast

import numpy as np
import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from mfdemo.analysis.jobs import KEPT_BYTES, Recording
from mfdemo.analysis.ranking import default_order
from mfdemo.analysis.tuning import preset
from mfdemo.data import bundled, lastfm
from mfdemo.data.dataset import Data, DataError
from mfdemo.data.laboratory import Laboratory
from mfdemo.engine.bpmf import DRAW_BYTES
from mfdemo.engine.settings import Settings
from mfdemo.engine.training import Score
from mfdemo.ui import link, memory

Value = TypeVar("Value")

simulated_data = cache(bundled.load)
lastfm_data = cache(lastfm.load)
_lab_data = lru_cache(4)(Laboratory.simulate)


@dataclass(frozen=True)
class Curve:
    """What is kept of a run after the visitor has moved on."""

    digest: str
    settings: Settings
    scores: tuple[Score, ...]
    chosen: Score
    verdict: str


@dataclass
class Visit(link.Link):
    current: Curve | None = None
    previous: Curve | None = None
    pins: list[Curve] = field(default_factory=list)
    revealed: dict[tuple[Any, ...], float] = field(default_factory=dict)  # sealed test scores
    notices: list[str] = field(default_factory=list)
    linked: bool = False  # the address that opened the page has been read
    wants_lastfm: bool = False
    linked_listener: str | None = None  # from a link to data that is still to be downloaded
    working: bool = False  # this run of the script left a job unfinished
    replays: int = 0
    pages: dict[str, Any] = field(default_factory=dict)  # for links between pages

    @property
    def data(self) -> Data:
        if self.source == "upload":
            return cast(Data, memory.private().upload.data)
        if self.source == "lab":
            return _lab_data(self.lab)
        return lastfm_data() if self.source == "lastfm" else simulated_data()

    @property
    def listener_number(self) -> int:
        return self.data.listener_number(self.listener)

    @property
    def list_order(self) -> str:
        return self.order or default_order(self.data)

    def key_of(self, settings: Settings) -> tuple[Any, ...]:
        """The same for any two runs that would give the same numbers."""
        return self.data.digest, *settings.in_effect().items()

    def remember(self, slot: str, key: Hashable, make: Callable[[], Value], **size: int) -> Value:
        return memory.remember(slot, key, make, shared=self.source != "upload", **size)

    def recording(self) -> Recording:
        data, settings = self.data, self.settings
        size = KEPT_BYTES + (DRAW_BYTES if settings.method == "bpmf" else KEPT_BYTES // 2)
        return self.remember(
            "run", self.key_of(settings), lambda: Recording(data, settings), size=size
        )

    def change(self, **changes: Any) -> None:
        self.settings = self.settings.but(**changes)

    def use_preset(self, name: str) -> None:
        self.settings = preset(name, self.data, self.settings)
        self.replays += 1

    def use_source(self, source: str) -> None:
        """Switch data, starting from a k and a λ that suit it."""
        if source == "lastfm" and not self.has_lastfm():
            self.wants_lastfm = True
            return
        self.source, self.listener, self.order = source, None, None
        with st.spinner("Finding a good λ for this data"):
            suited = preset("Just right", self.data, self.settings)
        self.change(
            k=suited.k, **({"lam": suited.lam} if self.settings.penalty == "per_play" else {})
        )

    def has_lastfm(self) -> bool:
        try:
            lastfm_data()
        except DataError:  # not downloaded yet, or damaged since
            return False
        return True


def current_visit() -> Visit:
    """The visitor's state, brought in line with their URL."""
    visit: Visit = st.session_state.setdefault("visit", Visit())
    visit.working = False
    query = st.query_params.to_dict()
    # Only a link or Back is followed: a quick second click still carries the address of before.
    context = get_script_run_ctx()
    arrived = not visit.linked or bool(context and context.is_history_navigation)
    if query.keys() == {"view"}:
        visit.view = query["view"]
    elif query and arrived:
        _follow(visit, query)
    visit.linked = True
    if visit.source == "upload" and memory.private().upload is None:
        visit.use_source(link.BUILT_IN[0])
        visit.notices.append(
            "Uploads are forgotten when a page is reloaded or closed, so this is the "
            "simulated data. Drop your file again on the Data page."
        )
    if visit.listener is not None and visit.listener not in visit.data.listeners:
        visit.notices.append(
            f"This data has no listener “{visit.listener[:30]}”, so the default one is shown."
        )
        visit.listener = None
    if visit.listener is None:
        visit.listener = visit.data.about.example_listener or _typical_listener(visit.data)
    return visit


def _follow(visit: Visit, query: dict[str, str]) -> None:
    linked, visit.notices = link.read(query)
    if linked.source == "upload":
        linked.listener = visit.listener if visit.source == "upload" else None
    if linked.source == "lastfm" and not visit.has_lastfm():
        visit.wants_lastfm, visit.linked_listener = True, linked.listener or ""
        linked.source, linked.listener = link.BUILT_IN[0], None
    vars(visit).update(vars(linked))


def update_url(visit: Visit) -> None:
    query = link.write(visit)
    if query != st.query_params.to_dict():
        st.query_params.from_dict(query)


def _typical_listener(data: Data) -> str:
    """The first listener whose history is of median length."""
    counts = data.pairs.listener_counts
    return str(data.listeners[int(np.argmax(counts == np.quantile(counts, 0.5, method="higher")))])
