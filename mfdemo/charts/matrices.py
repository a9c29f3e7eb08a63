"""The toy model's matrices, laid out as they multiply, and its objective."""

from collections.abc import Sequence

import numpy as np

from mfdemo.analysis.inside import Move
from mfdemo.charts import style
from mfdemo.charts.style import Figure, Part, axis, line, note, numbers
from mfdemo.data.dataset import Data
from mfdemo.engine.arrays import Floats
from mfdemo.engine.split import Split

_VALUES = [[0, "#f1edff"], [1, "#6a48d7"]]
_FACTORS = [[0, "#c2508f"], [0.5, "#f4f4f6"], [1, "#0f8f6d"]]


def factorization(data: Data, split: Split, move: Move) -> Figure:
    """R on the left; U·Vᵀ on the right, with U beside it and Vᵀ above it. One grid of cells."""
    (n, m), k, factors = split.pairs.shape, move.after.k, move.after
    R = np.full((n, m), np.nan)
    R[split.pairs.listeners, split.pairs.items] = split.pairs.values
    u_left, right, top = m + 0.9, m + k + 1.2, -k - 1.0
    low, high = float(np.nanmin(R)), float(np.nanmax(R))
    traces = [
        _cells(R, 0, 0, _VALUES, low - 1, high + 1, "%{z:.3~g}"),
        _cells(factors.U, u_left, 0, _FACTORS, -3, 3, "%{z:.2f}"),
        _cells(factors.V.T, right, top, _FACTORS, -3, 3, "%{z:.2f}"),
        _cells(factors.U @ factors.V.T, right, 0, _VALUES, low - 1, high + 1, "%{z:.1f}"),
    ]
    held = {"color": style.HOLDOUT, "width": 3}
    shapes = [
        _box(left + item, listener, 1, 1, held)
        for left in (0, right)
        for listener, item in zip(
            split.holdout.listeners.tolist(), split.holdout.items.tolist(), strict=True
        )
    ]
    active = {"color": style.TRAIN, "width": 4}
    if move.pair:
        listener, item, _ = move.pair
        shapes += [
            _box(item, listener, 1, 1, active),
            _box(u_left, listener, k, 1, active),
            _box(right + item, top, 1, k, active),
        ]
    elif move.solved:
        shapes.append(
            _box(u_left, 0, k, n, active)
            if move.solved == "listeners"
            else _box(right, top, m, k, active)
        )
    state = {"listeners": (" solved", " frozen"), "items": (" frozen", " solved")}.get(
        move.solved or "", ("", "")
    )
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


def _cells(
    values: Floats,
    left: float,
    top: float,
    colours: list[list[object]],
    low: float,
    high: float,
    label: str,
) -> Part:
    return {
        "type": "heatmap",
        "z": [numbers(row) for row in values],
        "x0": left,
        "dx": 1,
        "y0": top,
        "dy": 1,
        "colorscale": colours,
        "zmin": low,
        "zmax": high,
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
        "texttemplate": label,
        "hoverinfo": "skip",
    }


def _box(left: float, top: float, width: int, height: int, outline: Part) -> Part:
    return {
        "type": "rect",
        "x0": left - 0.5,
        "x1": left + width - 0.5,
        "y0": top - 0.5,
        "y1": top + height - 0.5,
        "line": outline,
    }


def objective_parts(moves: Sequence[Move], position: int) -> Figure:
    traces = [
        line(name, range(len(moves)), heights, {"color": colour, "width": 2}, stackgroup="J")
        for name, heights, colour in (
            ("Penalty", [move.penalty for move in moves], style.ACCENT),
            ("Fit", [move.fit for move in moves], style.TRAIN),
        )
    ]
    top = 1.05 * max(move.fit + move.penalty for move in moves)
    return style.figure(
        traces,
        axis("Step", range=[0, max(len(moves) - 1, 1)]),
        axis("Objective J", range=[0, top]),
        hovermode="x unified",
        shapes=[
            {
                "type": "line",
                "x0": position,
                "x1": position,
                "y0": 0,
                "y1": top,
                "line": {"color": style.HOLDOUT, "width": 3},
            }
        ],
    )
