"""What a room rates."""

from mfdemo.data.ids import as_id
from mfdemo.room import limits
from mfdemo.room.limits import Refusal

# fmt: off
ARTISTS = (
    "Taylor Swift", "Beyoncé", "Billie Eilish", "Ed Sheeran", "Adele", "ABBA", "Michael Jackson",
    "Eminem", "Drake", "Kendrick Lamar", "The Beatles", "Queen", "Pink Floyd", "AC/DC", "Metallica",
    "Nirvana", "Green Day", "Coldplay", "Arctic Monkeys", "Daft Punk", "Avicii", "Bob Marley",
    "Bad Bunny", "Shakira", "BTS", "Johnny Cash", "Dolly Parton", "Aretha Franklin",
    "Louis Armstrong", "Mozart",
)
# fmt: on


def pasted(text: str) -> tuple[str, ...]:
    """One item on each line. Blank lines and repeats are dropped."""
    names = (as_id(" ".join(line.split())) for line in text.splitlines())
    items = tuple({name.casefold(): name for name in names if name}.values())
    if not limits.FEWEST_ITEMS <= len(items) <= limits.MOST_ITEMS:
        wanted = f"{limits.FEWEST_ITEMS} to {limits.MOST_ITEMS} different items, one on each line"
        raise Refusal(400, f"A room needs {wanted}. This list has {len(items):,}.")
    if len(longest := max(items, key=len)) > limits.LONGEST_NAME:
        raise Refusal(400, f"“{longest[:30]}…” is over {limits.LONGEST_NAME} characters long.")
    return items
