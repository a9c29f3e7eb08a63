"""Listening histories in JSON. Only artists' names are kept: exports hold IP addresses."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

import pyarrow as pa

from mfdemo.data.dataset import DataError
from mfdemo.data.reading import layouts
from mfdemo.data.reading.files import File
from mfdemo.data.reading.grid import Grid

_NEEDED = {key for path, length in layouts.HISTORY_KEYS for key in (*path, length)}
_DURATION = re.compile(r"\d+(\.\d*)?")
_SPACE = re.compile(r"\s*")
_DECODER = json.JSONDecoder(
    object_pairs_hook=lambda pairs: {key: value for key, value in pairs if key in _NEEDED}
)


def read(file: File, text: str) -> Grid | None:
    """A row for each play, or None for the other files that come with an export."""
    if file.path.name in layouts.NOT_LISTENS:
        return None
    artists: list[str] = []
    skipped: Counter[str] = Counter()
    recognised = False
    for record in _records(file.name, text):
        artist, length, known = _listen(record)
        recognised |= known
        if not isinstance(artist, str) or not artist.strip():
            skipped["has no artist (a podcast or a video)"] += 1
        elif artist == layouts.UNKNOWN_ARTIST:
            skipped[f"is by “{artist}”"] += 1
        elif _DURATION.fullmatch(str(length)) and float(length) < layouts.SHORTEST_PLAY_MS:
            skipped[f"played for under {layouts.SHORTEST_PLAY_MS // 1000} seconds"] += 1
        else:
            artists.append(artist.encode(errors="replace").decode())
    if recognised:
        return Grid(file.name, [pa.array(artists, pa.string())], ["artist"], skipped=dict(skipped))
    if file.packed or (not skipped and re.search(layouts.EXPORT_NAMES, file.name)):
        return None
    raise DataError(
        f"{file.name} holds no Spotify or ListenBrainz listens. Save other tables as CSV."
    )


def _records(name: str, text: str) -> Iterator[Any]:
    """The entries of a JSON array, or of JSON lines."""
    position = 0
    while (space := _SPACE.match(text, position)) and space.end() < len(text):
        try:
            value, position = _DECODER.raw_decode(text, space.end())
        except json.JSONDecodeError as error:
            raise DataError(f"{name}, line {error.lineno:,}: broken JSON ({error.msg}).") from None
        except (RecursionError, ValueError):
            raise DataError(f"{name} is not a listening history.") from None
        yield from value if isinstance(value, list) else [value]


def _listen(record: Any) -> tuple[Any, Any, bool]:
    """(artist, milliseconds played, whether the record has a known layout)"""
    for path, length in layouts.HISTORY_KEYS:
        if isinstance(record, dict) and (length or path[0]) in record:
            artist: Any = record
            for key in path:
                artist = artist.get(key) if isinstance(artist, dict) else None
            return artist, record.get(length), True
    return None, None, False


def owners(names: list[str]) -> list[str]:
    """Whose history each file is.

    Numbered files in one place are one person's. A name that comes again is someone else's.
    """
    seen: Counter[str] = Counter()
    people = []
    for name in names:
        seen[name] += 1
        place = re.sub(layouts.EXPORT_FOLDERS, "", re.sub(layouts.EXPORT_NAMES, "", name))
        path = PurePosixPath(place.strip("/_- ") or "Listener")
        person = re.sub(r"(?i)\.(zip|jsonl?|[ct]sv|txt|xlsx)(?=/|$)", "", str(path))
        # Browsers save a second file of the same name as "name (1).json".
        copy = re.search(r" \((\d+)\)\.\w+$", name) if place != name else None
        number = seen[name] + (int(copy[1]) if copy else 0)
        people.append(person if number == 1 else f"{person} {number}")
    return people
