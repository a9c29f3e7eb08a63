"""A run as one file, and back. docs/saved-runs.md describes the format."""

import io
from os import PathLike
from typing import BinaryIO

from mfdemo.data.dataset import DataError
from mfdemo.runs import Trained
from mfdemo.saving import archive, contents

PathName = str | PathLike[str]


def as_bytes(run: Trained) -> bytes:
    buffer = io.BytesIO()
    archive.write(buffer, *contents.pack(run))
    return buffer.getvalue()


def save(run: Trained, path: PathName) -> None:
    """If it fails, a file that was at `path` is still whole."""
    with archive.replacing(path) as file:
        archive.write(file, *contents.pack(run))


def load(source: PathName | BinaryIO) -> Trained:
    name = archive.name_of(source)
    try:
        return contents.unpack(*archive.read(source))
    except archive.Refused as error:
        raise DataError(f"{name} {error}") from None
    except archive.DAMAGE as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise DataError(f"{name} is damaged: {cause}. Save the run again.") from error
