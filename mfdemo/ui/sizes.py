"""How many bytes things take, at most. benchmarks/memory.py holds the server to these."""

import gzip
import io
import zipfile
import zlib
from contextlib import suppress

from mfdemo.data.dataset import Data
from mfdemo.data.reading import limits
from mfdemo.data.reading.tables import File
from mfdemo.data.upload import Upload
from mfdemo.engine.settings import Settings
from mfdemo.kernels.lanes import padded

_PAIR, _PAIR_IN_A_SPLIT, _ID, _LIST = 24, 70, 150, 1000
READING = 9  # times a text's size
_DENSER = 30  # the same for Parquet
_WORKING_COPIES = 4  # of the factors, while the next step is made
_LARGEST_TRIAL_K = 64


def factors(data: Data, k: int) -> int:
    return (len(data.listeners) + len(data.items)) * (padded(k) + 1) * 4


def split(data: Data) -> int:
    return _PAIR_IN_A_SPLIT * len(data)


def model(data: Data, settings: Settings) -> int:
    """With the best one so far, where early stopping keeps that too."""
    each = factors(data, settings.k)
    draws = min(settings.method.draws_kept(each), settings.iterations)
    return each * (draws + 1) * (2 if settings.patience else 1)


def training(data: Data, settings: Settings) -> int:
    return factors(data, settings.k) * _WORKING_COPIES


def trials(data: Data, settings: Settings) -> int:
    """Other runs, one at a time, at any k that is tried; and a copy of a model to rank with."""
    large = settings.but(k=max(settings.k, _LARGEST_TRIAL_K))
    return model(data, large) + training(data, large)


def export(data: Data, settings: Settings) -> int:
    """Trial runs for a report; or a file of lists, or of the run itself, and a copy."""
    return max(trials(data, settings), 2 * _LIST * len(data.listeners) + 3 * _PAIR * len(data))


def upload(upload: Upload) -> int:
    files, data = upload.reading.files, upload.reading.data
    size = sum(len(file.content) for file in files)
    size += sum(column.nbytes for file in files if file.grid for column in file.grid.columns)
    if data:
        size += _PAIR * len(data) * (1 + (upload.data is not data))
        size += _ID * (len(data.listeners) + len(data.items)) + split(data) * data.splits_kept
    return size


def reading(files: list[File]) -> int:
    return sum(map(_reading_one, files))


def _reading_one(file: File) -> int:
    content, size = file.content, len(file.content)
    if content.startswith(b"PAR1"):
        return min(size * _DENSER, limits.UNPACKED_MB * 2 * 10**6)
    with suppress(zipfile.BadZipFile, OSError, EOFError, ValueError, RuntimeError, zlib.error):
        if content.startswith(b"\x1f\x8b"):  # its own claim about its size can't be trusted
            with gzip.open(io.BytesIO(content)) as stream:
                size = stream.seek(limits.SWELLING * max(size, 10**6))
        elif content.startswith(b"PK"):
            size = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(content)).filelist)
    size = min(size, limits.SWELLING * max(len(content), 10**6), limits.UNPACKED_MB * 10**6)
    # A wide table of single digits has far more cells to the byte than a table of pairs.
    sample = content[:100_000]
    cells = sum(map(sample.count, b",;\t|\n")) / max(len(sample), 1)
    return int(size * max(READING, 60 * cells * (cells > 0.3)))
