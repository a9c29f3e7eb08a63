"""Places where long work can be interrupted, by whoever is waiting for it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Watcher = Callable[[float | None], None]
_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def checkpoint(share_done: float | None = None) -> None:
    """The watcher may show progress, wait for its turn, or raise to end the work."""
    if watcher := _watcher.get():
        watcher(share_done)


@contextmanager
def watched_by(watcher: Watcher | None) -> Iterator[None]:
    before = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(before)
