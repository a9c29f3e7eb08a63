"""Users' files are read right, or we ask. The stages: `unpack`, `parse`, `weigh`, `extract`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from mfdemo.data.dataset import Data, DataError
from mfdemo.data.reading import extract, limits, options, parse
from mfdemo.data.reading.parse import text
from mfdemo.data.reading.questions import Answer, Doubt, Question
from mfdemo.data.reading.tables import Choices, File, Layout, Options
from mfdemo.data.reading.unpack import Unpacker
from mfdemo.data.reading.weigh import Weighed, together, weigh


@dataclass(eq=False)
class Reading:
    """Either `data`, or a `problem` that says why there is none. A `Question` has `answers`."""

    files: list[File]  # unpacked, to be read again with other choices
    used: dict[str, Layout] = field(default_factory=dict)  # as far as the reading got
    data: Data | None = None
    problem: DataError | None = None
    answers: Sequence[Answer] = ()


def read(files: Sequence[File], choices: Choices, common: Options) -> Reading:
    """`choices` are for single tables, and `common` is for whichever hold the pairs."""
    for given in (common, *choices.values()):
        options.check(given)
    try:
        files = [file for packed in Unpacker(files).unpack(files) for file in parse.opened(packed)]
        if unknown := choices.keys() - (names := [file.name for file in files]):
            raise DataError(f"There is no table {min(unknown)!r}, only {', '.join(names)}.")
        reader = _Reader(files, common)
        reading = reader.attempt(choices)
        if isinstance(reading.problem, Question):
            reading.answers = list(reader.tried(reading.problem, choices))
        return reading
    except MemoryError:
        raise DataError(f"There is not enough memory to read this. {limits.HOW_TO_CUT}") from None


class _Reader:
    def __init__(self, files: list[File], common: Options) -> None:
        self.files, self.common, self.parse = files, common, cache(text.read)

    def attempt(self, choices: Choices) -> Reading:
        reading = Reading(self.files)
        try:
            reading.data = self._read(choices, reading.used)
        except DataError as error:
            error.__traceback__ = error.__context__ = None  # they would keep every cell alive
            reading.problem = error
        return reading

    def tried(self, asked: Question, choices: Choices, depth: int = 0) -> Iterator[Answer]:
        """The answers that work. One that leads to a further question takes in its answers."""
        for given in asked.tries:
            then = {**choices, asked.file: {**choices.get(asked.file, {}), **given}}
            reading = self.attempt(then)
            more = reading.problem if isinstance(reading.problem, Question) else None
            if data := reading.data:
                yield Answer(given, data.summary, data.only(np.arange(min(len(data), 200))))
            elif more and more.file != asked.file:
                yield Answer(given, "", None)
            elif more and depth < 2 and more.doubt is not Doubt.BAD_ROWS:
                further = self.tried(more, then, depth + 1)
                yield from (last._replace(options={**given, **last.options}) for last in further)

    def _weigh(self, choices: Choices, common: Options) -> tuple[list[Weighed], dict[str, str]]:
        """The tables, and why each of the other files is none."""
        tables, faults = [], {file.name: file.fault for file in self.files if file.fault}
        for file in self.files:
            given = {**common, **choices.get(file.name, {})}
            if file.fault or given.get("form") == "ignore":
                continue
            try:
                dialect = given.get("separator"), given.get("encoding")
                grid = self.parse(file, *dialect) if file.grid is None else file.grid
                tables.append(weigh(grid, given, file.book))
            except DataError as error:
                if choices.get(file.name) or isinstance(error, limits.OverLimit):
                    raise
                faults[file.name] = error.problem
        return tables, faults

    def _read(self, choices: Choices, used: dict[str, Layout]) -> Data:
        tables, faults = self._weigh(choices, self.common)
        plain = self._weigh(choices, {})[0] if self.common and self.files[1:] else tables
        holders = together.holders(tables, plain, choices)
        used |= {table.grid.file: table.best.layout for table in holders or tables}
        if not holders:
            lone = [f"{name} seems to hold only names. Add the plays or ratings." for name in used]
            raise DataError(" ".join([*lone, *faults.values()][:3]) or "There is no table to read.")
        parts = extract.from_each([(table.grid, table.trusted()) for table in holders])
        others = [table for table in plain if table.grid.file not in used]
        naming = together.namers(others, [part.items.labels for part in parts], parts[0].layout)
        used.clear()
        used |= {part.grid.file: part.layout for part in parts} | {g.file: n for g, n in naming}
        for names, given in [(list(used), self.common), *(([n], o) for n, o in choices.items())]:
            apply = {"form"}.union(*(options.that_apply(used[n]) for n in names if n in used))
            if idle := sorted(given.keys() - apply):
                how = f"read with form={used[names[0]].form!r}" if names[0] in used else "left out"
                raise DataError(f"The option {idle[0]} does nothing for {names[0]}. It is {how}.")
        unused = [file.name for file in self.files if file.name not in used]
        why = [faults.get(name, f"{name} adds no pairs or names to the rest.") for name in unused]
        why[8:] = [f"And {len(why) - 8:,} more."] if why[8:] else []
        return extract.as_data(parts, naming, [" ".join(["Left out:", *why])] if why else [])
