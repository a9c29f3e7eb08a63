"""Simulated people, so that a room can be tried alone. Their tastes are two random numbers."""

import secrets

import numpy as np

from mfdemo.room import limits
from mfdemo.room.models import HIGHEST, LOWEST
from mfdemo.room.room import UNKNOWN, Room

PEOPLE = 40
_ARRIVALS, _TAPS, _SHARE_ANSWERED = 8, 2, 0.8  # the first two are for each beat


def beat(room: Room) -> None:
    """A few more arrive, and everyone answers a little more."""
    styles = np.random.default_rng(0).standard_normal((len(room.items), 3))
    with room.lock:
        here = sum(person.simulated for person in room.people.values())
        for _ in range(min(_ARRIVALS, PEOPLE - here, limits.PEOPLE - len(room.people))):
            room.join(secrets.token_hex(), simulated=True)
        people = [person for person in room.people.values() if person.simulated]
    room.rehearsing = False
    for n, person in enumerate(people):
        rng = np.random.default_rng([1, n])
        liking = (
            3.1 + styles @ [0.4, *(0.65 * rng.standard_normal(2))] + 0.3 * rng.standard_normal()
        )
        ratings = (liking + 0.6 * rng.standard_normal(len(liking))).round().clip(LOWEST, HIGHEST)
        ratings[rng.random(len(ratings)) < 0.1] = UNKNOWN
        for item in person.order[person.heard : round(_SHARE_ANSWERED * len(ratings))][:_TAPS]:
            room.answer(person, person.heard + 1, item, int(ratings[item]))
            room.rehearsing = True


def end(room: Room) -> None:
    with room.lock:
        room.rehearsing = False
        room.forget(token for token, person in room.people.items() if person.simulated)
