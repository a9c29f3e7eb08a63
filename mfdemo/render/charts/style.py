"""One look for every chart. The colours read on both themes, and with colour blindness."""

import html
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from mfdemo.data.dataset import About
from mfdemo.engine.metrics import RMSE, Metric
from mfdemo.engine.split import Split

Figure = dict[str, Any]
Part = dict[str, Any]

TRAIN, HOLDOUT, ACCENT, GOOD, GREY = "#2f83dc", "#e8710a", "#8b6cf0", "#12a07a", "#858b98"
TRAIN_LINE = {"color": TRAIN, "width": 3, "dash": "7px,4px"}
HOLDOUT_LINE = {"color": HOLDOUT, "width": 3.5}
LEGEND = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "traceorder": "normal"}
FLOOR = "noise floor"
QUIET: Part = {"showlegend": False, "hoverinfo": "skip"}
# fmt: off
CATEGORIES = (
    "#e8710a", "#2f83dc", "#12a07a", "#d6479b", "#8b6cf0", "#c79a00", "#1aa7c4", "#e0483e",
    "#6f9e1e", "#a9714b", "#5f7fa8", "#c063d6", "#3f9e8f", "#d98577", "#8f8f2e", "#6a6fe0",
    "#cf5f1f", "#4fa3f0", "#b85c7a", "#4fae4f",
)
# fmt: on


def tint(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def text(users_text: str, most: int = 60) -> str:
    """Plotly reads tags, links and $TeX$ in text, and does not decode &quot;."""
    shortened = users_text if len(users_text) <= most else users_text[: most - 1] + "…"
    return html.escape(shortened, quote=False).replace("$", "&#36;")


def numbers(values: Iterable[Any]) -> list[float | None]:
    """Short, JSON-safe numbers; a gap where there is none."""
    return [
        float(f"{x:.5g}") if math.isfinite(x) else None for x in np.asarray(values, float).tolist()
    ]


def axis(title: str, **more: Any) -> Part:
    return {"title": {"text": title}, **more}


def figure(traces: list[Part], x: Part, y: Part, **more: Any) -> Figure:
    layout = {"xaxis": x, "yaxis": y, "legend": LEGEND, "shapes": [], "annotations": []}
    return {"data": traces, "layout": layout | more}


def dots(x: Iterable[Any], y: Iterable[Any], **more: Any) -> Part:
    return {"type": "scatter", "mode": "markers", "x": numbers(x), "y": numbers(y), **more}


def line(name: str, x: Iterable[Any], y: Iterable[Any], style: Part, **more: Any) -> Part:
    return dots(x, y, mode="lines", name=name, line=style, hovertemplate="%{y:.3f}") | more


def bars(x: Iterable[Any], y: Iterable[Any], colour: str, **more: Any) -> Part:
    return {"type": "bar", "x": list(x), "y": numbers(y), "marker": {"color": colour}, **more}


def labelled_bars(name: str, x: Iterable[str], y: Iterable[Any], colour: str, form: str) -> Part:
    labels = {"texttemplate": f"%{{y:{form}}}", "textposition": "outside", "cliponaxis": False}
    return bars(x, y, colour, name=name, hovertemplate="%{y:.3f}", **labels)


def best_marker(x: float, y: float, label: str, colour: str = HOLDOUT, **more: Any) -> Part:
    ring = {"symbol": "circle-open", "size": 17, "color": colour, "line": {"width": 3}}
    words = {"mode": "markers+text", "text": [label], "textposition": "top center"}
    return dots([x], [y], marker=ring, cliponaxis=False, **words, **QUIET, **more)


def shape(kind: str, x: Sequence[float], y: Sequence[float], outline: Part, **more: Any) -> Part:
    """A "line" or a "rect" between two corners."""
    return {"type": kind, "x0": x[0], "x1": x[1], "y0": y[0], "y1": y[1], "line": outline, **more}


def cells(column: float, row: float, width: int, height: int, outline: Part) -> Part:
    """An outline around some cells of a heat map."""
    left, top = column - 0.5, row - 0.5
    return shape("rect", (left, left + width), (top, top + height), outline)


def heat_map(values: Iterable[Any], colours: list[list[Any]], **more: Any) -> Part:
    rows = [numbers(row) for row in values]
    return {"type": "heatmap", "z": rows, "colorscale": colours, "xgap": 2, "ygap": 2, **more}


def note(words: str, x: float, y: float, **more: Any) -> Part:
    """A label placed in fractions of the plot, unless `more` says otherwise."""
    place = {"x": x, "y": y, "xref": "x domain", "yref": "y domain"}
    return {"text": words, **place, "showarrow": False, "font": {"color": GREY}, **more}


def add_levels(chart: Figure, levels: Mapping[str, float]) -> None:
    """The baselines and the noise floor, labelled in the right margin."""
    shown = sorted((y, name) for name, y in levels.items() if math.isfinite(y))
    layout = chart["layout"]
    for y, name in shown:
        colour = GOOD if name == FLOOR else GREY
        look = {"color": colour, "width": 1.5, "dash": "dot"}
        layout["shapes"].append(shape("line", (0, 1), (y, y), look, xref="x domain", layer="below"))
        layout["annotations"].append(
            note(
                name, 1, y, yref="y", xanchor="left", xshift=9, font={"color": colour}, name="level"
            )
        )
    layout["meta"] = {"right": 7.3}  # room for the labels, in units of the font size


def levels_of(metric: Metric, split: Split, about: About) -> dict[str, float]:
    floor = {FLOOR: about.noise_floor} if metric is RMSE and about.noise_floor is not None else {}
    return metric.baselines(split) | floor


def value_range(
    values: Iterable[float], metric: Metric, levels: Mapping[str, float], cap: float = math.inf
) -> list[float]:
    """From zero to above the baselines, so that runs share a scale unless one is far off.

    It stops at `cap` times the highest baseline.
    """
    if metric is not RMSE:
        return [0, 1.04]
    highest = max(filter(math.isfinite, values), default=1.0)
    usual = max(filter(math.isfinite, levels.values()), default=0.0)
    if not usual > 0:
        return [0, 1.1 * highest or 1]
    return [0, max(1.15 * usual, min(1.06 * highest, cap * usual))]


def mention_overflow(chart: Figure, values: Iterable[float]) -> None:
    """No line leaves a chart without a word."""
    highest = max(filter(math.isfinite, values), default=-math.inf)
    if highest > chart["layout"]["yaxis"]["range"][1]:
        words = note(f"▲ off the chart, up to {highest:,.3g}", 0.5, 0.92, name="plate")
        chart["layout"]["annotations"].append(words)
