"""One file for each algorithm. A file here that defines `RECORD` is found by itself."""

from importlib import import_module
from pkgutil import iter_modules

from mfdemo.engine.record import Algorithm

_FILES = [import_module(f"{__name__}.{file.name}") for file in iter_modules(__path__)]
_RECORDS = sorted(
    (file.RECORD for file in _FILES if hasattr(file, "RECORD")), key=lambda r: r.place
)
ALGORITHMS: dict[str, Algorithm] = {record.name: record for record in _RECORDS}
if len(ALGORITHMS) < len(_RECORDS):
    raise ImportError(f"Two algorithms share a name: {[record.name for record in _RECORDS]}.")
