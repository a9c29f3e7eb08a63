"""The large scripts that the page fetches by address, so that a browser can keep them."""

import gzip
import hashlib
from functools import cache
from threading import Lock

from mfdemo.render.assets import asset, plotly_folder

FOLDER = "static/mfdemo"
PARTS = ("chart", "player", "toplist", "frame")  # each is a function, in a script of its name


class File:
    """Content that never changes under its address."""

    def __init__(self, name: str, content: bytes) -> None:
        self.name, self.content = name, content
        self.gzipped: bytes | None = None
        self._lock = Lock()

    def compress(self) -> bytes:
        """Once, however many ask at the same moment."""
        with self._lock:
            if self.gzipped is None:
                self.gzipped = gzip.compress(self.content, mtime=0)
            return self.gzipped


def named_by_content(name: str, content: bytes) -> File:
    """The name is relative to any page of the app, so it holds under a base path."""
    return File(f"{FOLDER}/{hashlib.sha256(content).hexdigest()[:16]}/{name}", content)


@cache
def plotly() -> File:
    script = (plotly_folder() / "plotly.min.js").read_bytes()
    return named_by_content("plotly.min.js", _compiled_on_arrival(script))


def _compiled_on_arrival(script: bytes) -> bytes:
    """Put the function that holds all of Plotly in brackets, or leave an unfamiliar script be.

    A browser compiles a bracketed function in the background, while it downloads. Without the
    brackets it reads all 5 MB a second time, and the page waits.
    """
    opening, closing = b"self : this, () => {", b"}));"
    if opening not in script or not script.endswith(b"return Plotly;\n" + closing):
        return script
    script = script.replace(opening, b"self : this, (() => {", 1)
    return script.removesuffix(closing) + b"})));"


@cache
def parts() -> File:
    """One JavaScript module with all of the page's components."""
    scripts = [asset(f"{name}.js") for name in ("mount", "plot", *PARTS)]
    exports = f"export {{ mountOnce, {', '.join(PARTS)} }};"
    return named_by_content("parts.js", "\n".join([*scripts, exports]).encode())
