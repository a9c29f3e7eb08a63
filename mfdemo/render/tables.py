"""Lists as tables, and CSV files that open safely in a spreadsheet."""

from typing import Any

import numpy as np
import pandas as pd

from mfdemo.data.dataset import Data
from mfdemo.kernels.arrays import Floats, Ints
from mfdemo.pausing import checkpoint
from mfdemo.recommend.everyone import in_blocks
from mfdemo.recommend.lists import Audience
from mfdemo.runs import Trained

_FORMULA = r"^(?=[=+\-@\t\r])(?!-\d+(?:\.\d+)?$)"
_ROWS_IN_A_PIECE = 40_000


def as_csv(table: pd.DataFrame, header: bool = True) -> bytes:
    """UTF-8 with the mark that Excel needs. Text that looks like a formula gets a leading '.

    With no header, it continues a file.
    """
    texts = table.select_dtypes(exclude=["number", "bool"])
    guarded = {name: cells.str.replace(_FORMULA, "'", regex=True) for name, cells in texts.items()}
    text = table.assign(**guarded).to_csv(index=False, header=header)
    return text.encode("utf-8-sig" if header else "utf-8")


def item_columns(data: Data, items: Ints) -> dict[str, Any]:
    ids = data.items.take(items)
    return {
        "item": ids,
        "name": ids.copy(deep=True) if data.names is data.items else data.names.take(items),
    }


def scored(
    data: Data, columns: dict[str, Any], scores: Floats, amounts: Floats | None
) -> pd.DataFrame:
    """`score` is what a list is sorted by. The predicted amount is what the page shows."""
    columns = columns | {"score": scores.astype(float)}
    if amounts is not None:
        columns[f"predicted_{data.words.value}"] = amounts
    return pd.DataFrame(columns, copy=False)


def lists_csv(run: Trained, order: str) -> bytes:
    """Every listener's top ten, made a piece at a time."""
    data, audience, pieces = run.data, Audience.of(run), []
    for number, block in enumerate(in_blocks(run, order, most_rows=_ROWS_IN_A_PIECE)):
        who = {"listener": data.listeners.take(block.listeners), "rank": block.ranks}
        amounts = audience.amounts(block.listeners, block.items)
        table = scored(
            data,
            who | item_columns(data, block.items),
            np.array([float(f"{score:.6g}") for score in block.scores.tolist()]),
            None if amounts is None else amounts.round(2),
        )
        pieces.append(as_csv(table, header=number == 0))
        checkpoint(block.done)
    return b"".join(pieces)
