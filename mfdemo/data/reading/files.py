"""From what was dropped to the files inside it. Nothing is written to disk."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from mfdemo.data.dataset import DataError
from mfdemo.data.reading import limits
from mfdemo.data.reading.layouts import ARCHIVES

_DEEPEST = 3
_NOT_DATA = {".pdf", ".md", ".html", ".png", ".jpg", ".jpeg", ".docx", ".ini", ".db", ".sh", ".pl"}
_BROKEN_ARCHIVE = (zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError, ValueError)


@dataclass(frozen=True, eq=False, repr=False)
class File:
    name: str  # with the archive and folders that it came from
    content: bytes
    packed: bool = False  # came out of a zip, among files that may not be data

    @property
    def path(self) -> PurePosixPath:
        return PurePosixPath(self.name.lower())

    @property
    def is_workbook(self) -> bool:
        return self.content.startswith(b"PK") and b"xl/workbook.xml" in self.content[-200_000:]


def read_paths(paths: list[Path]) -> list[File]:
    """Files named by as much of their path as tells them apart."""
    parents = [path.absolute().parent.parts for path in paths]
    shared = next(
        (n for n, parts in enumerate(zip(*parents, strict=False)) if len(set(parts)) > 1),
        min(map(len, parents), default=0),
    )
    files = []
    for path, parent in zip(paths, parents, strict=True):
        name = "/".join([*parent[shared:], path.name])
        try:
            limits.require(path.stat().st_size / 1e6, limits.FILE_MB, name, "MB")
            files.append(File(name, path.read_bytes()))
        except OSError as error:
            raise DataError(f"{path} can't be opened: {error.strerror}.") from None
    return files


class Unpacker:
    """Opens zips and gzips, within one allowance of bytes and files for everything dropped."""

    def __init__(self) -> None:
        self._bytes = self._files = 0

    def unpack(self, files: Iterable[File], depth: int = 0) -> Iterator[File]:
        for file in files:
            limits.require(depth, _DEEPEST, file.name, "archives inside one another")
            try:
                inside = self._open(file, depth)
            except DataError:
                raise
            except _BROKEN_ARCHIVE as error:
                raise DataError(
                    f"{file.name} is damaged or locked, and can't be unpacked ({error})."
                ) from None
            yield from [file] if inside is None else self.unpack(inside, depth + 1)

    def _open(self, file: File, depth: int) -> list[File] | None:
        if file.content.startswith(b"\x1f\x8b"):
            # The last four bytes claim a size. They can lie, so the read is bounded as well.
            claimed = int.from_bytes(file.content[-4:], "little")
            if claimed < 1100 * len(file.content):
                self._check(claimed, file)
            with gzip.open(io.BytesIO(file.content)) as stream:
                pieces = []
                while piece := stream.read(1 << 24):
                    self._spend(len(piece), file)
                    pieces.append(piece)
            name = file.name[:-3] if file.path.suffix == ".gz" else file.name
            return [File(name, b"".join(pieces), file.packed)]
        if not file.content.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            self._spend(0 if depth else len(file.content), file)
            return None
        with zipfile.ZipFile(io.BytesIO(file.content)) as archive:
            members = archive.infolist() if file.is_workbook else _data_members(archive)
            self._files += len(members)
            limits.require(self._files, limits.FILES, file.name, "files")
            self._spend(sum(member.file_size for member in members), file)
            if file.is_workbook:
                return None
            if not members:
                raise DataError(f"{file.name} holds no data files.")
            return [
                File(f"{file.name}/{m.filename}", archive.open(m).read(m.file_size + 1), True)
                for m in members
            ]

    def _check(self, more: int, file: File) -> None:
        limits.require((self._bytes + more) / 1e6, limits.UNPACKED_MB, file.name, "MB unpacked")

    def _spend(self, size: int, file: File) -> None:
        self._check(size, file)
        self._bytes += size


def _data_members(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    if "mimetype" in archive.namelist() or "[Content_Types].xml" in archive.namelist():
        raise ValueError("it is a document that mfdemo doesn't read; save it as XLSX or CSV")
    paths = {m: PurePosixPath(m.filename.lower()) for m in archive.infolist() if not m.is_dir()}
    names = {path.name for path in paths.values()}
    wanted = next(({*pair} for pair in ARCHIVES.items() if names >= {*pair}), names)
    return [
        member
        for member, path in paths.items()
        if path.name in wanted
        and path.suffix not in _NOT_DATA
        and not path.name.startswith((".", "readme", "license", "licence", "~$"))
        and "__macosx" not in path.parts
    ]
