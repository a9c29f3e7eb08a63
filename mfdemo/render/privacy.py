"""What a published file gives away about the people in its data."""

from collections.abc import Sequence
from dataclasses import replace
from string import ascii_uppercase

import pandas as pd

from mfdemo.data.dataset import Data
from mfdemo.english import counted


def without_ids(data: Data, shown: Sequence[int]) -> Data:
    """The listeners who are shown become Listener A, B and so on, whatever their row.

    File names and reading notes go too, since they can hold people's names.
    """
    if data.about.simulated:
        return data
    names = [f"#{number}" for number in range(len(data.listeners))]
    for letter, number in zip(ascii_uppercase, shown, strict=False):
        names[number] = f"Listener {letter}"
    about = replace(data.about, source=data.about.credit or "Supplied by this file's author.")
    return replace(data, listeners=pd.Index(names), about=about, notes=())


def revealed(data: Data, listeners: int, keep_ids: bool) -> str:
    if data.about.simulated:
        return "The data is simulated, so the file reveals nothing about anyone."
    words = data.words
    ids = "Their ids and your files' names are included."
    if not keep_ids:
        ids = "Ids are replaced, but a person can still be recognised by their taste."
    return (
        f"The file reveals the {words.item}s' names, totals and scores and, for "
        f"{counted(listeners, 'listener')}, their lists and some of what they {words.verb}. {ids}"
    )
