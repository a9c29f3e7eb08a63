"""An upload claims its memory before it is let in. Streamlit would take any number at once."""

import asyncio
import re

from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from mfdemo.ui import budget, internals, memory

_COPIES = 2  # while it arrives
_RETRY_SECONDS = 0.3
_HANDOVER_SECONDS = 1  # until the page has taken the file, and answers for it


def _with_a_door(app: ASGIApp) -> ASGIApp:
    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        found = scope.get("method") == "PUT" and re.search(internals.UPLOAD_PATH, scope["path"])
        if not found or not internals.is_connected(session := found[1]):
            await app(scope, receive, send)
            return
        length = Headers(scope=scope).get("content-length", "")
        size = int(length) if length.isdecimal() else 10**6 * budget.largest_upload_mb()
        try:
            claim = await _claim_in_turn(_COPIES * size, session)
        except budget.NoRoom as no_room:
            memory.of(session).refusal = str(no_room)
            internals.redraw(session)
            await Response(status_code=507)(scope, receive, send)
            return
        await app(scope, receive, send)
        asyncio.get_running_loop().call_later(_HANDOVER_SECONDS, setattr, claim, "size", 0)

    return serve


async def _claim_in_turn(size: int, session: str) -> budget.Claim:
    while True:
        try:
            return budget.claim(size, passing=True)
        except budget.NoRoom as no_room:
            if not (no_room.can_wait and internals.is_connected(session)):
                raise
        await asyncio.sleep(_RETRY_SECONDS)


MIDDLEWARE = [Middleware(_with_a_door)]
