"""How much mfdemo reads, and what it says past that."""

from mfdemo.data.dataset import DataError

FILE_MB = 500
UNPACKED_MB = 1000
PAIRS = 12_000_000  # counted before repeats are merged
COLUMNS = 20_000
CELLS = 20 * PAIRS
FILES = 5000
LARGEST_VALUE = 1e12

HOW_TO_CUT = "Keep some of the listeners, or only the listener, item and value columns."


def require(amount: float, limit: int, name: str, unit: str) -> None:
    if amount > limit:
        raise DataError(f"{name} is over the limit of {limit:,} {unit}. {HOW_TO_CUT}")
