"""Reading numbers as people and spreadsheets write them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mfdemo.kernels.arrays import Floats

_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
# "5 - Love it", "4 stars" and "3 (fine)" give their number; "3-5" and "4 1/2" do not.
_LABELLED = r"^([-+]?\d+(?:[.,]\d+)?)(?:\s*[-–—:=(]\s*|\s+)[\pL\p{So}][^\d]*$"
_SPACER = r"[ \x{a0}\x{202f}'’]"
_GROUPED = r"^[-+]?[1-9]\d{0,2}(?:%s\d{3})+(?:%s\d+)?$"


class AmbiguousNumber(Exception):
    """A text such as 1,234 could be a fraction or thousands. `args[0]` is its position."""


def parse(texts: pa.Array, counts: bool, decimal: str | None, comma_likely: bool) -> Floats:
    """Each text as a number, or NaN. `counts` says that whole numbers are expected."""
    if not counts:
        texts = pc.replace_substring_regex(texts, _LABELLED, r"\1")
    texts = pc.replace_substring(texts, "−", "-")
    spaced = pc.match_substring_regex(texts, _GROUPED % (_SPACER, "[.,]"))
    texts = pc.if_else(spaced, pc.replace_substring_regex(texts, _SPACER, ""), texts)
    readings = {".": _read(texts, ".", ","), ",": _read(texts, ",", ".")}
    if decimal:
        return readings[decimal]
    point, comma = readings.values()
    failures = {mark: int(np.isnan(numbers).sum()) for mark, numbers in readings.items()}
    if failures["."] != failures[","]:
        return readings[min(failures, key=failures.__getitem__)]
    differ = np.flatnonzero((point != comma) & ~np.isnan(point) & ~np.isnan(comma))
    if not len(differ):
        return point
    # Both readings work for every text, as with 1,234 or 1.234.
    whole = [numbers for numbers in (point, comma) if (numbers[differ] % 1 == 0).all()]
    usual = comma if comma_likely else point
    if counts and any(numbers is usual for numbers in whole) and len(whole) == 1:
        return usual
    if not counts and (np.abs(usual[differ]) < 1000).all():
        return usual
    raise AmbiguousNumber(int(differ[0]))


def _read(texts: pa.Array, decimal: str, thousands: str) -> Floats:
    grouped = pc.match_substring_regex(texts, _GROUPED % (f"[{thousands}]", f"[{decimal}]"))
    texts = pc.if_else(grouped, pc.replace_substring(texts, thousands, ""), texts)
    stray, texts = pc.match_substring(texts, thousands), pc.replace_substring(texts, decimal, ".")
    valid = pc.and_not(pc.match_substring_regex(texts, _NUMBER), stray)
    return pc.if_else(valid, texts, "nan").cast(pa.float64()).to_numpy()
