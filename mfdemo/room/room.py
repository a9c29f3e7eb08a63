"""One room: its people and their answers."""

import secrets
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import product
from threading import Lock, RLock
from time import monotonic

import numpy as np

from mfdemo.data.dataset import About, Data, from_ids
from mfdemo.data.simulate import ANIMALS, MOODS
from mfdemo.engine.settings import Settings
from mfdemo.kernels.arrays import Floats
from mfdemo.room import limits
from mfdemo.room.bet import Score
from mfdemo.room.limits import Allowance, Refusal
from mfdemo.room.models import GUESSERS, Models, twin

UNKNOWN = 0  # the answer "don't know it"
FEWEST_PEOPLE, FEWEST_RATINGS = 3, 20  # to train on
_REFIT_SECONDS = 1.5
_shuffler = secrets.SystemRandom()


@dataclass(eq=False)
class Person:
    handle: str
    order: list[int]  # in which their phone asks
    ratings: Floats  # NaN where there is none
    simulated: bool
    answers: dict[int, int] = field(default_factory=dict)  # item → a rating, or UNKNOWN
    heard: int = 0  # the number of their latest message, so that none counts twice
    committed: Floats | None = None  # the guesses for whatever they answer next
    bets: dict[int, Floats | None] = field(default_factory=dict)  # None where a bet is void
    allowance: Allowance = field(default_factory=limits.for_a_phone)


class Room:
    def __init__(self, code: str, items: tuple[str, ...], noun: str) -> None:
        self.code, self.items, self.noun = code, items, noun
        self.key = secrets.token_urlsafe(9)  # in the QR code, as proof that the code is no guess
        self.people: dict[str, Person] = {}  # by the secret that only their phone knows
        self.used = monotonic()
        self.settings: Settings | None = None  # the presenter's, once they train on the room
        self.models: Models | None = None
        self.rehearsing = False
        self.lock = RLock()
        self._handles = [f"{mood}-{animal}" for mood, animal in product(MOODS, ANIMALS)]
        self._frozen: dict[Person, Floats] | None = None
        self._version, self._data = 0, dict[tuple[int, bool], Data | None]()
        self._fitting, self._fitted_at = Lock(), 0.0
        self._fitted: tuple[int, Settings | None] = -1, None

    def join(self, token: str, simulated: bool = False) -> Person:
        with self.lock:
            if token not in self.people:
                if len(self.people) >= limits.PEOPLE:
                    raise Refusal(409, f"This room is full: it holds {limits.PEOPLE} people.")
                taken, size = {person.handle for person in self.people.values()}, len(self.items)
                prefix = "simulated-" if simulated else ""
                handle = prefix + _shuffler.choice(
                    [h for h in self._handles if prefix + h not in taken]
                )
                order = _shuffler.sample(range(size), size)
                self.people[token] = Person(handle, order, np.full(size, np.nan), simulated)
                self.commit(self.people[token])
            return self.people[token]

    def answer(self, person: Person, number: int, item: int, value: int | None) -> None:
        """None takes an answer back. A message that has been heard before changes nothing."""
        with self.lock:
            if number <= person.heard:
                return
            person.heard, self.used = number, monotonic()
            # After a reveal they know the guesses, and the models may have seen their answer.
            if item in person.bets:
                person.bets[item] = None
            elif value:
                person.bets[item] = None if person.committed is None else person.committed[:, item]
            person.ratings[item] = value or np.nan
            person.answers.pop(item, None)
            if value is not None:
                person.answers[item] = value
            self._version += 1
            self.commit(person)

    def commit(self, person: Person) -> None:
        models = self.models
        person.committed = models.guesses(person.ratings) if models else None

    def forget(self, tokens: Iterable[str]) -> None:
        """Their answers leave the table, frozen or not, the score and the models."""
        with self.lock:
            for token in list(tokens):
                person = self.people.pop(token, None)
                if self._frozen and person in self._frozen:
                    del self._frozen[person]
            self._version, self._fitted_at, self._data = self._version + 1, 0.0, {}

    @property
    def frozen(self) -> bool:
        return self._frozen is not None

    def freeze(self, frozen: bool) -> None:
        with self.lock:
            self._frozen = {p: p.ratings.copy() for p in self.people.values()} if frozen else None
            self._data = {}

    def table(self, live: bool = False) -> dict[Person, Floats]:
        with self.lock:
            if self._frozen is not None and not live:
                return dict(self._frozen)
            return {person: person.ratings.copy() for person in self.people.values()}

    def data(self, live: bool = False) -> Data | None:
        """The table as a data set, or None while it is too small to train on."""
        with self.lock:
            frozen = self.frozen and not live
            key = (0 if frozen else self._version), frozen
            if key not in self._data:
                self._data = {k: data for k, data in self._data.items() if k[1] != frozen}
                data = as_data(self.table(live), self.items, self.noun)
                enough = len(data.listeners) >= FEWEST_PEOPLE and len(data) >= FEWEST_RATINGS
                self._data[key] = data if enough else None
            return self._data[key]

    @property
    def stale(self) -> bool:
        changed = self._fitted != (self._version, self.settings)
        return (
            changed
            and monotonic() - self._fitted_at > _REFIT_SECONDS
            and not self._fitting.locked()
        )

    def refit(self) -> None:
        """Bring the models up to date, unless another thread is at it. No answer waits for it."""
        if self._fitting.acquire(blocking=False):
            try:
                self._fitted, data = (self._version, self.settings), self.data(live=True)
                self.models = Models.fit(data, self.items, self.settings) if data else None
                self._fitted_at = monotonic()
            finally:
                self._fitting.release()

    def score(self) -> Score:
        with self.lock:
            bets = [
                (g, p.ratings[i], p.simulated)
                for p in self.people.values()
                for i, g in p.bets.items()
                if g is not None
            ]
        misses = np.reshape([guess - rating for guess, rating, _ in bets], (-1, len(GUESSERS)))
        return Score.of(misses, sum(simulated for *_, simulated in bets))

    def twin_of(self, person: Person) -> str | None:
        with self.lock:
            others = [other for other in self.people.values() if other is not person]
            ratings = np.reshape([other.ratings for other in others], (-1, len(self.items)))
        found = twin(person.ratings, ratings)
        return None if found is None else others[found].handle


def as_data(table: dict[Person, Floats], items: tuple[str, ...], noun: str) -> Data:
    R = np.reshape(list(table.values()), (-1, len(items)))
    rows, columns = np.nonzero(~np.isnan(R))
    simulated = any(person.simulated for person in table)
    source = "Ratings from 1 to 5, by the people in a room."
    if simulated:
        source += " Some or all of them are simulated."
    about = About("A room with simulated people" if simulated else "This room", source, noun)
    handles = np.array([person.handle for person in table], object)
    return from_ids(
        handles[rows], np.array(items, object)[columns], R[rows, columns], "ratings", about
    )
