"""Working out what each column of a grid means."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from mfdemo.data.dataset import DataError
from mfdemo.data.reading import layouts as known
from mfdemo.data.reading.grid import Grid, used_width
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
_TITLE_ROWS = 30
_SHAPE = re.compile("|".join(f"(?P<{name}>{shape})" for name, shape in known.SHAPES.items()))
_ALL_ITEMS = known.ITEM_ID + known.ITEM + known.ARTIST + known.SONG
_ALL_VALUES = known.PLAYS + known.RATING + known.VALUE
_ALL_NAMES = frozenset(known.LISTENER + known.PERSON + _ALL_ITEMS + _ALL_VALUES + known.TIME)


@dataclass(frozen=True)
class Layout:
    """How one grid is read. Columns are positions; None means there is none, or not yet known."""

    columns: tuple[str, ...]
    start: int  # the first row of data
    header: bool
    form: str = "pairs"
    listener: int | None = None
    item: int | None = None
    value: int | None = None  # in a names file, the name
    name: int | None = None  # the item's name, beside its id
    answers: tuple[int, ...] = ()  # the value columns of a wide table
    survey: bool = False  # each row is a different person, and answers may be words
    kind: str | None = None  # None: decide from the values
    zero_is_blank: bool | None = None  # None: yes for plays, no for ratings
    decimal: str | None = None
    person: str = "You"
    noun: str = "item"
    skip_bad_rows: bool = False
    question: str = ""  # what must be settled before this grid can be read


def shape_of(cells: Sequence[str]) -> str:
    """The commonest shape among a column's cells."""
    matches = (_SHAPE.fullmatch(cell) for cell in cells[:40] if cell)
    shapes = Counter(str(match.lastgroup) if match else "text" for match in matches)
    return shapes.most_common(1)[0][0] if shapes else "blank"


def guess(grid: Grid, header: bool | None = None, form: str | None = None) -> Layout:
    """The likeliest layout, given whatever the user has already said."""
    layout = _find_header(grid, header)
    if layout.header and form is None and (certain := _plainly_pairs(layout)):
        return certain
    body = [row for row in grid.head[layout.start :] if any(row)]
    shapes = [shape_of(cells) for cells in zip(*body, strict=True)] or ["blank"] * len(
        layout.columns
    )
    if not layout.header:
        return _by_shapes(layout, shapes, form)
    return _by_names(layout, shapes, body, form)


def _find_header(grid: Grid, header: bool | None) -> Layout:
    if grid.names is not None:
        named = header if header is not None else not all(name.isdigit() for name in grid.names)
        return Layout(_distinct(grid.names if named else [""] * len(grid.names)), 0, named)
    rows = grid.head[:_TITLE_ROWS]
    filled = [n for n, row in enumerate(rows) if sum(map(bool, row)) > 1]
    if not filled:
        filled = [n for n, row in enumerate(rows) if any(row) and plain(row[0]) in known.ARTIST]
    if not filled:
        raise DataError(
            f"{grid.file} has fewer than two columns. It needs a listener and an item on each "
            "row, separated by a comma, semicolon, tab or bar."
        )
    # A header either holds known names, or is the first full row and unlike the rows below it.
    width = max(used_width(rows[n]) for n in filled if n not in grid.odd_rows or n == filled[0])
    full = next((n for n in filled if used_width(rows[n]) == width), filled[0])
    naming = (n for n in filled if n <= full and _names_columns(rows[n], n == full))
    at = next(naming, full if header or _unlike_body(rows[full], grid.head[full + 1 :]) else None)
    if at is None or header is False:
        return Layout(_distinct([""] * len(rows[0])), filled[0], False)
    return Layout(_distinct(rows[at]), at + 1, True)


def _names_columns(row: Sequence[str], full: bool) -> bool:
    names = [plain(cell) for cell in row]
    hits = len(_ALL_NAMES.intersection(names))
    return hits >= 2 or (full and names[0] in _ALL_NAMES and not row[0].endswith(":"))


def _unlike_body(row: Sequence[str], body: Sequence[Sequence[str]]) -> bool:
    shapes = [shape_of(cells) for cells in zip(*body, strict=True)]
    margin = next((n for n, shape in enumerate(shapes) if shape != "blank" or row[n]), 0)
    if margin:
        return _unlike_body(row[margin:], [cells[margin:] for cells in body])
    empty_corner = not row[0] and sum(map(bool, row)) == used_width(row) - 1 > 1
    if empty_corner and shapes[:1] != ["blank"] and not {"stamp", "time"} & set(shapes):
        return not _triples(shapes, body) or shape_of(row) == "text"
    typed = [
        cell for cell, shape in zip(row, shapes, strict=False) if shape not in ("text", "blank")
    ]
    return (
        bool(typed) and all(shape_of([cell]) in ("text", "blank") for cell in typed) and any(typed)
    )


