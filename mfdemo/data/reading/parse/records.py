"""JSON. Only the fields that are needed are kept: listening exports hold IP addresses."""

import json
import re
from functools import lru_cache
from typing import Any

import pyarrow as pa

from mfdemo.data.dataset import DataError
from mfdemo.data.ids import cell_text
from mfdemo.data.reading import limits
from mfdemo.data.reading.tables import File, Grid
from mfdemo.data.reading.words import ITEMS, VALUES, Role, role_of

# The key that marks a listen → the key of its artist. Spotify twice, ListenBrainz, Last.fm.
_LISTENS = {"msPlayed": "artistName", "ms_played": "master_metadata_album_artist_name"}
_LISTENS |= {"track_metadata": "track_metadata", "artist": "artist"}
_NOT_LISTENS, _SPACE = ("feedback.jsonl", "pinned_recording.jsonl"), re.compile(r"\s*")


def read(file: File) -> Grid:
    """A row for each object that is a listen, or that names a listener and an item."""
    nothing = DataError(f"{file.name} holds no listens, and no records of a listener and an item.")
    if file.name.endswith(_NOT_LISTENS) or b'":' not in file.content[:10_000].replace(b" ", b""):
        raise nothing
    limits.require(sum(map(file.content.count, b"[{")), limits.PAIRS, file.name, "objects")
    tables, patience = dict[tuple[str, ...], list[list[str]]](), 1000

    def take(record: dict[str, Any]) -> str | None:
        """Called for inner objects first. They shrink to the name that they hold."""
        nonlocal patience
        columns, keys = _fields(tuple(record))
        patience += 50 if keys else -1
        if patience < 0:
            raise nothing
        if keys:
            tables.setdefault(columns, []).append([cell_text(record.get(key)) for key in keys])
        return record.get("artist_name") or record.get("#text") or record.get("name")

    text, position = file.content.decode("utf-8-sig", "replace"), 0
    decoder = json.JSONDecoder(object_hook=take)
    try:
        while (space := _SPACE.match(text, position)) and space.end() < len(text):
            position = decoder.raw_decode(text, space.end())[1]  # JSON lines hold many values
    except json.JSONDecodeError as error:
        raise DataError(f"{file.name}, line {error.lineno:,}: broken JSON.") from None
    except (RecursionError, ValueError):
        raise nothing from None
    if len(tables) != 1:
        raise DataError(f"{file.name} holds records of several sorts.") if tables else nothing
    ((columns, rows),) = tables.items()
    utf8 = ([cell.encode(errors="replace") for cell in cells] for cells in zip(*rows, strict=True))
    return Grid(file.name, [pa.array(cells, pa.string()) for cells in utf8], list(columns))


@lru_cache(100)
def _fields(keys: tuple[str, ...]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The columns that an object with these keys gives, and the keys that hold them."""
    wanted = [(Role.LISTENER,), ITEMS, VALUES]
    found = [[key for key in sorted(keys) if role_of(key) in roles] for roles in wanted]
    marks = [mark for mark in _LISTENS if mark in keys]
    if found[0] and found[1] and marks in ([], ["artist"]):
        columns = tuple(key for group in found for key in group)
        return columns, columns
    if marks and not found[2]:
        return ("artist", "ms_played"), (_LISTENS[marks[0]], marks[0] if "ms" in marks[0] else "")
    return (), ()
