"""From a wide table, or a form's answers, to (listener, item, value)."""

import re
from os.path import commonprefix

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mfdemo.data.dataset import DataError
from mfdemo.data.ids import as_ids, written
from mfdemo.data.reading import limits
from mfdemo.data.reading.extract.decimals import read_numbers
from mfdemo.data.reading.extract.ledger import Ledger
from mfdemo.data.reading.extract.values import settle
from mfdemo.data.reading.questions import Doubt
from mfdemo.data.reading.tables import Coded, Grid, Layout, told_apart
from mfdemo.data.reading.words import NO_ANSWER, Role, role_of
from mfdemo.english import listed


def wide_table(grid: Grid, layout: Layout) -> Ledger:
    """A table with listeners down the side and items along the top, or the other way round."""
    if not layout.answers:
        raise DataError(f"{grid.file} has no column of numbers.")
    texts = [written(grid.columns[column][layout.start :]) for column in layout.answers]
    filled = [pc.indices_nonzero(pc.binary_length(cells)) for cells in texts]
    chunks = [cells.take(at) for cells, at in zip(texts, filled, strict=True)]
    cells = Coded.of(pa.concat_tables(pa.table({"cell": chunk}) for chunk in chunks)["cell"])
    rows = np.concatenate([at.to_numpy().astype(np.int32) for at in filled])
    columns = np.repeat(np.arange(len(texts), dtype=np.int32), [len(at) for at in filled])
    ledger = Ledger(grid, layout, (rows, np.array(layout.answers, np.int32)[columns]))
    side, totals = _row_labels(ledger)
    down, across = Coded(side.codes[rows], side.labels), Coded(columns, _headings(layout))

    ledger.drop(cells.rows_of(""))
    ledger.drop_long_rows()
    ledger.drop(np.isin(rows, totals), "in a row of totals")
    ledger.drop(down.rows_of(""), "has no name", broken=True)
    typed = all(map(grid.holds_numbers, layout.answers))
    values = read_numbers(cells, ledger, "." if typed else layout.decimal)
    _drop_words(cells, ledger)
    answering = np.count_nonzero(np.bincount(rows[ledger.kept]))
    settle(values, cells, ledger, padded=ledger.kept.sum() > 0.95 * answering * len(texts))
    limits.require(ledger.kept.sum(), limits.PAIRS, grid.file, "pairs")

    silent = np.setdiff1d(np.delete(side.codes, totals), down.codes[ledger.kept])
    if names := [name for name in side.labels.take(silent).to_pylist() if name]:
        ledger.note(f"left out {listed(names)}, with no value in their rows.")
    if unused := [layout.columns[n] for n in layout.unused]:
        ledger.note(f"left out the columns {listed(unused)}.")
    listeners, items = (down, across) if layout.form == "listeners_as_rows" else (across, down)
    return ledger.close(listeners, items, values)


def _drop_words(cells: Coded, ledger: Ledger) -> None:
    """Answers like "Never heard". Outside a form, a word that comes only once is a slip."""
    counts = np.bincount(cells.codes[ledger.kept], minlength=len(cells.labels))
    wordless = pc.indices_nonzero(pc.invert(pc.match_substring_regex(cells.labels, r"\d")))
    words = {int(code): str(cells.labels[code]) for code in wordless.to_pylist() if counts[code]}
    if words and counts[list(words)].sum() == counts.sum():
        advice = "has no number, and nor has any other answer. Put one first, as in “5 - Love it”."
        ledger.ask(Doubt.BAD_ROWS, ledger.kept, f"“{next(iter(words.values()))[:40]}” {advice}")
    usual = 0 if ledger.layout.survey else 1
    meant = [n for n, word in words.items() if counts[n] > usual or NO_ANSWER.fullmatch(word)]
    for code in meant[:20]:
        ledger.drop(cells.codes == code, f"answers “{words[code][:40]}”")
    ledger.drop(np.isin(cells.codes, meant), "answers in other words")


def _row_labels(ledger: Ledger) -> tuple[Coded, list[int]]:
    """A label for each row, and the rows of totals. Two rows with one name are kept apart."""
    grid, layout = ledger.grid, ledger.layout
    label = layout.item if layout.listener is None else layout.listener
    wanted = [0, *(n for n in (label, layout.name) if n is not None)]
    firsts, *parts = (as_ids(grid.columns[n][layout.start :]).to_pylist() for n in wanted)
    names = [" ".join(words).strip() for words in zip(*parts, strict=True)] or [""] * len(firsts)
    ends = range(len(names))[-9:]
    totals = [n for n in ends if Role.TOTAL in (role_of(firsts[n]), role_of(names[n]))]
    for n, first in enumerate(firsts):
        if not names[n] and (label is None or (layout.survey and first)):
            names[n] = f"{'Respondent' if layout.survey else 'Row'} {n + 1}"
    given = np.array(names, object)
    given[given != ""] = told_apart([name for name in names if name])
    if twice := [(old, new) for old, new in zip(names, given, strict=True) if old != new]:
        ledger.note("rows with the same name are kept apart, as “{}” and “{}”.".format(*twice[0]))
    return Coded.of(pa.array(given, pa.string())), [*totals, *layout.totals]


def _headings(layout: Layout) -> pa.Array:
    """The answer columns' names. "Rate [Glass]" and "Rate Glass" are both about Glass."""
    full = [layout.columns[column] for column in layout.answers]
    short = [re.sub(r"(?s)^.*?\[\s*(.*?)\s*\]$", r"\1", name) for name in full]
    if not all(name.endswith("]") for name in full):
        question = commonprefix(full).rpartition(" ")[0]  # noqa: RUF071  # of words, not paths
        asks = len(full) > 2 and (layout.survey or re.match(r"(?i)(rate|how|do you)\b", question))
        ending = "?" if all(name.endswith("?") for name in full) else ""
        short = [name.removeprefix(question).removesuffix(ending).strip() for name in full]
        short = short if asks and any(name[3:] for name in short) else full  # "Song B" stays whole
    return pa.array(short if all(short) and len(set(short)) == len(short) else full, pa.string())
