"""How much mfdemo reads, and what it says past that."""

from mfdemo.data.dataset import DataError
from mfdemo.pausing import checkpoint

FILE_MB = 500
UNPACKED_MB = 1000
SWELLING = 50  # times its own size that an archive may unpack to; but 50 MB is always allowed
LINE_BYTES = 1_000_000
PAIRS = 12_000_000  # counted before repeats are merged
COLUMNS = 20_000
CELLS = 20 * PAIRS
FILES = 5000
LARGEST_VALUE = 1e12
HOW_TO_CUT = "Keep some of the listeners, or only the listener, item and value columns."


class OverLimit(DataError):
    """It stops the whole reading, where another fault only has its own file left out."""


def require(amount: float, limit: int, name: str, unit: str, advice: str = HOW_TO_CUT) -> None:
    checkpoint()  # sizes are checked all along the way
    if amount > limit:
        raise OverLimit(f"{name} is over the limit of {limit:,} {unit}. {advice}")
