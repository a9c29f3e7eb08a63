"""Guessing the parts of a wide table: which column names the rows, and which hold values."""

import re
from dataclasses import replace

from mfdemo.data.reading import layouts as known
from mfdemo.data.reading.header import Layout, Rows, is_unnamed, repeats, shape_of, shapes_of
from mfdemo.data.reading.layouts import plain

_NAME_QUESTIONS = ("nick|pseudonym|alias", "name|listener|student|who", "mail")


def label_column(layout: Layout, body: Rows) -> int:
    """The column that names the rows: by its heading, its text, or its place."""
    shapes = shapes_of(body)
    filled = [n for n, shape in enumerate(shapes) if shape != "blank"] or [0]
    texts = [n for n, shape in enumerate(shapes) if shape == "text"]
    named = [n for n in (layout.listener, layout.item) if n in (filled[0], layout.listener, *texts)]
    corner = [n for n in texts if is_unnamed(layout, n)]
    first_will_do = is_unnamed(layout, filled[0]) or not repeats(body, filled[0])
    candidates = [*named, *corner, *(filled if first_will_do else texts), *filled]
    return next(n for n in candidates if n is not None)


def _grid_questions(layout: Layout) -> tuple[int, ...]:
    """A form's "Question [Item]" columns, unless they are a few titles among plain ones."""
    found = tuple(
        n for n, name in enumerate(layout.columns) if re.search(r"(^|\s)\[[^\0]*\]$", name)
    )
    mostly = len(found) >= max(len(layout.columns) - 3, 2)
    return found if mostly or _is_timed(layout) else ()


def _is_timed(layout: Layout) -> bool:
    names = [plain(name) for name in layout.columns]
    return names[0] in known.TIME or any(name in known.FORM_TIMES for name in names)


def is_survey(layout: Layout) -> bool:
    return _is_timed(layout) or bool(_grid_questions(layout))


def answer_columns(layout: Layout, body: Rows) -> tuple[int, ...]:
    if questions := _grid_questions(layout):
        return questions

    def holds_answers(column: int) -> bool:
        cells = [row[column] for row in body if plain(row[column]) not in known.NO_ANSWER]
        if is_unnamed(layout, column) or shape_of(cells) in ("time", "stamp"):
            return False
        return not cells or any(re.match(r"[-+−]?[.,]?\d(?!.*@)", cell) for cell in cells)

    label, others = (
        label_column(layout, body),
        known.LISTENER + known.PERSON + known.SUMMARY + known.NOT_VALUES + known.FORM_TIMES,
    )
    found = [
        n
        for n in range(plain(layout.columns[0]) in known.TIME, len(layout.columns))
        if n != label and plain(layout.columns[n]) not in others and holds_answers(n)
    ]
    return _on_one_scale(found, body) if _is_timed(layout) else tuple(found)


def _on_one_scale(columns: list[int], body: Rows) -> tuple[int, ...]:
    """A form's answers without the likes of "How old are you?", whose numbers are all larger."""
    wholes = {
        n: [int(row[n]) for row in body if re.fullmatch("[0-9]{1,15}", row[n])] for n in columns
    }
    tops = sorted(max(numbers) for numbers in wholes.values() if numbers)
    limit = 1.5 * max(tops[(len(tops) - 1) // 2], 5) if tops else 0
    return tuple(n for n in columns if min(wholes[n], default=0) <= limit)


def as_wide(layout: Layout, form: str, body: Rows) -> Layout:
    answers, by_listener = answer_columns(layout, body), form == "listeners_as_rows"
    survey = by_listener and is_survey(layout)
    label: int | None = label_column(layout, body)
    surname = next(
        (n for n, name in enumerate(layout.columns) if plain(name) in known.SURNAME), None
    )
    if survey:
        others = {n: plain(name) for n, name in enumerate(layout.columns) if n not in answers}
        asks = (n for wanted in _NAME_QUESTIONS for n in others if re.search(wanted, others[n]))
        label = next(asks, None)
    return replace(
        layout,
        form=form,
        answers=answers,
        survey=survey,
        value=None,
        name=None if surname == label else surname,
        listener=label if by_listener else None,
        item=None if by_listener else label,
        kind="ratings" if survey else None,
        noun="item" if by_listener else layout.noun,
    )
