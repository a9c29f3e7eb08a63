"""Visitors take turns at the processor: a click before a curve, and a curve before its trials.

Python draws one page at a time however many threads ask. In a queue, most are done much sooner.
"""

import heapq
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum
from threading import Event, Lock, get_ident
from time import monotonic

from mfdemo.kernels.cores import THREADS

_CROWD = 3  # visitors who are waiting for a slice
_CLICK_IN_COMPANY = 0.015  # seconds of work
_CLICKS_AT_ONCE = 2  # one draws while the other trains
_LONGEST_CLICK, _LONGEST_SLICE = 0.25, 1.0  # seconds; past these, a turn holds up nobody


class Urgency(IntEnum):
    CLICK, CURVE, EXTRA = range(3)


@dataclass(order=True)
class _Turn:
    due: float
    urgency: Urgency = field(compare=False)
    thread: int = field(compare=False)
    began: float = field(compare=False, default=0)
    go: Event = field(compare=False, default_factory=Event)


# Seconds that each may be overtaken for. So nothing waits for ever.
_PATIENCE = {Urgency.CLICK: 0, Urgency.CURVE: 0, Urgency.EXTRA: 10}
_clicks: list[_Turn] = []
_slices: list[_Turn] = []
_running: dict[int, _Turn] = {}  # by thread
_lock = Lock()


def is_crowded() -> bool:
    return len(_slices) >= _CROWD


def allowance(seconds: float) -> float:
    """How long to work in this turn. A click that others are waiting behind does only a step."""
    mine = _running.get(get_ident())
    if not mine or mine.urgency is not Urgency.CLICK:
        return seconds
    return 0 if _clicks else min(seconds, _CLICK_IN_COMPANY) if _slices else seconds


def take(urgency: Urgency, while_waiting: Callable[[], None]) -> None:
    """End this thread's turn, and wait for another. `while_waiting` may raise to give up."""
    mine = _Turn(monotonic() + _PATIENCE[urgency], urgency, get_ident())
    queue = _clicks if urgency is Urgency.CLICK else _slices
    with _lock:
        _running.pop(mine.thread, None)
        heapq.heappush(queue, mine)
        _admit()
    while not mine.go.wait(_LONGEST_CLICK if queue is _clicks else _LONGEST_SLICE):
        while_waiting()
        with _lock:
            _admit()
    while_waiting()


def leave() -> None:
    with _lock:
        _running.pop(get_ident(), None)
        for queue in (_clicks, _slices):
            queue[:] = sorted(turn for turn in queue if turn.thread != get_ident())
        _admit()


def _admit() -> None:
    now = monotonic()
    ages = [(each.urgency is Urgency.CLICK, now - each.began) for each in _running.values()]
    clicks = sum(is_click and age < _LONGEST_CLICK for is_click, age in ages)
    slices = sum(not is_click and age < _LONGEST_SLICE for is_click, age in ages)
    for _ in range(min(len(_clicks), _CLICKS_AT_ONCE - clicks)):
        _start(_clicks)
    if not _clicks:
        for _ in range(min(len(_slices), max(THREADS - clicks, 1) - slices)):
            _start(_slices)


def _start(queue: list[_Turn]) -> None:
    first = heapq.heappop(queue)
    first.began, _running[first.thread] = monotonic(), first
    first.go.set()
