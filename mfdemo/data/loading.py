"""`mfdemo.load`."""

import warnings
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from mfdemo.data import bundled, matrices
from mfdemo.data.dataset import Data, DataError
from mfdemo.data.reading import Reading, read
from mfdemo.data.reading.parse import from_frame
from mfdemo.data.reading.questions import Question
from mfdemo.data.reading.tables import Choices, File, Options
from mfdemo.data.reading.unpack import from_paths
from mfdemo.data.upload import outcome
from mfdemo.kernels.compiling import load_compiler


def load(
    source: Any = None, *, per_file: Choices | Sequence[Options] | None = None, **options: Any
) -> Data:
    """The bundled data, or your own: a path, a folder, a list of them, a DataFrame or a matrix.

    `options` overrule guesses (see docs/own-data.md), and `per_file` gives single tables their own.
    A file that is in doubt raises a DataError, which says what each answer would give. What is
    left out raises a warning, and is listed in the result's `notes`.
    """
    if source is None:
        if options or per_file:
            raise ValueError("The bundled data takes no options.")
        return bundled.load()
    load_compiler()  # before a large file takes the memory
    files = _files(source)
    reading = read(files, _by_name(files, per_file or {}), options)
    if isinstance(reading.problem, Question):
        reading.problem.in_python = _how_to_answer(reading.problem.file, reading)
    if reading.problem:
        raise reading.problem
    assert reading.data is not None
    data = reading.data
    if matrices.is_matrix(source):
        data = matrices.in_the_order_of(source, data)
    if data.notes:
        warnings.warn(" ".join(data.notes), stacklevel=2)
    return data


def _files(source: Any) -> list[File]:
    if isinstance(source, pd.DataFrame):
        return [from_frame(source)]
    if matrices.is_matrix(source):
        return [matrices.from_matrix(source)]
    paths = source if isinstance(source, list | tuple) else [source]
    if not all(isinstance(path, str | PathLike) for path in paths):
        raise DataError(
            "load takes a path, a list of paths, a DataFrame, or a 2-D array or sparse matrix, "
            f"not this {type(source).__name__}."
        )
    if any(Path(path).suffix == ".npz" for path in paths):
        raise DataError("Open a saved run with mfdemo.load_run. For arrays, pass the array itself.")
    return from_paths([Path(path).expanduser() for path in paths])


def _by_name(files: list[File], per_file: Choices | Sequence[Options]) -> Choices:
    """A list has options for each table in turn, with or without the files that are left out."""
    if isinstance(per_file, Mapping):
        return per_file
    reading = read(files, {}, {})
    every = [file.name for file in reading.files]
    for names in (every, [name for name in every if name in reading.used]):
        if len(names) == len(per_file):
            return dict(zip(names, per_file, strict=True))
    raise ValueError(f"per_file needs one dict for each of these: {', '.join(every)}.")


def _how_to_answer(file: str, reading: Reading) -> str:
    def code(options: Options) -> str:
        if len(reading.files) > 1:
            return f"per_file={ {file: options}!r}"
        return ", ".join(f"{name}={value!r}" for name, value in options.items())

    return "; or ".join(f"pass {code(a.options)} for {outcome(a)}" for a in reading.answers)
