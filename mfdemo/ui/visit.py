"""One visitor's state, as a value that drawing can read and can't change. See `actions`."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Any, TypeVar, cast

from mfdemo.data import bundled, lastfm
from mfdemo.data.dataset import Data
from mfdemo.data.laboratory import Laboratory
from mfdemo.data.upload import Upload
from mfdemo.engine.settings import Settings
from mfdemo.engine.training import Measures
from mfdemo.lessons.trials import finished
from mfdemo.lessons.verdict import judge
from mfdemo.recommend.lists import OWN, orders_for
from mfdemo.runs import Trained
from mfdemo.ui import link, memory, sizes, waiting
from mfdemo.ui.jobs import Recording

Value = TypeVar("Value")
RunKey = tuple[str, str, tuple[Any, ...]]  # the data's digest, the metric and the settings

lastfm_data = cache(lastfm.load)
_lab_data = lru_cache(4)(Laboratory.simulate)


@dataclass(frozen=True)
class Pin:
    """What is kept of a run after the visitor has moved on."""

    settings: Settings
    curve: tuple[Measures, ...]
    chosen: Measures
    verdict: str

    @classmethod
    def of(cls, run: Trained) -> "Pin":
        return cls(run.settings, run.curve, run.step.measures, finished(judge(run)).headline)


@dataclass(frozen=True)
class Visit(link.Link):
    previous: Mapping[RunKey, tuple[Measures, ...]] = field(default_factory=dict)  # at most one
    pins: Mapping[RunKey, Pin] = field(default_factory=dict)
    revealed: frozenset[RunKey] = frozenset()  # runs whose sealed test was opened
    notices: tuple[str, ...] = ()
    wants_lastfm: bool = False
    linked_listener: str | None = None  # from a link to data that is still to be downloaded
    replays: int = 0
    toy_edits: Mapping[tuple[int, str], float | None] = field(default_factory=dict)  # row, artist
    toy_step: int = 1

    @property
    def data(self) -> Data:
        if self.source == "upload":
            return cast(Upload, memory.private().upload).data
        if self.source == "room":
            return cast(Data, memory.private().room_data)
        if self.source == "lab":
            return _lab_data(self.lab)
        return lastfm_data() if self.source == "lastfm" else bundled.shared()

    @property
    def shared(self) -> bool:
        """Whether results on this data may serve other visitors."""
        return self.source in link.BUILT_IN

    @property
    def listener_number(self) -> int:
        return self.data.listener_number(self.listener)

    @property
    def list_order(self) -> str:
        return self.order if self.order in orders_for(self.settings) else OWN

    @property
    def key(self) -> RunKey:
        return self.key_of(self.settings)

    def key_of(self, settings: Settings) -> RunKey:
        """The same for any two runs that would give the same numbers."""
        return self.data.digest, settings.method.metric.name, tuple(settings.in_effect().items())

    def comparable(self, kept: Mapping[RunKey, Value]) -> dict[RunKey, Value]:
        """The runs that can share a chart with this one: the same data, and the same metric."""
        return {key: value for key, value in kept.items() if key[:2] == self.key[:2]}

    def remember(self, slot: str, key: Hashable, make: Callable[[], Value], **size: int) -> Value:
        return memory.remember(slot, key, make, shared=self.shared, **size)

    def recording(self) -> Recording:
        room, data, settings = memory.tape_room(), self.data, self.settings
        size = room + sizes.model(data, settings)
        return self.remember("run", self.key, lambda: Recording(data, settings, room), size=size)

    def worked_out(self, slot: str, key: Hashable, label: str, make: Callable[[], Value]) -> Value:
        """Remembered too, and made with progress and a way to cancel."""

        def watched() -> Value:
            with waiting.working(label, sizes.trials(self.data, self.settings)):
                return make()

        return self.remember(slot, key, watched)


View = Callable[[Visit], None]
