"""A set of dropped files, with the user's choices about how to read them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from mfdemo.data.dataset import Data, DataError
from mfdemo.data.reading import combine
from mfdemo.data.reading.files import File
from mfdemo.data.reading.grid import Grid
from mfdemo.data.reading.header import Layout

_NO_FILTER = (1, 1)


@dataclass(frozen=True, eq=False, repr=False)
class Upload:
    """Either `whole` is the data, or `problem` says why there is none."""

    files: list[str]
    grids: list[Grid]
    choices: list[dict[str, Any]]
    layouts: list[Layout]
    whole: Data | None
    problem: str = ""
    core: tuple[int, ...] = _NO_FILTER

    @classmethod
    def of(cls, files: list[File]) -> "Upload":
        """Raises DataError where no choice could help."""
        grids = combine.open_files(files)
        return cls._read([file.name for file in files], grids, [{} for _ in grids])

    @classmethod
    def _read(cls, files: list[str], grids: list[Grid], choices: list[dict[str, Any]]) -> "Upload":
        layouts = combine.layouts_of(grids, choices)
        try:
            reading = combine.combine(grids, layouts)
        except DataError as error:
            return cls(files, grids, choices, layouts, None, error.problem)
        return cls(files, grids, choices, reading.layouts, reading.data)

    @cached_property
    def data(self) -> Data:
        assert self.whole is not None
        return self.whole if self.core == _NO_FILTER else self.whole.core(*self.core)

    @property
    def only_names(self) -> bool:
        return all(layout.form == "names" for layout in self.layouts)

    @property
    def is_one_history(self) -> bool:
        histories = any(layout.form == "history" for layout in self.layouts)
        return histories and self.whole is not None and len(self.whole.listeners) == 1

    def plus(self, other: "Upload") -> "Upload":
        return self._read(
            self.files + other.files, self.grids + other.grids, self.choices + other.choices
        )

    def choose(self, index: int, name: str, value: Any) -> "Upload":
        """Read again with one guess changed. A new layout or header starts that file afresh."""
        kept = self.choices[index]
        if name in ("form", "header"):
            kept = {key: kept[key] for key in kept.keys() & {"form", "header"}}
        if name == "kind" and (zero := self.layouts[index].zero_is_blank) is not None:
            kept = {"zero_is_blank": zero, **kept}  # one control should not move another
        chosen = {**kept, name: value}
        if value is None and name in ("kind", "decimal"):
            del chosen[name]
        return self._read(
            self.files, self.grids, [*self.choices[:index], chosen, *self.choices[index + 1 :]]
        )

    def filtered(self, core: tuple[int, ...]) -> "Upload":
        return replace(self, core=core)

    @property
    def code(self) -> str:
        """Python that reads the same files in the same way."""
        choices = f", per_file={self.choices!r}" if any(self.choices) else ""
        core = "" if self.core == _NO_FILTER else f".core{self.core}"
        return f"data = mfdemo.load({self.files!r}{choices}){core}"
