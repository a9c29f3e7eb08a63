"""Working out what each column of a grid means."""

import re
from collections.abc import Sequence
from dataclasses import replace

from mfdemo.data.reading import layouts as known
from mfdemo.data.reading import wide
from mfdemo.data.reading.grid import Grid
from mfdemo.data.reading.header import Layout, Rows, find_header, is_unnamed, repeats, shapes_of
from mfdemo.data.reading.layouts import plain

FORMS = {
    "pairs": "A row for each listener and item",
    "listeners_as_rows": "A row for each listener",
    "items_as_rows": "A row for each item",
    "history": "One person's listening",
    "names": "Names of the items",
    "ignore": "Leave this file out",
}
WIDE = ("listeners_as_rows", "items_as_rows")
_NOUNS = ("artist", "song", "track", "album", "movie", "film", "book")
_FEW_COLUMNS = 5


def guess(grid: Grid, header: bool | None = None, form: str | None = None) -> Layout:
    """The likeliest layout, given whatever the user has already said."""
    layout = _with_roles(find_header(grid, header))
    named = None not in (layout.listener, layout.item, layout.value)
    if named and form in (None, "pairs") and len(layout.columns) <= _FEW_COLUMNS:
        return _complete_pairs(layout, [], [])  # the usual case needs no look at the cells
    body = [row for row in grid.head[layout.start :] if any(row)]
    shapes = shapes_of(body) or ["blank"] * len(layout.columns)
    return (
        _by_names(layout, shapes, body, form) if layout.header else _by_shapes(layout, shapes, form)
    )


def _find(layout: Layout, candidates: Sequence[str]) -> int | None:
    positions = {plain(name): n for n, name in enumerate(layout.columns)}
    return next((positions[name] for name in candidates if name in positions), None)


def kind_named(column: str) -> str | None:
    name = plain(column)
    return "plays" if name in known.PLAYS else "ratings" if name in known.RATING else None


def _with_roles(layout: Layout) -> Layout:
    """Fill in the roles that the column names give away."""
    value = _find(layout, known.ALL_VALUES)
    kind = None if value is None else kind_named(layout.columns[value])
    # People rate songs, but a log of plays is counted by artist.
    texts = known.SONG + known.ARTIST if kind == "ratings" else known.ARTIST + known.SONG
    item = _find(layout, known.ITEM_ID + known.ITEM + texts)
    noun = "" if item is None else re.sub("(id|name|title|s)$", "", plain(layout.columns[item]))
    name = None
    if item is not None and plain(layout.columns[item]) in known.ITEM_ID:
        titles = () if noun == "artist" else ("title",)
        name = _find(layout, (f"{noun}name", f"{noun}title", noun, *titles))
    return replace(
        layout,
        listener=_find(layout, known.LISTENER + known.PERSON),
        item=item,
        value=value,
        name=name,
        kind=kind,
        noun=noun if noun in _NOUNS else "item",
    )


def _by_names(layout: Layout, shapes: list[str], body: Rows, form: str | None) -> Layout:
    spare = [
        n
        for n, name in enumerate(layout.columns)
        if plain(name) not in known.ALL_NAMES
        and plain(name) not in known.NOT_VALUES
        and not is_unnamed(layout, n)
        and shapes[n] not in ("stamp", "time")
    ]
    numeric = [n for n in spare if shapes[n] == "number"]
    form = form or _form(layout, body, spare, numeric)
    if form == "names":
        key, title = _find(layout, known.KEY), _find(layout, known.NAME)
        return replace(layout, form=form, item=key or 0, value=1 if title is None else title)
    if form in WIDE:
        return wide.as_wide(layout, form, body)
    if form == "history":
        artist = _find(layout, known.ARTIST) or 0
        return replace(layout, form=form, item=artist, name=None, noun="artist")
    return _complete_pairs(replace(layout, form=form), spare, numeric)


def _is_time(column: str) -> bool:
    return plain(column) in known.TIME


def _form(layout: Layout, body: Rows, spare: list[int], numeric: list[int]) -> str:
    keyed = _find(layout, known.KEY) == 0 and _find(layout, known.NAME) is not None
    unrated = _find(layout, known.LISTENER) is None and layout.value is None
    if keyed and unrated and (len(numeric) < 2 or _find(layout, ["title"])):
        return "names"
    label, artist = wide.label_column(layout, body), _find(layout, known.ARTIST)
    # A song can be called "Stars" or "Track", so many columns of numbers outweigh one name.
    surely_wide = len(numeric) >= _FEW_COLUMNS and not repeats(body, label)
    if not surely_wide:
        if layout.listener is not None and layout.item is not None:
            return "pairs"
        if artist is not None and len(numeric) < 2 and (artist == 0 or len(spare) != 1):
            return "history"
        untimed = sum(not _is_time(name) for name in layout.columns)
        triples = untimed == 3 and repeats(body, 0) and not _is_time(layout.columns[0])
        one_value = layout.value is not None and len(numeric) < 2
        if triples or one_value or len(wide.answer_columns(layout, body)) < 2:
            return "pairs"
    holds_items = layout.item == label or (is_unnamed(layout, label) and not wide.is_survey(layout))
    return "items_as_rows" if holds_items else "listeners_as_rows"


def _complete_pairs(layout: Layout, spare: list[int], numeric: list[int]) -> Layout:
    """Give the roles that no name settled to the remaining columns, where only one way fits."""
    missing = [role for role in ("listener", "item") if getattr(layout, role) is None]
    rivals = [name for name in layout.columns if plain(name) in known.ALL_VALUES]
    if len(rivals) > 1:
        layout = layout.asking(
            f"Which column holds the value: {' or '.join(rivals)}?", about_value=True
        )
    if layout.value is None and len(spare) > len(missing):
        if len(numeric) > 1 and not (len(spare) == len(missing) + 1 and spare[-1] in numeric):
            options = " or ".join(layout.columns[n] for n in numeric)
            layout = layout.asking(
                f"Which column holds the value: {options}, or none?", about_value=True
            )
        elif numeric:
            layout = replace(layout, value=numeric[-1])
        elif len(layout.columns) == 3 and not missing:
            layout = layout.asking(
                f"Does {layout.columns[spare[0]]} hold the value?", about_value=True
            )
    labels = [n for n in spare if n != layout.value]
    if missing and len(labels) != len(missing):
        return layout.asking(f"Which column is the {' and which the '.join(missing)}?")
    return replace(layout, **dict(zip(missing, labels, strict=False)))  # type: ignore[arg-type]


def _by_shapes(layout: Layout, shapes: list[str], form: str | None) -> Layout:
    layout = replace(layout, form=form or "pairs")
    if form in WIDE:
        return layout.asking("A wide table needs a header that names its columns.")
    signature = " ".join(shapes)
    for entry in known.HEADERLESS:
        if form in (None, entry.form) and re.fullmatch(f"(?:{entry.shapes})( blank)*", signature):
            roles = {role: n for n, role in enumerate(entry.roles.split()) if role != "-"}
            return replace(layout, form=entry.form, kind=entry.kind, noun=entry.noun, **roles)  # type: ignore[arg-type]
    if form in ("history", "names", "ignore"):
        return replace(layout, item=0, value=1 if form == "names" else None)
    return layout.asking(
        "Which columns are the listener, the item and the value?", about_value=True
    )
