"""Readings with a row for each listener and a column for each item, or the other way round."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mfdemo.data.reading.weigh.columns import Candidate, Column, Sample, named, place
from mfdemo.data.reading.weigh.long import Chosen
from mfdemo.data.reading.words import ITEMS, Role, role_of
from mfdemo.kernels.arrays import Floats

_ASKS_A_NAME = r"(?i)\b(nick|pseudonym|alias)", r"(?i)\byour (\w+ )?name"
_TITLE = r"(?i)\(\d{4}\)|\b(the|of|and|in|to)\b|: |[a-z]\d"
_NO_ITEM = Role.LISTENER, Role.PERSON, Role.ID, Role.ITEM_ID, Role.TOTAL, Role.FACT, Role.PLAYED


def wide(table: Sample, chosen: Chosen) -> Iterator[Candidate]:
    columns, header, rows = table.columns, table.base.header, len(table.columns[0].cells)
    stems = {c: c.name.partition("[")[0] for c in columns if c.name.endswith("]")}
    asked = Counter(stems.values())
    grid = [c for c, stem in stems.items() if asked[stem] > 1]  # "Question [Item]"
    survey = bool(grid) or (table.dated and not named(table.texts, *ITEMS))
    label = next(iter(chosen.values() if chosen else _labels(table, survey)), None)
    facts = [c for c in named(table.amounts[1:], Role.FACT) if c.given.max() <= 10]
    song = facts if len(facts) == 1 else []  # one can be called "Country"
    numeric = [c for c in table.amounts if c is not label and (c.role not in _NO_ITEM or c in song)]
    numeric = [c for c in grid if c.holds_amounts] if grid else numeric
    worded = [c for c in table.texts if c is not label and c.distinct <= 7 and not c.role]
    answers = _on_one_scale(numeric) or grid or (worded if len(worded) > 2 else [])
    cells = np.array([c.numbers for c in answers]).reshape(len(answers), rows).T
    cut = next((n for n in range(max(rows - 4, 3), rows) if _sum_up(cells[n:], cells[:n])), rows)
    ends = [n for n in (0, -1) if answers[3:] and _sum_up(cells.T[[n]], np.delete(cells.T, n, 0))]
    answers = [c for c in answers if c not in [answers[n] for n in ends]]
    surname = [c for c in named(table.texts, Role.SURNAME) if c is not label]
    # A form always has times, addresses and comments, so there only numbers are worth a mention.
    used = {label, *surname, *answers}
    unused = [c for c in columns if c not in used and (len(c.given) if survey else c.filled)]
    repeats = label and label.repeats and label.filled - label.distinct > 1 and not surname
    top = min(3 * np.median([c.given.max(initial=1) for c in answers] or [1]), 100)
    too_large = survey and any(np.median(c.given) > top for c in answers if len(c.given))
    clues = [
        (5 + min(len(answers), 4), True),
        (-3, len(unused) >= len(answers) and not survey),
        (-4, repeats and len(answers) < 4),
    ]
    objections = {
        "it has fewer than two columns of values on one scale": len(answers) < 2,
        "its rows' names repeat": repeats and not survey,
        "it has no header": not header,
        "nothing names its rows": not (label or survey) and len(answers) < 5,
        "its numbers are on different scales": 2 * len(answers) <= len(numeric) or too_large,
    }
    lean = 3 * header if survey or not (label and answers) else _lean_to_listeners(label, answers)
    layout = replace(table.base, answers=[c.position for c in answers], totals=range(cut, rows))
    layout = replace(layout, unused=[c.position for c in unused], name=place(surname))
    layout = replace(layout, kind="ratings") if survey else layout
    down = replace(layout, form="listeners_as_rows", listener=place([label]), survey=survey)
    across = replace(layout, form="items_as_rows", item=place([label]))
    yield Candidate.of(down, [*clues, (lean, lean < 0)], objections)
    yield Candidate.of(across, [*clues, (-lean, lean > 0)], objections)


def _labels(table: Sample, survey: bool) -> list[Column]:
    """The columns that could name the rows, best first: by heading, by text, or by place."""
    texts, listeners = table.texts, named(table.columns, Role.LISTENER)
    mail = [c for c in named(texts, Role.PERSON) if "mail" in c.name.lower()]
    people = [c for c in named(texts, Role.PERSON) if c not in mail]
    people += [c for c in mail if "@" in "".join(c.cells)]
    if survey:  # in another language, the name comes before the answers, and differs on every row
        asked = [c for words in _ASKS_A_NAME for c in texts if re.search(words, c.name)]
        before = place(table.amounts) or 0
        own = [c for c in texts if c.position < before and c.distinct >= max(c.filled, 2)]
        return [*asked, *people, *listeners, *(c for c in own if [c] == own and c.name[-1:] != "?")]
    first, *rest = [c for c in table.columns if c.filled] or table.columns
    found = [*listeners, *people, *(c for c in texts if c.role in ITEMS or not c.name)]
    found += [c for c in named(table.columns, Role.PERSON) if not c.counts_rows]
    found += [c for c in texts if not (c.repeats or c.role) and (c.position < 3 or first.repeats)]
    tops = [c.given.max() for c in rest[:50] if len(c.given)]
    off_scale = not first.holds_amounts or first.given.max() > 2 * max(tops, default=0)
    corner = first.role or (table.base.header and not first.name)
    if first in texts or (first.distinct == first.filled and (off_scale or corner)):
        found.append(first)
    return found


def _on_one_scale(columns: list[Column]) -> list[Column]:
    """Without the likes of an age, whose numbers all lie beyond the ratings."""
    ages = [c for c in columns if c.given.min() > 10 and c.given.max() < 110]
    rest = [c for c in columns if c not in ages or 2 * c.filled <= len(c.cells)]
    return rest if rest and np.median([c.given.max() for c in rest]) <= 10 else columns


def _sum_up(lines: Floats, others: Floats) -> bool:
    """Whether each line is the sum, the mean or the count of the others, in whatever language."""
    counts, sums = (np.isfinite(others) & (others != 99)).sum(0), np.nansum(others, 0)

    def sums_up(line: Floats) -> bool:
        at = np.isfinite(line)
        telling = [sums] if (sums > np.nan_to_num(others).max(0)).any() else []
        telling += [sums / counts.clip(1)] if (line[at] % 0.5).any() else []
        telling += [counts] if at.sum() > 4 and np.ptp(counts) > 1 else []
        return not at.any() or any(np.allclose(line[at], t[at], 0, 0.051) for t in telling)

    return np.isfinite(lines[0]).sum() > 1 and all(map(sums_up, lines))


def _lean_to_listeners(label: Column, answers: list[Column]) -> int:
    """Above 0 if the rows are listeners, and below 0 if they are items."""
    sides = label.cells[:50], [c.name for c in answers[:50]]
    signs = {Role.LISTENER: 4, Role.PERSON: 2, **dict.fromkeys(ITEMS, -4)}

    def sign(name: str) -> int:
        """As of "user 1", "film B" or "The Glass"."""
        role = role_of(re.sub(r"\d+| \w$", "", name))
        return signs.get(role or Role.ID, -4 if re.search(_TITLE, name) else 0)

    down, across = (round(np.mean([sign(name) for name in side])) for side in sides)
    lean = (sign(label.name) or (1 if label.name else -1)) + down - across
    if len(label.given):
        return lean + 2 * (not label.name)
    longer = np.diff([np.mean([len(name.split()) for name in side]) for side in sides[::-1]])[0]
    return lean + int(longer <= -0.5) - int(longer >= 0.75)  # titles are longer than names
