"""The open rooms, and who may reach which."""

import secrets
from threading import Lock
from time import monotonic

from mfdemo.room import limits
from mfdemo.room.limits import Refusal
from mfdemo.room.room import Person, Room

_LETTERS, _LENGTH = "BCDFGHJKMNPQRSTVWXZ23456789", 7  # no vowels, and no lookalikes


class Registry:
    def __init__(self) -> None:
        self._rooms: dict[str, Room] = {}  # by the presenter's secret
        self._wrong_codes, self._lock = limits.for_wrong_codes(), Lock()

    def expire(self) -> None:
        oldest = monotonic() - 3600 * limits.HOURS
        with self._lock:
            self._rooms = {owner: room for owner, room in self._rooms.items() if room.used > oldest}

    def open(self, presenter: str, items: tuple[str, ...], noun: str = "item") -> Room:
        with self._lock:
            if presenter not in self._rooms:
                if len(self._rooms) >= limits.ROOMS:
                    raise Refusal(
                        409, f"This server already has its limit of {limits.ROOMS} rooms."
                    )
                code = "".join(secrets.choice(_LETTERS) for _ in range(_LENGTH))
                self._rooms = {**self._rooms, presenter: Room(code, items, noun)}
            return self._rooms[presenter]

    def of(self, presenter: str | None) -> Room | None:
        return self._rooms.get(presenter or "")

    def close(self, presenter: str | None) -> None:
        with self._lock:
            self._rooms = {owner: room for owner, room in self._rooms.items() if owner != presenter}

    def by_code(self, code: str, key: str) -> Room:
        """Wrong codes are counted for the whole server, since any address can be shared or faked.

        While there are too many, typed codes wait, right or wrong. The QR code's key still works.
        """
        typed = code.upper().replace("-", "").replace(" ", "")
        room = next((room for room in self._rooms.values() if room.code == typed), None)
        if room and secrets.compare_digest(room.key.encode(), key.encode(errors="replace")):
            return room
        if not self._wrong_codes.has_room():
            raise Refusal(429, "Too many wrong codes have been tried. Scan the QR code, or wait.")
        if room is None:
            self._wrong_codes.take()
            raise Refusal(
                404, "There is no room with this code. It has closed, or the code is mistyped."
            )
        return room

    def by_token(self, token: str) -> tuple[Room, Person]:
        for room in self._rooms.values():
            if person := room.people.get(token):
                return room, person
        raise Refusal(410, "This room has closed, and its answers are gone from the server.")


rooms = Registry()
