"""What the server remembers: for one visitor while they stay, and for all within a bound."""

import asyncio
import ctypes
import gc
import sys
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from threading import Lock
from typing import Any, TypeVar, cast

import pyarrow as pa
import streamlit as st
from cachetools import LRUCache

from mfdemo.ui import internals

Value = TypeVar("Value")

SHARED_BYTES = 200_000_000
_SMALL = 1_000_000  # charged for an entry that holds no factors

_shared: LRUCache[Hashable, tuple[Any, int]] = LRUCache(SHARED_BYTES, lambda entry: entry[1])
_lock = Lock()
_visitors: set[str] = set()


@dataclass(eq=False)
class Private:
    """One visitor's uploads and unfinished work. Dropped when their tab closes."""

    session: str
    slots: dict[str, tuple[Hashable, Any]] = field(default_factory=dict)
    upload: Any = None  # the Upload in use
    draft: Any = None  # an Upload that can't be read yet
    history: Any = None  # the visitor's own listening, for "Add yourself"
    room_data: Any = None  # the room's answers, as they were when this page was last drawn
    has_uploaded: bool = False


def _leave(private: Private) -> None:
    session, has_uploaded = private.session, private.has_uploaded
    private.slots.clear()
    private.upload = private.draft = private.history = private.room_data = None
    _visitors.discard(session)
    try:
        loop = asyncio.get_running_loop()
    except RuntimeError:
        return
    if has_uploaded:
        # Streamlit would keep the widgets, and so the upload's names, in case the tab returns.
        internals.close_session(session, loop)
    if has_uploaded or not _visitors:
        loop.call_later(1, _hand_back_memory)


def _hand_back_memory() -> None:
    if not _visitors:
        with _lock:
            _shared.clear()
    gc.collect()
    pa.default_memory_pool().release_unused()
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "malloc_trim"):
        libc.malloc_trim(0)


@st.cache_resource(scope="session", on_release=_leave, show_spinner=False)
def private() -> Private:
    session = internals.session_id()
    _visitors.add(session)
    return Private(session)


def forget_uploaded_files() -> None:
    """Once files are read, Streamlit's own copies of them can go."""
    private().has_uploaded = True
    internals.drop_uploaded_files()


def remember(
    slot: str, key: Hashable, make: Callable[[], Value], shared: bool, size: int = _SMALL
) -> Value:
    """The visitor keeps one value in each slot. Shared values also serve other visitors."""
    slots = private().slots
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