def _distinct(names: Sequence[str]) -> tuple[str, ...]:
    seen: Counter[str] = Counter()
    distinct = []
    for position, given in enumerate(names):
        name = given or f"column {position + 1}"
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return tuple(distinct)


def is_unnamed(layout: Layout, column: int) -> bool:
    return layout.columns[column] == f"column {column + 1}"


def _find(layout: Layout, candidates: Sequence[str], but: Sequence[int | None] = ()) -> int | None:
    positions = {plain(name): n for n, name in enumerate(layout.columns) if n not in but}
    return next((positions[name] for name in candidates if name in positions), None)


def kind_named(column: str) -> str | None:
    name = plain(column)
    return "plays" if name in known.PLAYS else "ratings" if name in known.RATING else None


def _with_roles(layout: Layout) -> Layout:
    """Fill in the roles that the column names give away."""
    value = _find(layout, _ALL_VALUES)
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
        noun=noun
        if noun in ("artist", "song", "track", "album", "movie", "film", "book")
        else "item",
    )


def _plainly_pairs(layout: Layout) -> Layout | None:
    """The usual case, which needs no look at the cells."""
    layout = _with_roles(layout)
    if layout.listener is None or layout.item is None or layout.value is None:
        return None
    rivals = [name for name in layout.columns if kind_named(name) or plain(name) in known.VALUE]
    if len(rivals) > 1:
        return replace(layout, question=f"Which column holds the value: {' or '.join(rivals)}?")
    return layout


def _by_names(
    layout: Layout, shapes: list[str], body: Sequence[Sequence[str]], form: str | None
) -> Layout:
    layout = _with_roles(layout)
    names = [plain(name) for name in layout.columns]
    spare = [
        n
        for n, name in enumerate(names)
        if name not in _ALL_NAMES
        and not is_unnamed(layout, n)
        and shapes[n] not in ("stamp", "time")
    ]
    numeric = [n for n in spare if shapes[n] == "number"]
    survey = names[0] in known.TIME or any(name.endswith("]") for name in layout.columns)
    title = _find(layout, known.NAME)
    key, artist = _find(layout, (*known.ITEM_ID, "id")), _find(layout, known.ARTIST)

    if form is None:
        listed = _find(layout, known.LISTENER) is not None
        answers = _answer_columns(layout, body, survey)
        if (
            key == 0
            and title is not None
            and not listed
            and layout.value is None
            and (len(numeric) < 2 or "title" in names)
        ):
            form = "names"
        elif layout.listener is not None and layout.item is not None:
            form = "pairs"
        elif artist is not None and len(numeric) < 2 and (artist == 0 or len(spare) != 1):
            form = "history"
        elif len(answers) > 1 and layout.value is None and not _triples(shapes, body):
            label = _label_column(layout, body)
            holds_items = layout.item == label or (is_unnamed(layout, label) and not survey)
            form = "items_as_rows" if holds_items else "listeners_as_rows"
        else:
            form = "pairs"

    if form == "names":
        return replace(layout, form=form, item=key or 0, value=1 if title is None else title)
    if form in WIDE:
        return _wide(layout, form, body, survey)
    if form == "history":
        return replace(layout, form=form, item=artist or 0, name=None, noun="artist")
    return _complete_pairs(replace(layout, form=form), spare, numeric)


def _triples(shapes: list[str], body: Sequence[Sequence[str]]) -> bool:
    """Three columns whose first repeats: a wide table has each row's label once."""
    return len(shapes) == 3 and len({row[0] for row in body}) < len(body) and shapes[0] != "time"


