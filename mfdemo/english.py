"""Counting things in a sentence, and spelling names as an English keyboard would."""

import unicodedata
from collections.abc import Sequence

# Letters whose accent Unicode does not separate, and marks that keyboards type differently.
_LOOKALIKES = str.maketrans(
    dict(zip("øØłŁđĐı’–‐", "oOlLdDi'--", strict=True))
    | {"æ": "ae", "Æ": "Ae", "œ": "oe", "Œ": "Oe"}
)


def counted(number: int, noun: str) -> str:
    """1 row; 2,000 rows"""
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def unaccented(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.translate(_LOOKALIKES))
    return "".join(letter for letter in letters if not "\u0300" <= letter <= "\u036f")


def listed(things: Sequence[object], most: int = 8) -> str:
    """a, b, c and 12 more"""
    more = f" and {len(things) - most:,} more" if len(things) > most else ""
    return ", ".join(map(str, things[:most])) + more
