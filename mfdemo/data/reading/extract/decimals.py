"""Reading numbers as people and spreadsheets write them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mfdemo.data.reading.extract.ledger import Ledger
from mfdemo.data.reading.questions import Doubt
from mfdemo.data.reading.tables import Coded
from mfdemo.kernels.arrays import Floats

_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
# "5 - Love it", "4 stars" and "3 (fine)" give their number; "3-5" and "4 1/2" do not.
_LABELLED = r"^([-+]?\d+(?:[.,]\d+)?)(?:\s*[-–—:=(]\s*|\s+)[\pL\p{So}][^\d]*$"
_SPACER = r"[ \x{a0}\x{202f}'’]"
_GROUPED = r"^[-+]?[1-9]\d{0,2}(?:%s\d{3})+(?:%s\d+)?$"


def read_numbers(cells: Coded, ledger: Ledger, decimal: str | None) -> Floats:
    """Each cell as a number, or NaN."""
    counts = ledger.layout.kind == "plays"
    texts = cells.labels if counts else pc.replace_substring_regex(cells.labels, _LABELLED, r"\1")
    texts = pc.replace_substring(texts, "−", "-")
    spaced = pc.match_substring_regex(texts, _GROUPED % (_SPACER, "[.,]"))
    texts = pc.if_else(spaced, pc.replace_substring_regex(texts, _SPACER, ""), texts)
    point, comma = _read(texts, ".", ","), _read(texts, ",", ".")
    lead = np.isnan(comma).sum() - np.isnan(point).sum()
    differ = np.flatnonzero((point < comma) | (point > comma))
    if decimal or lead or not len(differ):
        return (point if decimal == "." or (not decimal and lead >= 0) else comma).take(cells.codes)
    # Both readings work for every text, as with 1,234 or 1.234.
    usual, other = (comma, point) if ledger.layout.separator == ";" else (point, comma)
    whole = [not (numbers[differ] % 1).any() for numbers in (usual, other)]
    if whole != [True, False] if counts else (np.abs(usual[differ]) >= 1000).any():
        words = f"“{cells.labels[differ[0]]}” could be a fraction or thousands."
        ledger.ask(Doubt.DECIMAL, cells.codes == differ[0], words, *({"decimal": m} for m in ".,"))
    return usual[cells.codes]


def _read(texts: pa.Array, decimal: str, thousands: str) -> Floats:
    grouped = pc.match_substring_regex(texts, _GROUPED % (f"[{thousands}]", f"[{decimal}]"))
    texts = pc.if_else(grouped, pc.replace_substring(texts, thousands, ""), texts)
    stray, texts = pc.match_substring(texts, thousands), pc.replace_substring(texts, decimal, ".")
    valid = pc.and_not(pc.match_substring_regex(texts, _NUMBER), stray)
    return pc.if_else(valid, texts, "nan").cast(pa.float64()).to_numpy()
