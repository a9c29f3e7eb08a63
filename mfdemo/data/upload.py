"""A set of dropped files, with the user's choices about how to read them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from mfdemo.data.dataset import Data, DataError
from mfdemo.data.reading import Reading, options, read
from mfdemo.data.reading.questions import Answer, Question
from mfdemo.data.reading.tables import Choices, File, Options
from mfdemo.data.reading.unpack import apart

_NO_FILTER = (1, 1)
_ROLES = "listener", "item", "value"


def first_rows(data: Data, count: int) -> list[tuple[str, str, str]]:
    """As they were understood. A file's own rows are never shown: they may hold personal data."""
    listeners = data.listeners.take(data.pair_listeners[:count])
    names = data.names.take(data.pair_items[:count])
    return list(zip(listeners, names, (f"{value:g}" for value in data.values[:count]), strict=True))


def outcome(answer: Answer) -> str:
    """What an answer gives. A row with accents shows best whether they came out right."""
    if answer.first is None:
        return "a question about another file"
    row = max(first_rows(answer.first, 200), key=lambda row: not "".join(row).isascii())
    return f"{answer.summary}, such as {' · '.join(cell[:40] for cell in row)}"


@dataclass(frozen=True, eq=False, repr=False)
class Upload:
    dropped: dict[str, str]  # the name of each dropped file → what it was called
    choices: Choices
    reading: Reading
    core: tuple[int, ...] = _NO_FILTER

    @classmethod
    def of(cls, files: list[File], earlier: "Upload | None" = None) -> "Upload":
        """Raises DataError for input that is over a limit."""
        dropped, choices = (earlier.dropped, earlier.choices) if earlier else ({}, {})
        named = list(apart(files, dropped))
        dropped = dropped | {new.name: old.name for new, old in zip(named, files, strict=True)}
        before = earlier.reading.files if earlier else []
        return cls(dropped, choices, read([*before, *named], choices, {}))

    @cached_property
    def data(self) -> Data:
        whole = self.reading.data
        assert whole is not None
        return whole if self.core == _NO_FILTER else whole.core(*self.core)

    @property
    def forms(self) -> set[str]:
        return {layout.form for layout in self.reading.used.values()}

    @property
    def is_one_history(self) -> bool:
        whole = self.reading.data
        return "history" in self.forms and whole is not None and len(whole.listeners) == 1

    def only(self, kept: list[str]) -> "Upload | None":
        """Without the other dropped files, and whatever came out of them."""
        stems = [name.removesuffix(".gz") for name in kept]
        inside = tuple(stem + mark for stem in stems for mark in ("/", ", sheet "))
        files = [f for f in self.reading.files if f.name in stems or f.name.startswith(inside)]
        choices = {f.name: self.choices[f.name] for f in files if f.name in self.choices}
        dropped = {name: self.dropped[name] for name in kept}
        return Upload(dropped, choices, read(files, choices, {})) if kept else None

    def answer(self, given: Options) -> "Upload":
        question = self.reading.problem
        assert isinstance(question, Question)
        return self._with(question.file, {**self.choices.get(question.file, {}), **given})

    def choose(self, table: str, name: str, value: Any) -> "Upload":
        """Read again with one guess changed. The controls that are shown stay as they are."""
        kept, layout = dict(self.choices.get(table, {})), self.reading.used.get(table)
        if name in ("form", "header", "separator"):  # these start the file afresh
            kept = {key: kept[key] for key in kept.keys() & {"header", "separator", "encoding"}}
        elif layout and name in _ROLES:
            roles = {role: getattr(layout, role) for role in options.ROLES[layout.form]}
            # A column that already has a role changes places with this one.
            swapped = {r: roles[name] if n == value is not None else n for r, n in roles.items()}
            kept |= {"form": layout.form, **swapped}
            for key in ("kind", "decimal", "zero_is_blank", "not_rated") if name == "value" else ():
                kept.pop(key, None)
        elif layout and name == "kind" and layout.zero_is_blank is not None:
            kept.setdefault("zero_is_blank", layout.zero_is_blank)
        kept[name] = value
        if value is None and name not in _ROLES:
            del kept[name]
        return self._with(table, kept)

    def _with(self, table: str, given: Options) -> "Upload":
        choices = {**self.choices, table: given}
        return Upload(self.dropped, choices, read(self.reading.files, choices, {}))

    def filtered(self, core: tuple[int, ...]) -> "Upload":
        return replace(self, core=core)

    @property
    def code(self) -> str:
        """Python that reads the same files in the same way."""
        renamed = [
            f"# Save the further {given!r} as {name!r}.\n"
            for name, given in self.dropped.items()
            if name != given
        ]
        choices = f", per_file={self.choices!r}" if self.choices else ""
        core = "" if self.core == _NO_FILTER else f".core{self.core}"
        return f"{''.join(renamed)}data = mfdemo.load({list(self.dropped)!r}{choices}){core}"


def one_history(files: list[File]) -> Data:
    """The files as one person's plays or ratings."""
    reading = read(files, {}, {})
    if reading.data and len(reading.data.listeners) > 1:
        if {layout.form for layout in reading.used.values()} != {"history"}:
            name = files[0].name
            raise DataError(f"{name} holds several listeners. Drop it on the Data page instead.")
        reading = read(reading.files, {}, {"person": "You"})
    if reading.data is None:
        hint = " Drop it on the Data page to answer." if reading.answers else ""
        raise DataError(f"{reading.problem}{hint}")
    return reading.data
