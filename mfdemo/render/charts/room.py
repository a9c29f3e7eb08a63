"""A room's table, as it fills in."""

from collections.abc import Sequence

import numpy as np

from mfdemo.kernels.arrays import Floats
from mfdemo.render.charts import style
from mfdemo.render.charts.style import Figure, axis

_RATINGS = [[0, "#e0802b"], [0.5, "#dcd8e6"], [1, "#5a36d0"]]
_ROOM_FOR, _NAMED = 12, 30  # people: the fewest columns, and the most whose names are shown


def table(handles: Sequence[str], items: Sequence[str], R: Floats) -> Figure:
    """Items run down the side, where their names can be read."""
    people = max(len(handles), _ROOM_FOR)
    cells = np.full((len(items), people), np.nan)
    cells[:, : len(handles)] = R.T
    trace = style.heat_map(cells, _RATINGS, zmin=1, zmax=5, hoverinfo="skip")
    trace["colorbar"] = {"thickness": 12, "dtick": 1, "len": 0.5, "outlinewidth": 0}
    trace |= {"xgap": 1 if people <= 100 else 0, "ygap": 1}
    named = list(handles) if len(handles) <= _NAMED else []
    plain = {"showgrid": False, "fixedrange": True, "tickfont": {"size": 12}}
    x = axis("" if named else "One column for each person", tickangle=-45, **plain)
    x |= {"tickvals": list(range(len(named))), "ticktext": named, "range": [-0.5, people - 0.5]}
    names = [style.text(item, 24) for item in items]
    if len(set(names)) < len(items):  # cut short, two would read the same
        names = [style.text(item, len(item)) for item in items]
    y = {"tickvals": list(range(len(items))), "ticktext": names}
    y |= {"range": [len(items) - 0.5, -0.5], **plain}
    return style.figure([trace], x, y, margin={"t": 4, "r": 4, "b": 30})
