"""How much a server takes, and what it says past that. Nothing depends on a phone's address."""

from dataclasses import dataclass, field
from time import monotonic

ROOMS, PEOPLE = 20, 500
FEWEST_ITEMS, MOST_ITEMS, LONGEST_NAME = 5, 60, 60
HOURS = 6  # with no answer and no presenter
REQUEST_BYTES = 16_000


class Refusal(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


@dataclass
class Allowance:
    """A token bucket: `burst` at once, then `per_second`."""

    burst: float
    per_second: float
    used: float = 0
    since: float = field(default_factory=monotonic)

    def has_room(self) -> bool:
        now = monotonic()
        self.used, self.since = max(self.used - (now - self.since) * self.per_second, 0), now
        return self.used + 1 <= self.burst

    def take(self) -> bool:
        if room := self.has_room():
            self.used += 1
        return room


def for_a_phone() -> Allowance:
    return Allowance(burst=60, per_second=5)


def for_wrong_codes() -> Allowance:
    return Allowance(burst=200, per_second=1)
