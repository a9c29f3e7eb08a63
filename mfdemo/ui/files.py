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
    return named_by_content("plotly.min.js", (plotly_folder() / "plotly.min.js").read_bytes())


@cache
def parts() -> File:
    """One JavaScript module with all of the page's components."""
    scripts = [asset(f"{name}.js") for name in ("mount", "plot", *PARTS)]
    exports = f"export {{ mountOnce, loadPlotly, {', '.join(PARTS)} }};"
    return named_by_content("parts.js", "\n".join([*scripts, exports]).encode())
