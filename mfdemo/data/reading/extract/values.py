"""A table's values: reading them, checking them, and telling plays from ratings."""

from dataclasses import replace

import numpy as np

from mfdemo.data.reading import limits
from mfdemo.data.reading.extract.ledger import Ledger
from mfdemo.data.reading.questions import Doubt
from mfdemo.data.reading.tables import Coded
from mfdemo.kernels.arrays import Floats

_CODES = -1, 9, 99, -99, 999, -999  # what people write for "not rated", besides 0


def settle(values: Floats, cells: Coded | Floats, ledger: Ledger, padded: bool = False) -> None:
    """Refuse what can't be a value, and decide what they mean. A `padded` table has no blanks."""
    layout = ledger.layout
    least, most = (values.min(), values.max()) if len(values) else (0, 0)  # NaN if any is
    if not -limits.LARGEST_VALUE <= least <= most <= limits.LARGEST_VALUE:
        ledger.refuse(~np.isfinite(values), cells, "is not a finite number")
        ledger.refuse(np.abs(values) > limits.LARGEST_VALUE, cells, "is too large")
    if layout.not_rated is not None and layout.not_rated is not False:
        ledger.drop(values == layout.not_rated, f"{layout.not_rated:g} is taken as not rated")
    every = len(values) // 5000 + 1
    some = np.sort(values[::every][ledger.kept[::every]])
    unsaid = layout.not_rated is None and layout.kind != "plays"
    for code in {least, most, *some[:1], *some[-1:]} & {*_CODES} if unsaid else ():
        low, high = some[some != code].min(initial=0), some[some != code].max(initial=0)
        apart = 1 < max(-low, high) < 0.6 * abs(code) and (code != 9 or (some == 9).sum() > 2)
        if apart or (code == -1 and low == 0 and high > 2):
            _ask_about(int(code), values, ledger)
    kind = layout.kind or _likely_kind(some[some != 0] if padded else some, padded and 0 in some)
    blank = layout.zero_is_blank
    if blank is None:
        blank = kind == "plays" or (0 in some and _zero_is_blank(values, some, ledger, padded))
    if kind == "plays" and not least >= 0:
        ledger.refuse(values < 0, cells, "is negative, and plays can't be")
    if blank and not least > 0:
        usual = ledger.cells and kind == "plays"  # most cells of such a table are 0
        ledger.drop(values == 0, None if usual else "0 is taken as not heard")
    if kind == "ratings" and len(some) >= 50:
        _mention_strays(values, some, float(most) - float(least), ledger)
    ledger.layout = replace(layout, kind=kind, zero_is_blank=blank)


def _zero_is_blank(values: Floats, some: Floats, ledger: Ledger, padded: bool) -> bool:
    """0 is a rating where it continues the scale. A heap of them, or a gap above, says it's not."""
    others, zeros = some[some != 0], int((some == 0).sum())
    if not len(others) or others[0] < 0.5 or others[-1] <= 2:
        return False
    heap = zeros > max(1.5 * (others == others[0]).sum(), 1)
    gap = others[0] >= max(2, others[-1] / 5)
    if padded and not ledger.layout.kind and (heap or gap):
        return True  # such a table has no other way to say "not heard"
    if heap or (gap and not ledger.cells) or (padded and not ledger.layout.kind):
        _ask_about(0, values, ledger)
    return False


def _ask_about(code: int, values: Floats, ledger: Ledger) -> None:
    tries = [{"not_rated" if code else "zero_is_blank": yes} for yes in (code or True, False)]
    ledger.ask(Doubt.NOT_RATED, values == code, f"does {code} mean “not rated”?", *tries)


def _likely_kind(values: Floats, among_zeros: bool) -> str:
    """Ratings fill their scale. Plays have a long tail, and small counts are mostly 1."""
    if not len(values) or (values < 0).mean() >= 0.02:
        return "ratings"
    middle, high = np.quantile(values, [0.5, 0.99])  # one typo is no tail
    long_tail = high > 100 or (high > 10 and middle < 0.4 * high)
    small_counts = high <= 1 or (middle <= 1 and (among_zeros or len(values) >= 30))
    return "plays" if long_tail or (small_counts and not (values % 1).any()) else "ratings"


def _mention_strays(values: Floats, some: Floats, span: float, ledger: Ledger) -> None:
    """A 55 among ratings from 1 to 5 is kept, but someone should look at it."""
    low, high = some[len(some) // 50], some[-1 - len(some) // 50]
    wide = high > low and not span <= 3 * (high - low)  # the span is NaN where a cell is blank
    if wide and (strays := (abs(2 * values - low - high) > 5 * (high - low)) & ledger.kept).any():
        others = f" and {strays.sum() - 1:,} more like it" if strays.sum() > 1 else ""
        kept = f"{ledger.where(strays)}: kept the rating {values[strays][0]:g}{others}"
        ledger.notes.append(f"{kept}, though nearly all are from {low:g} to {high:g}.")
