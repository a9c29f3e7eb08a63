"""The scripts and styles that the page and the report share."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path


@cache
def asset(name: str) -> str:
    return (Path(__file__).parent / "static" / name).read_text(encoding="utf-8")


def plotly_folder() -> Path:
    """Where the plotly package keeps plotly.min.js, so that no CDN is needed."""
    spec = find_spec("plotly")
    assert spec and spec.origin
    return Path(spec.origin).parent / "package_data"
