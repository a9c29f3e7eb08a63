"""The container: a zip of one JSON file and some NumPy arrays. Reading one runs no code."""

import io
import json
import math
import os
import shutil
import uuid
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

FORMAT, VERSION = "mfdemo run", 1
_MANIFEST = "run.json"
_COPIES = 4  # of a file's contents, that opening it can hold in memory at once

Manifest = dict[str, Any]
Arrays = dict[str, NDArray[Any]]

# What zipfile, json, NumPy and our own checks raise on contents that make no sense.
DAMAGE = (
    zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError,
    ValueError, LookupError, TypeError, AttributeError, OverflowError, SyntaxError,
)  # fmt: skip


class Refused(Exception):
    """The file may be sound, but can't be opened. The message follows its name."""


def write(file: BinaryIO, manifest: Manifest, arrays: Arrays) -> None:
    with zipfile.ZipFile(file, "w") as archive:
        # A bare ZipInfo has a fixed date, so the same run always gives the same bytes.
        text = json.dumps({"format": FORMAT, "version": VERSION} | manifest, allow_nan=False)
        archive.writestr(zipfile.ZipInfo(_MANIFEST), text)
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                npy.write_array(member, np.ascontiguousarray(array), (1, 0), allow_pickle=False)


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A new file, which takes the place of `path` only once it is whole and on the disk."""
    target = Path(path).expanduser().resolve()
    if target.is_dir():
        raise IsADirectoryError(f"{path} is a folder. Name a file in it, such as run.npz.")
    if target.exists() and not target.is_file():
        raise OSError(f"{path} is not an ordinary file, so a run can't take its place.")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"There is no folder {target.parent} to save {target.name} in.")
    draft = target.with_name(f".mfdemo-{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("xb") as file:
            with suppress(OSError):  # there may be no old file, or no permissions on this disk
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def name_of(source: Any) -> str:
    if isinstance(source, str | os.PathLike):
        return str(source)
    if not hasattr(source, "read") or isinstance(source, io.TextIOBase):
        kind = type(source).__name__
        raise ValueError(f"load_run takes a path, or a file opened with 'rb', not {kind}.")
    return str(getattr(source, "name", "This file"))


def read(source: str | os.PathLike[str] | BinaryIO) -> tuple[Manifest, Arrays]:
    with ExitStack() as stack:
        if isinstance(source, str | os.PathLike):
            try:
                source = stack.enter_context(Path(source).expanduser().open("rb"))
            except OSError as error:
                raise Refused(f"can't be opened: {error.strerror}.") from None
        if source.read(2) != b"PK":
            raise Refused("is not a saved mfdemo run.")
        if not zipfile.is_zipfile(source):
            raise EOFError("it is cut short")
        archive = stack.enter_context(zipfile.ZipFile(source))
        if _MANIFEST not in archive.namelist():
            raise Refused(f"is not a saved mfdemo run: it has no {_MANIFEST}.")
        _require_room(sum(member.file_size for member in archive.infolist()))
        manifest = json.loads(_member(archive, _MANIFEST))
        _require_version(manifest)
        names = [name for name in archive.namelist() if name.endswith(".npy")]
        return manifest, {name[:-4]: _array(name, _member(archive, name)) for name in names}


def _require_room(size: int) -> None:
    import psutil

    room = psutil.virtual_memory().available // _COPIES
    if size > room:
        raise Refused(
            f"is too large: it unpacks to {size / 1e6:,.0f} MB, and this computer has memory "
            f"free for a run of {room / 1e6:,.0f} MB."
        )


def _require_version(manifest: Any) -> None:
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise Refused("is not a saved mfdemo run.")
    version = manifest["version"]
    if type(version) is not int or version < 1:
        raise ValueError(f"its version is {version!r}")
    if version > VERSION:
        raise Refused(
            f"was saved by a newer mfdemo, in version {version} of the format. This one reads up "
            f"to version {VERSION}. Upgrade mfdemo to open it."
        )


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    """No more than its stated size is unpacked. zipfile checks its checksum."""
    entry = archive.getinfo(name)
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"{name} is packed in an unknown way")
    with archive.open(entry) as member:
        return member.read(entry.file_size)


def _array(name: str, content: bytes) -> NDArray[Any]:
    """Not `np.load`, which would set aside whatever memory the header asks for."""
    stream = io.BytesIO(content)
    npy.read_magic(stream)
    shape, by_columns, dtype = npy.read_array_header_1_0(stream)
    if dtype.kind not in "fi" or by_columns:
        raise ValueError(f"{name} does not hold rows of plain numbers")
    if math.prod(shape) * dtype.itemsize != len(content) - stream.tell():
        raise ValueError(f"{name} is not as long as it says")
    return np.frombuffer(content, dtype, offset=stream.tell()).reshape(shape)
