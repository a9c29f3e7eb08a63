"""One memory budget for the server. Whatever is large claims its bytes before it is made."""

import os
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import cache
from pathlib import Path
from threading import Lock
from time import monotonic
from weakref import WeakValueDictionary

import psutil
import streamlit as st

from mfdemo.network import MEMORY_GB
from mfdemo.ui.sizes import READING

OWN_BYTES = 600_000_000  # Python, the libraries, the built-in data and the pages being drawn
_STALLED_SECONDS = 15
_CONTAINER_LIMITS = "/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"


class Claim:
    """It counts for as long as anything refers to it. A `passing` one ends with its work."""

    def __init__(self, size: int, passing: bool) -> None:
        self.size, self.passing, self._moved = size, passing, monotonic()

    def renew(self) -> None:
        self._moved = monotonic()

    @property
    def will_end(self) -> bool:
        """Work that was cancelled, or left on another page, is not worth waiting for."""
        return self.passing and monotonic() - self._moved < _STALLED_SECONDS


class NoRoom(Exception):
    def __init__(self, size: int, free: int, can_wait: bool) -> None:
        super().__init__(size, free, can_wait)
        self.size, self.free, self.can_wait = size, free, can_wait

    def __str__(self) -> str:
        need = f"This needs about {in_words(self.size)} of memory, and {in_words(self.free)} of"
        need += f" the server's {in_words(total())} is free."
        if self.can_wait:
            return f"{need} It starts when other work has finished."
        return f"{need} Try less data or a smaller k, or start mfdemo with a larger --memory."


spare: list[Callable[[], None]] = []  # each lets go of something that can be made again
_claims = WeakValueDictionary[Hashable, Claim]()
_lock = Lock()


def in_words(size: int) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"


@cache
def total() -> int:
    """As given with --memory; or half of the machine's, or most of a container's."""
    if given := os.environ.get(MEMORY_GB):
        return int(float(given) * 1e9)
    sizes = [psutil.virtual_memory().total * 0.5]
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # there is no such file, or it says "max"
            sizes.append(int(Path(path).read_text()) * 0.8)
    return int(max(min(sizes), OWN_BYTES * 1.5))


def largest_upload_mb() -> int:
    """What could be read if nothing else were going on."""
    return min(
        int(st.get_option("server.maxUploadSize")), (total() - OWN_BYTES) // READING // 10**6
    )


def claim(size: int, passing: bool = False, shared_as: Hashable = None) -> Claim:
    """Raises NoRoom. Claims that are `shared_as` the same thing count once."""
    try:
        return _claim(size, passing, shared_as)
    except NoRoom:
        for give_up in spare:
            give_up()
    return _claim(size, passing, shared_as)


def record(size: int) -> Claim:
    """For something that was made under another claim."""
    with _lock:
        return _claims.setdefault(object(), Claim(size, passing=False))


def _claim(size: int, passing: bool, shared_as: Hashable) -> Claim:
    with _lock:
        if found := _claims.get(shared_as):
            return found
        others = list(_claims.values())
        free = max(total() - OWN_BYTES - sum(other.size for other in others), 0)
        if size > free:
            soon = sum(other.size for other in others if other.will_end)
            raise NoRoom(size, free, can_wait=size <= free + soon)
        return _claims.setdefault(shared_as or object(), Claim(size, passing))
