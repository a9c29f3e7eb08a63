"""What phones call, and the cookie that marks a presenter's browser."""

import json
import re
import secrets
from collections.abc import Awaitable, Callable
from typing import Any

from starlette.background import BackgroundTask
from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, HTTPConnection, Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from mfdemo.lessons.labels import described
from mfdemo.render.assets import asset
from mfdemo.render.markup import templates
from mfdemo.room import limits
from mfdemo.room.limits import Refusal
from mfdemo.room.models import GUESSERS, HIGHEST
from mfdemo.room.registry import rooms
from mfdemo.room.room import Person, Room

COOKIE = "mfdemo_presenter"
_PRIVATE = {"Cache-Control": "no-store", "Referrer-Policy": "no-referrer"}
_MALFORMED = "This is not a message from mfdemo's phone page."

Body = dict[str, Any]


async def phone(_: Request) -> Response:
    """The same for any code, so that it can't tell a guesser anything."""
    return HTMLResponse(templates.get_template("phone.html").render(asset=asset), headers=_PRIVATE)


def join(body: Body) -> Response:
    try:
        room, person = rooms.by_token(body["token"])
    except Refusal:
        room = rooms.by_code(str(body.get("code")), str(body.get("key")))
        person = room.join(body["token"])
    about = {"items": room.items, "order": person.order, "guessers": GUESSERS}
    return _reply(room, person, about)


def sync(body: Body) -> Response:
    room, person = rooms.by_token(body["token"])
    if not person.allowance.take():
        raise Refusal(429, "This phone is sending too fast. Its answers will follow in a moment.")
    taps = body.get("taps", [])
    if not (isinstance(taps, list) and len(taps) <= 20 and all(_is_tap(t, room) for t in taps)):
        raise Refusal(400, _MALFORMED)
    for number, item, value in taps:
        room.answer(person, number, item, value)
    if person.committed is None:
        room.commit(person)
    return _reply(room, person, _list_for(room, person) if body.get("list") else {})


def leave(body: Body) -> Response:
    room, _ = rooms.by_token(body["token"])
    room.forget([body["token"]])
    return JSONResponse({}, headers=_PRIVATE, background=BackgroundTask(room.refit))


def _is_tap(tap: Any, room: Room) -> bool:
    """[its number, the item, the answer]"""
    if not (isinstance(tap, list) and len(tap) == 3 and type(tap[0]) is type(tap[1]) is int):
        return False
    answer = tap[2] is None or (type(tap[2]) is int and 0 <= tap[2] <= HIGHEST)
    return answer and 0 < tap[0] < 2**53 and 0 <= tap[1] < len(room.items)


def _list_for(room: Room, person: Person) -> Body:
    if not (models := room.models):
        return {"list": None}
    settings = models.listing.settings
    about = {"k": settings.k, "lam": settings.lambdas[0]} if settings.method.has_lambda else {}
    whose = "The presenter's" if room.settings else "The tuned"
    model = f"{whose} model: {described({'algorithm': settings.algorithm, **about})}"
    if models.listing.diverged:
        model += ". It diverged, so this list is from its last step before that."
    return {
        "list": models.suggestions(person.ratings),
        "twin": room.twin_of(person),
        "model": model,
    }


def _reply(room: Room, person: Person, more: Body) -> Response:
    """Only this person's own answers, and the guesses that those have settled."""
    with room.lock:
        bets = {
            item: guess.round(1).tolist()
            for item, guess in person.bets.items()
            if guess is not None
        }
        state = {
            "handle": person.handle,
            "heard": person.heard,
            "answers": list(person.answers.items()),
        }
    refit = BackgroundTask(room.refit) if room.stale else None
    return JSONResponse(state | {"bets": bets} | more, headers=_PRIVATE, background=refit)


def _endpoint(handle: Callable[[Body], Response]) -> Callable[[Request], Awaitable[Response]]:
    async def respond(request: Request) -> Response:
        try:
            return handle(await _body(request))
        except Refusal as refusal:
            return JSONResponse({"problem": str(refusal)}, refusal.status, _PRIVATE)

    return respond


async def _body(request: Request) -> Body:
    content = b""
    try:
        async for piece in request.stream():
            content += piece
            if len(content) > limits.REQUEST_BYTES:
                raise Refusal(413, f"A message may hold {limits.REQUEST_BYTES:,} bytes at most.")
        body = json.loads(content)
    except (ValueError, RecursionError, ClientDisconnect):
        raise Refusal(400, _MALFORMED) from None
    if not (isinstance(body, dict) and isinstance(body.get("token"), str)):
        raise Refusal(400, _MALFORMED)
    if not re.fullmatch("[0-9a-f]{32}", body["token"]):
        raise Refusal(400, _MALFORMED)
    return body


def _with_cookie(app: ASGIApp) -> ASGIApp:
    """Give each browser that opens the app a secret, which no script or screen ever shows."""

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"].startswith("/r/"):
            return await app(scope, receive, send)
        request = HTTPConnection(scope)

        async def adding(message: Message) -> None:
            if message["type"] == "http.response.start":
                # Renewed on each visit, so that it can't run out in the middle of a class.
                secret = request.cookies.get(COOKIE, "")
                secret = secret if re.fullmatch("[0-9a-f]{64}", secret) else secrets.token_hex()
                cookie = f"{COOKIE}={secret}; Path=/; Max-Age=604800; HttpOnly; SameSite=Lax"
                MutableHeaders(scope=message).append("Set-Cookie", cookie)
                MutableHeaders(scope=message)["Cache-Control"] = "no-cache, private"
            await send(message)

        is_page = "text/html" in request.headers.get("accept", "")
        return await app(scope, receive, adding if is_page else send)

    return serve


ROUTES = [
    *(
        Route(f"/r/{call.__name__}", _endpoint(call), methods=["POST"])
        for call in (join, sync, leave)
    ),
    Route("/r/{code}", phone),
]
MIDDLEWARE = [Middleware(_with_cookie)]
