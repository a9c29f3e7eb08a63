"""Stage 4: from grids and their layouts to one `Data`, with a note for all that was left out."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mfdemo.data.dataset import About, Data, DataError, merge_repeats
from mfdemo.data.reading import limits
from mfdemo.data.reading.extract.ledger import Ledger
from mfdemo.data.reading.extract.long import long_table, names_in
from mfdemo.data.reading.extract.wide import wide_table
from mfdemo.data.reading.questions import Doubt, Question
from mfdemo.data.reading.tables import WIDE, Coded, Grid, Layout
from mfdemo.data.reading.words import CREDITS
from mfdemo.english import listed
from mfdemo.kernels.arrays import Floats

_ENCODINGS = "utf-8", "windows-1252", "windows-1250", "windows-1251", "gb18030", "shift_jis"
_GARBLED = r"[ÂÃ][¡-¿]|[¡-ÿ]{4}|[£¥¹¼¾]\pL|\pL[¿³±]\pL"


def from_each(tables: list[tuple[Grid, Layout]]) -> list[Ledger]:
    """Without a table whose rows are all in the largest, like a training set cut from it."""
    parts: list[Ledger] = []
    for grid, layout in tables:
        parts.append((wide_table if layout.form in WIDE else long_table)(grid, layout))
        limits.require(sum(len(part.values) for part in parts), limits.PAIRS, grid.file, "pairs")
    whole = max(parts, key=lambda part: len(part.values))
    if not len(whole.values):
        raise DataError(" ".join([f"{whole.grid.file} holds no plays or ratings.", *whole.notes]))
    parts = [part for part in parts if part is whole or not _is_copied(part, whole)]
    for part in parts:
        file, kind = part.grid.file, whole.layout.kind
        if part.layout.kind != kind:
            words = f"{file} and the {kind} of {whole.grid.file} can't be mixed."
            raise Question(words, Doubt.WHICH_FILE, file, {"form": "ignore"}, {"kind": kind})
    return parts


def _united(columns: list[Coded]) -> Coded:
    """One numbering for the ids of all files."""
    if len(columns) == 1:
        return columns[0]
    labels = pc.unique(pa.concat_arrays([column.labels for column in columns]))
    codes = [pc.index_in(column.labels, labels).to_numpy()[column.codes] for column in columns]
    return Coded(np.concatenate(codes), labels)


def _pairs(parts: list[Ledger]) -> tuple[Coded, Coded, Floats]:
    values = np.concatenate([part.values for part in parts]) if parts[1:] else parts[0].values
    return _united([p.listeners for p in parts]), _united([p.items for p in parts]), values


def _is_copied(part: Ledger, whole: Ledger) -> bool:
    if part.layout.form != "pairs" or part.layout.value is None or len(part.values) < 5:
        return False
    listeners, items, values = _pairs([whole, part])
    rows = pd.DataFrame({"listener": listeners.codes, "item": items.codes, "value": values})
    return bool(rows.duplicated()[len(whole.values) :].all())


def as_data(parts: list[Ledger], naming: list[tuple[Grid, Layout]], left_out: list[str]) -> Data:
    notes, names = [note for part in parts for note in part.notes] + left_out, dict[str, str]()
    for part in parts:
        _check_spelling(part)
        if part.layout.name is not None and not part.cells:
            names |= names_in(part.grid, part.layout, part.layout.name)
    for grid, layout in reversed(naming):
        names |= names_in(grid, layout, layout.value)
    listeners, items, values = _pairs(parts)
    ids = shown = pd.Index(items.labels.to_pandas())
    if names:
        shown = pd.Index([names.get(item, item) for item in ids.tolist()])
        if unnamed := sum(item not in names for item in ids.tolist()):
            notes.append(f"{unnamed:,} of {len(ids):,} items have no name, and show their id.")
    notes += [*_case_notes(listeners.labels), *_case_notes(items.labels)]
    files, layout = [part.grid.file for part in parts], parts[0].layout
    places = list(dict.fromkeys(file.split("/")[0] for file in files))
    places += [f"names from {grid.file}" for grid, _ in naming]
    credit = " ".join(filter(None, {CREDITS.get(file.split("/")[-1]) for file in files}))
    about = About(source=f"Read from {listed(places, 5)}.", item_word=layout.noun, credit=credit)
    table = pd.Index(listeners.labels.to_pandas()), ids, listeners.codes, items.codes, values
    return merge_repeats(Data(*table, str(layout.kind), shown, about=about, notes=tuple(notes)))


def _check_spelling(part: Ledger) -> None:
    file, guessed = part.grid.file, part.layout.separator and not part.layout.encoding
    for labels in (part.items.labels, part.listeners.labels) if guessed else ():
        if odd := labels.filter(pc.match_substring_regex(labels, _GARBLED)):
            words = f"{file}: “{str(odd[0])[:40]}” looks garbled. Which encoding is the file in?"
            tries = _ENCODINGS if {"Â", "Ã"} & {*str(odd[0])} else _ENCODINGS[1:]
            raise Question(words, Doubt.ENCODING, file, *({"encoding": e} for e in tries))


def _case_notes(ids: pa.Array) -> list[str]:
    if (lower := pc.utf8_lower(ids)).equals(ids) or len(pc.unique(lower)) == len(ids):
        return []
    twice = lower.filter(pa.array(lower.to_pandas().duplicated()))
    one, other = ids.filter(pc.equal(lower, twice[0]))[:2].to_pylist()
    return [f"“{one}” and “{other}” differ only in letter case. All such ids are kept apart."]
