"""Sending the page and its scripts: compressed once, asked for early, and kept by the browser.

Streamlit sends its scripts uncompressed, and the browser learns of each only when it needs it.
"""

from pathlib import PurePosixPath

import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from mfdemo.render.assets import asset
from mfdemo.ui import files, internals
from mfdemo.ui.files import File
from mfdemo.ui.navigation import PAGES

# Python's own table can come from the Windows registry, which may call a script plain text.
_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css"}
_FOREVER = "public, max-age=31536000, immutable"
_PIECE = 128 * 1024  # a slow visitor's connection holds about this much, and not a whole file


def _first_page() -> File:
    """Streamlit's empty page, which also names everything that the first curve will need."""
    modules = [files.parts().name, *internals.first_screen_scripts()]
    plotly = f"./{files.plotly().name}"
    start = asset("plotly-start.js").replace("CONNECTED", internals.CONNECTED)
    early = [f'<link id="plotly-early" rel="preload" as="script" href="{plotly}">']
    early += [f"<script>{start}</script>"]
    early += [f'<link rel="modulepreload" href="./{name}">' for name in modules]
    page = internals.empty_page().replace("</head>", "\n".join([*early, "</head>"]))
    return File("index.html", page.encode())


class _Delivery:
    """Answers for the files that it knows by name, and leaves all else to Streamlit."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._files = dict.fromkeys(["", *PAGES], _first_page())
        self._files |= {file.name: file for file in (files.plotly(), files.parts())}
        self._streamlits = internals.scripts_and_styles()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        name = _name_asked_for(scope)
        if name in self._streamlits and name not in self._files:
            content = await run_in_threadpool(self._streamlits[name].read_bytes)
            self._files.setdefault(name, File(name, content))
        if name in self._files:
            await _send_file(self._files[name], scope, send)
        elif name and name.startswith(files.FOLDER):
            # From before an upgrade. Streamlit would answer with its page.
            await Response(status_code=404)(scope, receive, send)
        else:
            await self._app(scope, receive, send)


def _name_asked_for(scope: Scope) -> str | None:
    if scope["type"] != "http" or scope["method"] != "GET":
        return None
    base = st.get_option("server.baseUrlPath").strip("/")
    prefix = f"/{base}/" if base else "/"
    path = scope["path"].removeprefix(scope.get("root_path", ""))
    return path.removeprefix(prefix) if path.startswith(prefix) else None


def _takes_gzip(scope: Scope) -> bool:
    """Browsers offer Brotli only to HTTPS and localhost, and a classroom has neither."""
    offers = Headers(scope=scope).get("accept-encoding", "").split(",")
    return "gzip" in [offer.strip() for offer in offers]


async def _send_file(file: File, scope: Scope, send: Send) -> None:
    body, kind = file.content, _TYPES[PurePosixPath(file.name).suffix]
    headers = {
        "content-type": f"{kind}; charset=utf-8",
        "cache-control": "no-cache" if kind == "text/html" else _FOREVER,
        "vary": "Accept-Encoding",
    }
    if _takes_gzip(scope):
        body = file.gzipped or await run_in_threadpool(file.compress)
        headers["content-encoding"] = "gzip"
    headers["content-length"] = str(len(body))
    await send({"type": "http.response.start", "status": 200, "headers": Headers(headers).raw})
    for start in range(0, len(body), _PIECE):
        piece = body[start : start + _PIECE]
        await send({"type": "http.response.body", "body": piece, "more_body": True})
    await send({"type": "http.response.body"})


MIDDLEWARE = [Middleware(_Delivery)]
