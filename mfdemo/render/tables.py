"""CSV files that open safely in a spreadsheet."""

import numpy as np
import pandas as pd

from mfdemo.data.dataset import Data
from mfdemo.engine.ranking import top_lists
from mfdemo.kernels.arrays import Floats, Ints
from mfdemo.recommend.lists import Audience
from mfdemo.runs import Trained

_FORMULA = r"^(?=[=+\-@\t\r])(?!-\d+(?:\.\d+)?$)"


def as_csv(table: pd.DataFrame) -> bytes:
    """UTF-8 with the mark that Excel needs. Text that looks like a formula gets a leading '."""
    texts = table.select_dtypes(exclude=["number", "bool"])
    guarded = {name: cells.str.replace(_FORMULA, "'", regex=True) for name, cells in texts.items()}
    return table.assign(**guarded).to_csv(index=False).encode("utf-8-sig")


def listed(data: Data, items: Ints, scores: Floats, amounts: Floats | None) -> pd.DataFrame:
    """`score` is what a list is sorted by. The predicted amount is what the page shows."""
    table = pd.DataFrame({"item": data.items.take(items), "name": data.names.take(items)})
    table["score"] = scores.astype(float)
    if amounts is not None:
        table[f"predicted_{data.words.value}"] = amounts
    return table


def all_lists(run: Trained, order: str) -> pd.DataFrame:
    """Every listener's top ten, of what they have not played or rated."""
    data, audience = run.data, Audience.of(run)
    everyone, scorer = np.arange(len(data.listeners), dtype=np.int32), audience.quick_scorer(order)
    lists, scores = top_lists(scorer, audience.left_out, everyone, len(data.items))
    listeners, places = np.nonzero(lists >= 0)
    items, amounts = lists[listeners, places], None
    if run.settings.method.predicts_amounts:
        amounts = data.as_shown(run.model.predict(everyone[listeners], items)).round(2)
    table = listed(data, items, scores[listeners, places], amounts)
    table.insert(0, "listener", data.listeners.take(listeners))
    table.insert(1, "rank", places + 1)
    return table.assign(score=[float(f"{score:.6g}") for score in table["score"]])