def _complete_pairs(layout: Layout, spare: list[int], numeric: list[int]) -> Layout:
    """Give the roles that no name settled to the remaining columns, where only one way fits."""
    missing = [role for role in ("listener", "item") if getattr(layout, role) is None]
    if layout.value is None and len(spare) > len(missing):
        if len(numeric) > 1 and not (len(spare) == len(missing) + 1 and spare[-1] in numeric):
            options = " or ".join(layout.columns[n] for n in numeric)
            layout = replace(layout, question=f"Which column holds the value: {options}, or none?")
        elif numeric:
            layout = replace(layout, value=numeric[-1])
        elif len(layout.columns) == 3 and not missing:
            layout = replace(layout, question=f"Does {layout.columns[spare[0]]} hold the value?")
    labels = [n for n in spare if n != layout.value]
    if missing and len(labels) != len(missing):
        return replace(layout, question=f"Which column is the {' and which the '.join(missing)}?")
    return replace(layout, **dict(zip(missing, labels, strict=False)))  # type: ignore[arg-type]


def _label_column(layout: Layout, body: Sequence[Sequence[str]]) -> int:
    """The column of a wide table that names its rows: by its heading, its text, or its place."""
    shapes = [shape_of(cells) for cells in zip(*body, strict=True)]
    filled = [n for n, shape in enumerate(shapes) if shape != "blank"]
    named = [n for n in (layout.listener, layout.item) if n is not None]
    first_is_label = filled and (
        is_unnamed(layout, filled[0]) or len({row[filled[0]] for row in body}) == len(body)
    )
    texts = [n for n in filled if shapes[n] == "text"]
    corner = [n for n in texts if is_unnamed(layout, n)]
    return (named + corner + (filled if first_is_label else texts) + filled + [0])[0]


def _grid_questions(layout: Layout) -> tuple[int, ...]:
    """A form's "Question [Item]" columns, unless they are a few titles among plain ones."""
    found = tuple(
        n for n, name in enumerate(layout.columns) if re.search(r"\s\[.*\]$|^\[.*\]$", name)
    )
    is_form = plain(layout.columns[0]) in known.TIME or len(found) >= max(
        len(layout.columns) - 3, 2
    )
    return found if is_form else ()


def _answer_columns(layout: Layout, body: Sequence[Sequence[str]], survey: bool) -> tuple[int, ...]:
    if survey and (questions := _grid_questions(layout)):
        return questions

    def holds_answers(column: int) -> bool:
        cells = [row[column] for row in body if plain(row[column]) not in known.NO_ANSWER]
        if is_unnamed(layout, column) or shape_of(cells) in ("time", "stamp"):
            return False
        return not cells or any(re.match(r"[-+−]?[.,]?\d(?!.*@)", cell) for cell in cells)

    label = _label_column(layout, body)
    labels = known.LISTENER + known.PERSON + known.TIME + known.SUMMARY
    return tuple(
        n
        for n in range(len(layout.columns))
        if n != label and plain(layout.columns[n]) not in labels and holds_answers(n)
    )


def _wide(layout: Layout, form: str, body: Sequence[Sequence[str]], survey: bool) -> Layout:
    answers = _answer_columns(layout, body, survey)
    survey = (
        survey
        and form == "listeners_as_rows"
        and (
            plain(layout.columns[0]) in known.TIME
            or all(layout.columns[n].endswith("]") for n in answers)
        )
    )
    label: int | None = _label_column(layout, body)
    if survey:
        others = [n for n in range(len(layout.columns)) if n not in answers]
        asks = (
            n
            for wanted in ("nick|pseudonym|alias", "name|listener|student|who", "mail")
            for n in others
            if re.search(wanted, plain(layout.columns[n]))
        )
        label = next(asks, None)
    by_listener = form == "listeners_as_rows"
    return replace(
        layout,
        form=form,
        answers=answers,
        survey=survey,
        value=None,
        name=None,
        listener=label if by_listener else None,
        item=None if by_listener else label,
        kind="ratings" if survey else None,
        noun="item" if by_listener else layout.noun,
    )


def _by_shapes(layout: Layout, shapes: list[str], form: str | None) -> Layout:
    layout = replace(layout, form=form or "pairs")
    if form in WIDE:
        return replace(layout, question="A wide table needs a header that names its columns.")
    signature = " ".join(shapes)
    for entry in known.HEADERLESS:
        if form in (None, entry.form) and re.fullmatch(f"(?:{entry.shapes})( blank)*", signature):
            roles = {role: n for n, role in enumerate(entry.roles.split()) if role != "-"}
            return replace(layout, form=entry.form, kind=entry.kind, noun=entry.noun, **roles)  # type: ignore[arg-type]
    if form in ("history", "names", "ignore"):
        return replace(layout, item=0, value=1 if form == "names" else None)
    return replace(layout, question="Which columns are the listener, the item and the value?")
