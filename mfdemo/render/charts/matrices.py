"""The toy model's matrices, laid out as they multiply, and its objective."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mfdemo.data.dataset import Data
from mfdemo.engine.split import Split
from mfdemo.kernels.arrays import Floats
from mfdemo.lessons.inside import HalfSweep, Move, Visit, as_table
from mfdemo.render.charts import style
from mfdemo.render.charts.style import Figure, Part, axis, line, note

_VALUES = [[0, "#f1edff"], [1, "#6a48d7"]]
_FACTORS = [[0, "#c2508f"], [0.5, "#f4f4f6"], [1, "#0f8f6d"]]


def factorization(data: Data, split: Split, move: Move, amounts: bool) -> Figure:
    """R on the left; U·Vᵀ on the right, with U beside it and Vᵀ above it. One grid of cells."""
    R, k = as_table(data.pairs), move.U.shape[1]
    n, m = R.shape
    u_left, right, top = m + 0.9, m + k + 1.2, -k - 1.0
    low, high = float(np.nanmin(R)), float(np.nanmax(R))
    predicted = (low - 1, high + 1) if amounts else (0.0, 1.5)
    traces = [
        _cells(R, 0, 0, _VALUES, low - 1, high + 1, "%{z:.3~g}"),
        _cells(move.U, u_left, 0, _FACTORS, -3, 3, "%{z:.2f}"),
        _cells(move.V.T, right, top, _FACTORS, -3, 3, "%{z:.2f}"),
        _cells(move.U @ move.V.T, right, 0, _VALUES, *predicted, "%{z:.1f}"),
    ]
    held = {"color": style.HOLDOUT, "width": 3}
    shapes = [
        style.cells(left + item, listener, 1, 1, held)
        for left in (0, right)
        for listener, item in np.argwhere(~np.isnan(as_table(split.holdout))).tolist()
    ]
    active, state = {"color": style.TRAIN, "width": 4}, ["", ""]
    if isinstance(move, Visit):
        shapes += [
            style.cells(move.item, move.listener, 1, 1, active),
            style.cells(u_left, move.listener, k, 1, active),
            style.cells(right + move.item, top, 1, k, active),
        ]
    elif isinstance(move, HalfSweep):
        sides = style.cells(u_left, 0, k, n, active), style.cells(right, top, m, k, active)
        shapes.append(sides[move.side])
        state = [" solved" if side == move.side else " frozen" for side in range(2)]
    titles = [
        ("<b>R</b>: the ratings", (m - 1) / 2, -0.6, "center", "bottom"),
        (f"<b>U</b>{state[0]}", u_left + (k - 1) / 2, n - 0.4, "center", "top"),
        (f"<b>Vᵀ</b>{state[1]}", right - 0.7, top + (k - 1) / 2, "right", "middle"),
        ("<b>U·Vᵀ</b>: the predictions", right + (m - 1) / 2, -0.6, "center", "bottom"),
    ]
    names = [style.text(name) for name in data.names]
    plain: Part = {"showgrid": False, "showline": False, "fixedrange": True, "ticks": ""}
    return style.figure(
        traces,
        {
            **plain,
            "tickvals": [left + item for left in (0, right) for item in range(m)],
            "ticktext": names * 2,
            "tickangle": -40,
            "range": [-0.6, right + m - 0.4],
        },
        {
            **plain,
            "tickvals": list(range(n)),
            "ticktext": [style.text(name) for name in data.listeners],
            "range": [n - 0.4, top - 0.6],
        },
        shapes=shapes,
        annotations=[
            note(words, x, y, xref="x", yref="y", xanchor=across, yanchor=down, font={})
            for words, x, y, across, down in titles
        ],
    )


def halves(figure: Figure, items: int) -> list[Figure]:
    """R, and the product, apart: a phone has no room for both in a row."""
    layout = figure["layout"]
    x, y = layout["xaxis"], layout["yaxis"]
    views = (
        ([x["range"][0], items - 0.4], [y["range"][0], -1.5]),
        ([items + 0.2, x["range"][1]], y["range"]),
    )
    return [
        figure | {"layout": layout | {"xaxis": x | {"range": across}, "yaxis": y | {"range": down}}}
        for across, down in views
    ]


def _cells(
    values: Floats, left: float, top: float, colours: Any, low: float, high: float, label: str
) -> Part:
    place = {"x0": left, "dx": 1, "y0": top, "dy": 1, "zmin": low, "zmax": high}
    return style.heat_map(values, colours, showscale=False, texttemplate=label, **place) | {
        "hoverinfo": "skip"
    }


def objective_parts(parts: Sequence[tuple[float, float]], position: int) -> Figure:
    """J at every move, as fit on top of penalty."""
    fits, penalties = zip(*parts, strict=True)
    traces = [
        line(name, range(len(parts)), heights, {"color": colour, "width": 2}, stackgroup="J")
        for name, heights, colour in (
            ("Penalty", penalties, style.ACCENT),
            ("Fit", fits, style.TRAIN),
        )
    ]
    top = 1.05 * max(map(sum, parts))
    now = style.shape("line", (position, position), (0, top), {"color": style.HOLDOUT, "width": 3})
    x, y = axis("Step", range=[0, max(len(parts) - 1, 1)]), axis("Objective J", range=[0, top])
    return style.figure(traces, x, y, hovermode="x unified", shapes=[now])
