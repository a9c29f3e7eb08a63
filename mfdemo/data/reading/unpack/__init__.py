"""Stage 1: from paths, folders and archives to the files inside. Nothing is written to disk."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, count, islice
from os.path import commonprefix
from pathlib import Path

from mfdemo.data.dataset import DataError
from mfdemo.data.reading import limits
from mfdemo.data.reading.tables import File

_DEEPEST = 3
_SWOLLEN = "times its packed size", "If it is a table, give it as a plain CSV file."
_BROKEN_ARCHIVE = (zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError, ValueError)


def from_paths(paths: list[Path]) -> list[File]:
    """Files named by as much of their path as tells them apart. A folder is like its zip."""
    paths = [path.absolute() for path in paths]
    shared = len(commonprefix([path.parent.parts for path in paths]))  # noqa: RUF071  # of parts
    files, size = list[File](), 0.0
    for given in paths:
        inside = (p for p in given.rglob("*") if _is_wanted(p.relative_to(given)) and p.is_file())
        for path in sorted(islice(inside, limits.FILES + 1)) if given.is_dir() else [given]:
            name = "/".join(path.parts[shared:])
            try:
                limits.require(megabytes := path.stat().st_size / 1e6, limits.FILE_MB, name, "MB")
                limits.require(size := size + megabytes, limits.UNPACKED_MB, given.name, "MB")
                limits.require(len(files) + 1, limits.FILES, given.name, "files")
                files.append(File(name, path.read_bytes()))
            except OSError as error:
                raise DataError(f"{path} can't be opened: {error.strerror}.") from None
    return files


def _is_wanted(path: Path) -> bool:
    """Not what a system hides beside people's files."""
    return not any(part.startswith((".", "~$", "__MACOSX")) for part in path.parts)


def apart(files: Iterable[File], taken: Iterable[str] = ()) -> Iterator[File]:
    """A second a.csv becomes a (1).csv, as a browser would save it."""
    taken = set(taken)
    for file in files:
        copies = (re.sub(r"(\.\w+)?$", rf" ({n})\1", file.name, count=1) for n in count(1))
        taken.add(name := next(free for free in chain([file.name], copies) if free not in taken))
        yield replace(file, name=name)


class Unpacker:
    """Opens zips and gzips, within one allowance of bytes and files for everything given."""

    def __init__(self, files: Sequence[File]) -> None:
        self._given = max(sum(len(file.content) for file in files), 1e6)
        self._bytes = self._files = 0

    def unpack(self, files: Iterable[File], depth: int = 0) -> Iterator[File]:
        for file in apart(files):
            limits.require(depth, _DEEPEST, file.name, "archives inside one another")
            try:
                inside = self._open(file, depth)
            except DataError:
                raise
            except _BROKEN_ARCHIVE as error:
                fault = f"{file.name} is damaged or locked, and can't be unpacked ({error})."
                file, inside = File(file.name, fault=fault), None
            yield from [file] if inside is None else self.unpack(inside, depth + 1)

    def _open(self, file: File, depth: int) -> list[File] | None:
        if file.content.startswith(b"\x1f\x8b"):
            unpacked = io.BytesIO()
            with gzip.open(io.BytesIO(file.content)) as stream:
                while piece := stream.read(1 << 22):
                    self._spend(unpacked.write(piece), file)
            return [File(file.name.removesuffix(".gz"), unpacked.getvalue())]
        if not file.content.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            self._spend(0 if depth else len(file.content), file)
            return None
        with zipfile.ZipFile(io.BytesIO(file.content)) as archive:
            members = [m for m in archive.infolist() if not m.is_dir()]
            self._files += len(members)
            limits.require(self._files, limits.FILES, file.name, "files")
            self._spend(sum(member.file_size for member in members), file)
            if file.is_workbook or {"mimetype", "[Content_Types].xml"} & {*archive.namelist()}:
                return None  # a document, which only happens to be a zip
            wanted = {m.filename: m for m in members if _is_wanted(Path(m.filename))}.items()
            return [File(f"{file.name}/{n}", archive.open(m).read(m.file_size)) for n, m in wanted]

    def _spend(self, size: int, file: File) -> None:
        self._bytes += size
        limits.require(self._bytes / 1e6, limits.UNPACKED_MB, file.name, "MB unpacked")
        limits.require(self._bytes / self._given, limits.SWELLING, file.name, *_SWOLLEN)
