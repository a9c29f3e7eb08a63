"""One line that says how far a long call is. It clears itself when the call ends."""

import sys
from threading import Lock
from time import monotonic

_QUIET_SECONDS, _REDRAW_SECONDS = 1.0, 0.2
_BAR = 20  # characters


def _in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return hasattr(ipython and ipython.get_ipython(), "kernel")


class Progress:
    """With `shown=None` it appears after a second, in a notebook or a terminal."""

    def __init__(self, label: str, shown: bool | None = None) -> None:
        in_notebook = _in_notebook()  # which paints stderr red
        self._stream = sys.stdout if in_notebook else sys.stderr
        self._label, self._began, self._width, self._lock = label, monotonic(), 0, Lock()
        self._due = self._began + (0 if shown else _QUIET_SECONDS)
        watched = in_notebook or bool(self._stream and self._stream.isatty())
        self._shown = watched if shown is None else shown

    def __enter__(self) -> "Progress":
        return self

    def __call__(self, share: float | None = None) -> None:
        """`share` is None where nobody knows how much is left."""
        with self._lock:
            now = monotonic()
            if not self._shown or now < self._due:
                return
            self._due = now + _REDRAW_SECONDS
            bar = "" if share is None else f"[{'#' * int(share * _BAR):<{_BAR}}] {share:4.0%}  "
            self._write(f"{self._label}: {bar}{now - self._began:.0f} s")

    def __exit__(self, *_: object) -> None:
        if self._width:
            self._write("", end="\r")

    def _write(self, line: str, end: str = "") -> None:
        self._width = max(self._width, len(line))
        print(f"\r{line:<{self._width}}", end=end, file=self._stream, flush=True)
