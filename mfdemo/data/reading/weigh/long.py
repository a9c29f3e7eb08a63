"""Readings with a row for each pair, play or name, and the evidence for each."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product

from mfdemo.data.reading.tables import Layout
from mfdemo.data.reading.weigh.columns import Candidate, Column, Sample, Shape, named, place
from mfdemo.data.reading.words import ITEMS, KINDS, VALUES, Role, words_of

Chosen = Mapping[str, Column | None]  # the roles that the user has given to columns
_NOUNS = "artist", "song", "track", "album", "movie", "film", "book", "game"


def _items(table: Sample, columns: list[Column], *roles: Role) -> list[Column]:
    """People rate songs, but plays are counted by artist. An id with gaps yields to a name."""
    rated = named(table.values, Role.RATING)
    found = named(columns, *roles, Role.SONG if rated else Role.ARTIST, Role.ARTIST, Role.SONG)
    sizes = {c: c.distinct if rated else c.filled for c in found}  # the finest, or the fullest
    best = [c for c in found if sizes[c] >= 0.9 * max(sizes.values()) and c.shape is not Shape.CODE]
    return (best or found)[:1]


def _labels(columns: list[Column]) -> Iterator[Column]:
    """The columns with no telling name that could hold listeners or items."""
    for n, column in enumerate(columns[:30]):
        never = [Shape.BLANK, Shape.TIME, Shape.LINK, *([Shape.STAMP] if n > 1 else [])]
        counts = (column.counts_rows and not n) or (column.holds_years and (n or column.name))
        unfit = column.shape in never or column.has_fractions or counts
        beside_its_name = n > 0 and len(columns) > 3 and column.shape is Shape.CODE
        if column.role in (None, Role.ID, Role.PERSON) and not (unfit or beside_its_name):
            yield column


def _layout(table: Sample, item: Column, value: Column | None) -> Layout:
    noun = next((noun for noun in _NOUNS if item.role and noun in item.name.lower()), "item")
    names = named(table.columns, *([Role.ARTIST] if noun == "artist" else [Role.ITEM, Role.SONG]))
    names = [c for c in names if c.pairs_with(item) <= 1.1 * item.distinct]
    kind = KINDS.get(value.role or Role.VALUE) if value else "plays"
    layout = replace(table.base, item=item.position, value=place([value]), kind=kind, noun=noun)
    return replace(layout, name=place(names)) if item.role in (Role.ITEM_ID, Role.ID) else layout


def plainly_named(table: Sample) -> Candidate | None:
    who, item, value = table.columns
    plain = who.role is Role.LISTENER and item.role in ITEMS and value.role in VALUES
    return Candidate(replace(_layout(table, item, value), listener=0), 14) if plain else None


def pairs(table: Sample, chosen: Chosen, scale: list[Column]) -> Iterator[Candidate]:
    """`scale` holds the columns that a wide reading would take as its values."""
    columns, labels = table.columns, list(_labels(table.columns))
    amounts = [c for c in table.amounts if not c.role and c.given.any()]
    small = [c for c in amounts if c.given.max() <= 10 and c.repeats]
    tries: dict[str, Sequence[Column | None]] = {
        "listener": named(columns, Role.LISTENER)[:1] or labels[:5],
        "item": _items(table, columns, Role.ITEM_ID, Role.ITEM) or labels[:5],
        "value": table.values if table.values else [*amounts[:5], None],
    } | {role: [column] for role, column in chosen.items()}
    for who, item, value in product(*tries.values()):
        if who is None or item is None or len({who, item, value}) < 3:
            continue
        spare = [c for c in labels if c not in (who, item, value)]
        # A column "listeners" or "members" may be a count of them.
        knows_who = who.role is Role.LISTENER and (who.repeats or not who.name.endswith("s"))
        knows_item, twice = item.role in ITEMS, who.pairs_with(item) < 0.85 * who.filled
        guessed = value and not value.role
        after_item = [column for column in amounts if column.position > item.position]
        clues = [
            (4, knows_who),
            (4, knows_item),
            (4 if value and value.role else 0.5, value),
            (2, who.role is Role.PERSON and who.repeats),
            (2, item.role is Role.ID),
            # The usual order is the listener, the item and the value.
            (2, not knows_who and who in labels[:1] and who.repeats and who.distinct > 1),
            (1, who.position < item.position and not (guessed and value is columns[0])),
            (1, all(c.position > item.position for c in spare)),
            (1.5, guessed and [value] in (amounts, after_item)),
            # A listener has several items, and each pair has one value, which is its own.
            (-2, not knows_item and (item.follows(who) or (scale and who.distinct == who.filled))),
            (-2, knows_item and not (knows_who or item.repeats or who.position < item.position)),
            (-3, not knows_who and who.filled < 0.75 * item.filled and who.filled > 5),
            (-2, twice and value and (guessed or not knows_item)),
            (-2, guessed and value and value.follows(item, who)),
            (-3, not (who.role or item.role or who.position) and _look_swapped(who, item)),
        ]
        few = [c for c in spare if c.shape is Shape.TEXT and c.distinct <= 5]
        unique = who.distinct == who.filled and item.distinct == item.filled
        several = who.filled - who.distinct > 1 or not table.dated  # one may send a form twice
        on_scale = item in scale and (not knows_item or len(scale) >= 4)
        objections = {
            "no listener or item comes twice": unique and not (knows_who and knows_item),
            "its items look like values": on_scale and not (who.repeats and several),
            "its listeners look like values": who.position and who in scale and scale[2:],
            "nothing says which columns matter": not (knows_who or knows_item) and spare[1:],
            "it looks like prose": table.base.separator == " " and table.texts == columns,
            "no listener has a second item": not knows_item and who.distinct == who.filled and few,
            "a column may hold opinions in words": few and len(columns) == 3,
            "its listeners look like ratings": who in small and not (value or knows_who) and spare,
        }
        sorts = [c for c in few if value and twice and c.distinct > 1 and not c.follows(item, who)]
        layout = replace(_layout(table, item, value), listener=who.position, sorts=place(sorts))
        hashed = not table.base.header and who.shape is Shape.CODE  # as in the public play counts
        yield Candidate.of(replace(layout, kind="plays") if hashed else layout, clues, objections)


def _look_swapped(who: Column, item: Column) -> bool:
    """Titles have capitals and spaces, where handles have none."""
    marks = [len(re.findall("[A-Z][a-z]| ", "".join(c.cells))) / len(c.cells) for c in (who, item)]
    return item.shape is Shape.TEXT and marks[0] - marks[1] > 0.8 and who.filled > 3


def history(table: Sample, chosen: Chosen, scale: list[Column]) -> Iterator[Candidate]:
    """One person's rows: there is no column of listeners."""
    columns, played = table.columns, named(table.columns, Role.PLAYED)
    texts = [*table.texts, *named(columns, Role.ARTIST)]
    found = _items(table, texts) or named(texts, Role.ITEM, Role.PERSON)
    item, last = chosen.get("item") or [*found, *columns][0], columns[-1]
    scrobbles = not table.base.header and len(columns) == 4 and last.shape is Shape.TIME
    music = item.role is Role.ARTIST or (scrobbles and item in texts)
    log = table.timed and item.role is Role.SONG
    values = [c for c in table.values if c.shape is Shape.NUMBER]
    for value in [chosen["value"]] if "value" in chosen else values if values else [None]:
        layout = replace(_layout(table, item, value), form="history", played=place(played))
        clues = [
            (6 if music else 5, True),
            (2, played or table.timed or table.own or (music and named(columns, Role.SONG))),
            (-1 if item.repeats and not named(columns, Role.SONG) else 3, value),
            # Under no header, only an exporter of scrobbles writes "31 Jan 2021".
            (-4, scrobbles and not re.search("[a-z]{2}", "".join(last.cells))),
        ]
        averages = value and layout.kind == "ratings" and (value.given % 0.5).any()
        objections = {
            "it has a column of listeners": named(columns, Role.LISTENER),
            "no column names the items": not (found or music or "item" in chosen),
            "it holds no plays or ratings": not (music or value or log),
            "its ratings look like averages": averages and not table.own,
            "several columns share a scale": value in scale and scale[2:] and not table.own,
        }
        yield Candidate.of(replace(layout, noun="artist") if music else layout, clues, objections)


def names(table: Sample, chosen: Chosen) -> Iterator[Candidate]:
    """An id and a name for each item. Other files show which of these readings is right."""
    columns, texts = table.columns, [c for c in table.texts if c.distinct > 0.4 * c.filled]
    titles = [*named(texts, Role.ITEM, Role.SONG, Role.PERSON, Role.ARTIST), *texts]
    ids = [c for c in columns if c.role in (Role.ITEM_ID, Role.ID) or words_of(c.name) == ["id"]]
    for key in [chosen["item"]] if "item" in chosen else dict.fromkeys([*ids, *columns[:2]]):
        title = chosen.get("value") or next((c for c in titles if c not in (key, *ids)), None)
        if key and title and key.role is not Role.LISTENER:
            plain = (key in ids and title.role) or (
                0 < len(key.given) == key.distinct and not key.name
            )
            plain = plain and not (key.position or key.repeats or title.repeats)
            others = table.values or table.timed or named(columns, Role.LISTENER)
            layout = replace(table.base, form="names", item=key.position, value=title.position)
            clues = [(8 if key in ids else 7, True), (-3, others)]
            yield Candidate.of(layout, clues, {"it has no ids": not plain})
