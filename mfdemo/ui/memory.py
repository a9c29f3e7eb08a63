"""What the server remembers: for one visitor while they stay, and for all within a bound."""

import ctypes
import gc
import sys
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from threading import Lock
from time import monotonic
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

import pyarrow as pa
import streamlit as st
from cachetools import LRUCache, TTLCache

from mfdemo.data.dataset import Data
from mfdemo.data.upload import Upload
from mfdemo.english import counted
from mfdemo.ui import budget, internals, presenting, sizes

Value = TypeVar("Value")

SHARED_BYTES = 100_000_000
_TAPE, _ALL_TAPES = 10_000_000, 150_000_000  # of earlier models, for one run and for everyone's
_SMALL = 1_000_000  # charged for an entry that holds no factors

_shared: LRUCache[Hashable, tuple[Any, int]] = LRUCache(SHARED_BYTES, lambda entry: entry[1])
_lock = Lock()
_upload_claims = WeakKeyDictionary[Upload, budget.Claim]()


@dataclass(eq=False)
class Private:
    """One visitor's uploads and unfinished work."""

    browser: str | None = None
    used: set[str] = field(default_factory=set)  # the slots that the present page has asked for
    slots: dict[str, tuple[Hashable, Any]] = field(default_factory=dict)
    upload: Upload | None = None  # the one in use
    draft: Upload | None = None  # one that is not yet accepted
    before: tuple[Upload | None, Any] | None = None  # the upload and the visit that Undo restores
    history: Data | None = None  # the visitor's own listening, for "Add yourself"
    room_data: Data | None = None  # the room's answers, as they were when this page was last drawn
    errand: Any = None  # long work that a click has asked for; see `waiting`
    refusal: str = ""  # why their last file was not let in
    has_uploaded: bool = False
    seen: float = field(default_factory=monotonic)  # when their tab was last connected


_visitors: dict[str, Private] = {}  # by session
_bereft: TTLCache[str | None, bool] = TTLCache(10_000, 12 * 3600)  # browsers that lost an upload


def private() -> Private:
    session = internals.session_id()
    return _visitors.get(session) or _visitors.setdefault(session, Private(presenting.secret()))


def of(session: str) -> Private:
    return _visitors.get(session) or Private()


def tape_room() -> int:
    return min(_TAPE, _ALL_TAPES // max(len(_visitors), 1))


def _grace_seconds() -> int:
    return int(st.get_option("server.disconnectedSessionTTL"))


def grace() -> str:
    """How long an upload outlives its visitor's connection."""
    minutes, seconds = divmod(_grace_seconds(), 60)
    return counted(_grace_seconds(), "second") if seconds else counted(minutes, "minute")


def lost_an_upload() -> bool:
    """True once, in the first session of this browser after its upload was forgotten."""
    with _lock:
        return _bereft.pop(presenting.secret(), False)


def see_who_left() -> None:
    if _forget_the_absent():
        _hand_back_memory()


def _forget_the_absent() -> bool:
    """A visitor's work ends when they leave. Their uploads wait a while, in case they return."""
    tidy = False
    for session, visitor in list(_visitors.items()):
        if internals.is_connected(session):
            visitor.seen = monotonic()
            continue
        tidy |= bool(visitor.has_uploaded and visitor.slots)
        visitor.slots.clear()
        if not visitor.has_uploaded or monotonic() - visitor.seen > _grace_seconds():
            del _visitors[session]
            tidy |= visitor.has_uploaded or not _visitors
            if visitor.has_uploaded:
                internals.close_session(session)  # its widgets hold the upload's names
            if visitor.browser and (visitor.upload or visitor.history):
                with _lock:
                    _bereft[visitor.browser] = True
    return tidy


def _hand_back_memory() -> None:
    if not _visitors:
        with _lock:
            _shared.clear()
    gc.collect()
    pa.default_memory_pool().release_unused()
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "malloc_trim"):
        libc.malloc_trim(0)


def forget_uploaded_files() -> None:
    """Once files are read, Streamlit's own copies of them can go."""
    private().has_uploaded = True
    internals.drop_uploaded_files()


def _make_room() -> None:
    """Forget what can be worked out again, and is not on this visitor's page."""
    visitor = of(internals.session_id())
    spare = visitor.slots.keys() - visitor.used
    for slot in spare:
        visitor.slots.pop(slot, None)
    with _lock:
        freed = bool(spare or _shared)
        _shared.clear()
    if freed:
        _hand_back_memory()


budget.spare.append(_make_room)


def keep(upload: Upload | None) -> Upload | None:
    """Count an upload against the budget for as long as it lives."""
    if upload:  # what was claimed for reading it is larger, and is about to end
        _upload_claims[upload] = budget.record(sizes.upload(upload))
    return upload


def remember(
    slot: str, key: Hashable, make: Callable[[], Value], shared: bool, size: int = _SMALL
) -> Value:
    """The visitor keeps one value in each slot. Shared values also serve other visitors."""
    slots = private().slots
    private().used.add(slot)
    if slot not in slots or slots[slot][0] != key:
        slots.pop(slot, None)
        slots[slot] = key, _from_shared((slot, key), make, size) if shared else make()
    return cast(Value, slots[slot][1])


def _from_shared(key: Hashable, make: Callable[[], Value], size: int) -> Value:
    with _lock:
        entry = _shared.get(key)
    if entry is None:
        made = make()
        with _lock:
            entry = _shared.setdefault(key, (made, min(size, SHARED_BYTES)))
    return cast(Value, entry[0])
