"""What the reader asks when it is in doubt."""

from enum import Enum
from typing import NamedTuple

from mfdemo.data.dataset import Data, DataError
from mfdemo.data.reading.tables import Options

Doubt = Enum("Doubt", "LAYOUT WHICH_FILE WHICH_ROWS NOT_RATED DECIMAL ENCODING BAD_ROWS")


class Question(DataError):
    """Each of `tries` might settle it. `read` offers those that do."""

    def __init__(self, problem: str, doubt: Doubt, file: str, *tries: Options) -> None:
        super().__init__(problem)
        self.args = problem, doubt, file, *tries
        self.doubt, self.file, self.tries = doubt, file, tries


class Answer(NamedTuple):
    options: Options
    summary: str  # of what it gives, or "" if the next question is about another file
    first: Data | None  # the first pairs of that
