"""A table's values: reading them, checking them, and telling plays from ratings."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from mfdemo.data.reading import decimals, limits
from mfdemo.data.reading.grid import Coded
from mfdemo.data.reading.header import Layout
from mfdemo.data.reading.ledger import Ledger
from mfdemo.kernels.arrays import Floats


def holds_numbers(column: pa.Array) -> bool:
    return bool(pa.types.is_integer(column.type) or pa.types.is_floating(column.type))


def read_numbers(
    cells: Coded, ledger: Ledger, labelled: bool, decimal: str | None = None
) -> Floats:
    layout = ledger.layout
    try:
        parsed = decimals.parse(
            cells.labels,
            layout.kind == "plays",
            decimal or layout.decimal,
            ledger.grid.decimal_comma,
            labelled,
        )
    except decimals.AmbiguousNumber as error:
        first = int((cells.codes == error.args[0]).argmax())
        ledger.fail(
            first,
            f"“{cells.text(first)}” could be a fraction or thousands. Choose the decimal mark",
            'pass decimal="." or decimal=","',
        )
    return parsed[cells.codes]


def check_values(values: Floats, cells: Coded | Floats, ledger: Ledger, if_small: str) -> Layout:
    """Refuse what can't be a value, and settle whether these are plays or ratings."""
    least, most = (values.min(), values.max()) if len(values) else (0, 0)  # NaN if any is
    if not -limits.LARGEST_VALUE <= least <= most <= limits.LARGEST_VALUE:
        ledger.refuse(~np.isfinite(values), cells, "is not a finite number")
        ledger.refuse(np.abs(values) > limits.LARGEST_VALUE, cells, "is too large")
    kind = ledger.layout.kind or _likely_kind(values[ledger.kept], if_small)
    if kind == "ratings":
        _mention_strays(values, least, most, ledger)
    elif not least >= 0:
        ledger.refuse(values < 0, cells, "is negative, and plays can't be")
    return replace(ledger.layout, kind=kind)


def _likely_kind(values: Floats, if_small: str) -> str:
    """Ratings fill their scale. Plays are whole numbers with a long tail."""
    if not len(values) or (values % 1).any() or (values < 0).mean() >= 0.02:
        return "ratings"
    middle, high = np.quantile(
        values[:: len(values) // 20_000 + 1], [0.5, 0.99]
    )  # one typo is no tail
    long_tail = high > 100 or (high > 10 and middle < 0.4 * high)
    return "plays" if long_tail or high <= 1 else if_small


def _mention_strays(values: Floats, least: float, most: float, ledger: Ledger) -> None:
    """A 55 among ratings from 1 to 5 is kept, but someone should look at it."""
    every = len(values) // 2000 + 1
    sample = np.sort(values[::every][ledger.kept[::every]])
    if len(sample) < 50:
        return
    low, high = sample[len(sample) // 50], sample[-1 - len(sample) // 50]
    floor, ceiling = 3 * low - 2 * high, 3 * high - 2 * low
    if high == low or floor <= least <= most <= ceiling:
        return
    if (strays := ((values < floor) | (values > ceiling)) & ledger.kept).any():
        first, more = int(strays.argmax()), int(strays.sum()) - 1
        others = f" and {more:,} more like it" if more else ""
        ledger.notes.append(
            f"{ledger.grid.file}, row {ledger.row_number(first):,}: kept the rating "
            f"{values[first]:g}{others}, though nearly all are from {low:g} to {high:g}."
        )
