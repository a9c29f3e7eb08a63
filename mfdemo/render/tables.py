"""CSV files that open safely in a spreadsheet."""

import numpy as np
import pandas as pd

from mfdemo.recommend.lists import Audience
from mfdemo.recommend.quality import top_lists
from mfdemo.runs import Trained

_FORMULA = r"^(?=[=+\-@\t\r])(?!-\d+(?:\.\d+)?$)"


def as_csv(table: pd.DataFrame) -> bytes:
    """UTF-8 with the mark that Excel needs. Text that looks like a formula gets a leading '."""
    texts = table.select_dtypes(exclude=["number", "bool"])
    guarded = {name: cells.str.replace(_FORMULA, "'", regex=True) for name, cells in texts.items()}
    return table.assign(**guarded).to_csv(index=False).encode("utf-8-sig")


def all_lists(run: Trained, order: str) -> pd.DataFrame:
    """Every listener's top ten."""
    data = run.data
    lists = top_lists(Audience.of(run), np.arange(len(data.listeners), dtype=np.int32), [order])[
        order
    ]
    listeners, places = np.nonzero(lists >= 0)
    items = lists[listeners, places]
    predicted = run.model.predict(listeners.astype(np.int32), items)
    return pd.DataFrame(
        {
            "listener": data.listeners.take(listeners),
            "rank": places + 1,
            "item": data.items.take(items),
            "name": data.names.take(items),
            f"predicted_{data.words.value}": data.from_model_scale(predicted)
            .astype(float)
            .round(2),
        }
    )
