"""Random tables, written in every layout, dialect and spelling, with what they must read as."""

import csv
import io
from typing import NamedTuple

import numpy as np

PEOPLE = "Otter Wren Moth Fox Lynx Heron Vole Newt Crow Hare Toad Swift Zoë Émile Pike Gull".split()  # noqa: SIM905
TITLES = [
    "Low Tide", "Glass Harbour", "Night Bus", "Owl Post", "Tin Farm", "Paper Moons [Album]",
    "Café Noir", "Earth, Wind", "7 Boats", "Kite Wars; Reprise", 'The "Odd" Hal', "Stars",
    "Time", "Total Eclipse", "Moon Miner", "Year of the Crab", "Salt | Rust",
]  # fmt: skip
LISTENER = ["user", "User ID", "userId", "LISTENER", "student", "user_id:token", "Name", "wer"]
ITEM = ["item", "Song", "movieId", "track_name", "Title", "game_id", "anime_id", "was"]
VALUE = {
    "ratings": ["rating", "Stars", "My Score", "rating:float", "wie"],
    "plays": ["plays", "Play Count", "listen_count", "weight", "wie oft"],
}


class Table(NamedTuple):
    content: bytes
    kind: str
    cells: dict
    layout: str


def random_table(seed):
    rng = np.random.default_rng(seed)

    def pick(options):
        return options[rng.integers(len(options))]

    layout = pick(["pairs", "pairs", "bare pairs", "listeners as rows", "items as rows", "form"])
    kind = "ratings" if layout == "form" else pick(["ratings", "plays"])
    people = list(map(str, rng.permutation(PEOPLE)[: rng.integers(6, 16)]))
    items = list(map(str, rng.permutation(TITLES)[: rng.integers(4, 14)]))
    if "pairs" in layout and rng.random() < 0.5:
        items = list(map(str, rng.choice(np.arange(100, 900), len(items), replace=False)))
    if layout not in ("form", "items as rows") and rng.random() < 0.4:
        people = list(map(str, rng.choice(np.arange(3000, 90_000), len(people), replace=False)))
    shape, separator = (len(people), len(items)), pick(",,;\t|")
    scale = pick([np.arange(1, 6), np.arange(1, 11), np.arange(1, 11) / 2])
    values = rng.choice(scale, shape) if kind == "ratings" else np.ceil(rng.lognormal(3, 2, shape))
    filled = rng.random(shape) < pick([0.6, 0.8, 1])
    filled[:2], filled[:, :2] = True, True
    if kind == "plays":
        values[0, 0], values[1, 1] = 900, 700
    texts = [
        [f"{v:.10g}".replace(".", "," if separator == ";" else ".") for v in r] for r in values
    ]
    texts = np.where(filled, texts, "")

    def stray_columns(count):
        return {
            "No.": [str(n + 1) for n in range(count)],
            pick(["Year", "Jahr"]): [str(y) for y in rng.integers(1960, 2026, count)],
            pick(["url", "Verweis"]): [f"https://example.invalid/{n}" for n in range(count)],
            "Comment": [
                pick(["", "", "nice one, this", "rock;pop", f"no {n}x"]) for n in range(count)
            ],
        }

    def times(count):
        spelling = pick(
            ["2026-10-{:02} 10:00:00", "{}.10.2026 10:01", "2026/10/{} 3:04:05 p.m. GMT"]
        )
        return [spelling.format(day) for day in rng.integers(1, 29, count)]

    if "pairs" in layout:
        at = np.argwhere(filled)
        at = rng.permutation(at) if rng.random() < 0.5 else at
        names = pick(LISTENER), pick(ITEM), pick(VALUE[kind])
        cells = [people[u] for u, _ in at], [items[i] for _, i in at], [texts[u, i] for u, i in at]
        columns = list(zip(names, cells, strict=True))
        strays = {**stray_columns(len(at)), pick(["timestamp", "wann"]): times(len(at))}
        if not {"wer", "was", "anime_id"} & {*names} and layout == "pairs":
            columns = [columns[n] for n in rng.permutation(3)]
    else:
        side, top = (items, people) if layout == "items as rows" else (people, items)
        body = texts if layout == "items as rows" else texts.T
        corner = pick(["", "Song", "title"] if side is items else ["user", "Name", "Student"])
        asked = pick(["{}", "Rate these [{}]", "Bewerte [{}]"]) if layout == "form" else "{}"
        columns = [
            (corner, side),
            *((asked.format(n), list(c)) for n, c in zip(top, body, strict=True)),
        ]
        strays = stray_columns(len(side))
        if layout == "form":
            columns.insert(0, (pick(["Timestamp", "Zeitstempel", "Horodateur"]), times(len(side))))
            strays[pick(["Age", "Wie alt bist du?"])] = list(
                map(str, rng.integers(18, 60, len(side)))
            )
    for name, stray in strays.items():
        if rng.random() < 0.25:
            at_front = name == "No." or (layout == "pairs" and rng.random() < 0.3)
            columns.insert(0 if at_front else len(columns), (name, stray))

    rows = list(zip(*(cells for _, cells in columns), strict=True))
    if layout != "bare pairs":
        rows.insert(0, [name for name, _ in columns])
        if rng.random() < 0.2:
            rows[:0] = [["Autumn term, week 3"], []]
    if rng.random() < 0.2:
        rows.insert(len(rows) - 2, [])
    buffer, quoting = io.StringIO(), pick([csv.QUOTE_MINIMAL, csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    how = {"delimiter": separator, "quoting": quoting, "lineterminator": pick(["\n", "\r\n"])}
    csv.writer(buffer, **how).writerows(rows)
    content = buffer.getvalue().encode(pick(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    expected = {(people[u], items[i]): values[u, i] for u, i in np.argwhere(filled)}
    return Table(content, kind, expected, layout)
