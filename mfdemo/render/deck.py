"""A deck of screens as one HTML page: the lecture, or the pitch."""

import base64
import gzip
import json
from collections.abc import Mapping
from functools import cache
from typing import Any

from mfdemo.render.assets import asset, plotly_folder
from mfdemo.render.markup import templates

_SCRIPTS = ("plot.js", "mount.js", "player.js", "toplist.js", "toy.js", "scenes.js", "deck.js")
_STYLES = ("parts.css", "player.css", "deck.css")


def _squeezed(content: bytes) -> str:
    return base64.b64encode(gzip.compress(content, mtime=0)).decode()


def packed(pack: Any) -> str:
    """As text that is small, and safe inside a script element."""
    return _squeezed(json.dumps(pack, ensure_ascii=False, separators=(",", ":")).encode())


@cache
def _plotly() -> str:
    return _squeezed((plotly_folder() / "plotly.min.js").read_bytes())


def deck(template: str, packs: Mapping[str, str] | None, **words: Any) -> str:
    """With `packs`, a file that needs nothing else. Without, it asks the app around it for them."""
    return templates.get_template(template).render(
        packs={} if packs is None else {**packs, "plotly": _plotly()},
        hosted=packs is None,
        styles="\n".join(map(asset, _STYLES)),
        scripts="\n".join(map(asset, _SCRIPTS)),
        asset=asset,
        **words,
    )
