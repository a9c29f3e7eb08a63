"""One file for each algorithm. A file here that defines `RECORD` is found by itself."""

from importlib import import_module
from pkgutil import iter_modules

from mfdemo.engine.record import Algorithm

_RECORDS = [import_module(f"{__name__}.{file.name}").RECORD for file in iter_modules(__path__)]
ALGORITHMS: dict[str, Algorithm] = {
    record.name: record for record in sorted(_RECORDS, key=lambda record: record.place)
}
