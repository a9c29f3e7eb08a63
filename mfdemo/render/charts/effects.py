"""The lecture's charts of what λ does, and charts with their answer still covered."""

from collections.abc import Sequence

import numpy as np

from mfdemo.kernels.arrays import Floats
from mfdemo.lessons.lambda_effects import Repeats
from mfdemo.render.charts import style
from mfdemo.render.charts.style import Figure, axis, line
from mfdemo.render.charts.sweeps import mark, setting_axis

FAINT = 0.01  # a factor that adds less than this to a typical cell is not at work
_CELLS = 7


def _covered(figure: Figure, traces: list[style.Part]) -> Figure:
    """Only these traces, and only the marks that give nothing away."""
    layout = figure["layout"]
    shapes = [shape for shape in layout["shapes"] if shape["type"] == "line"]
    notes = [note for note in layout["annotations"] if note.get("name") in ("level", "mark")]
    return {"data": traces, "layout": layout | {"shapes": shapes, "annotations": notes}}


def train_only(figure: Figure) -> Figure:
    return _covered(figure, figure["data"][:1])


def up_to(figure: Figure, points: int) -> Figure:
    traces = [t | {"x": t["x"][:points], "y": t["y"][:points]} for t in figure["data"][:2]]
    return _covered(figure, traces)


def strengths(values: Floats) -> Figure:
    colours = [style.ACCENT if value >= FAINT else style.GREY for value in values]
    bars = style.bars(
        range(1, len(values) + 1), values, "", hovertemplate="%{y:.3f}<extra></extra>"
    )
    ticks = [0.01, 0.1, 1, 10]
    y = axis("Adds to a typical prediction", type="log", range=[-2.5, 1], tickvals=ticks)
    x = axis(
        "Factor, strongest first",
        range=[0.4, len(values) + 0.6],
        showgrid=False,
        dtick=1,
        tickangle=0,
    )
    chart = style.figure([bars | {"marker": {"color": colours}}], x, y)
    look = {"color": style.GREY, "width": 1.5, "dash": "dot"}
    chart["layout"]["shapes"].append(
        style.shape("line", (0, 1), (FAINT, FAINT), look, xref="x domain")
    )
    return chart


def repeated(found: Repeats) -> Figure:
    """A few cells, from low to high: the truth, and what each draw's model said."""
    ranks = (np.linspace(0.02, 0.98, _CELLS) * len(found.truth)).astype(int)
    cells, places = np.argsort(found.truth)[ranks], np.arange(1, _CELLS + 1)
    across = places + np.linspace(-0.22, 0.22, len(found.predictions))[:, None]
    dot = {"color": style.ACCENT, "size": 9, "opacity": 0.7}
    dash = {"symbol": "line-ew", "size": 34, "line": {"color": style.GOOD, "width": 4}}
    traces = [
        style.dots(across.ravel(), found.predictions[:, cells].ravel(), name="A model", marker=dot),
        style.dots(places, found.truth[cells], name="The truth", marker=dash),
    ]
    x = axis(
        f"{_CELLS} unseen cells", range=[0.4, _CELLS + 0.6], showticklabels=False, showgrid=False
    )
    return style.figure(traces, x, axis("Prediction", range=[-4, 4]), hovermode=False)


def trade_off(lambdas: Sequence[float], found: list[Repeats], now: float) -> Figure:
    bias, variance = np.array([(each.bias_squared, each.variance) for each in found]).T
    traces = [
        line("Bias²", lambdas, bias, {"color": style.GOOD, "width": 3, "dash": "dash"}),
        line("Variance", lambdas, variance, {"color": style.ACCENT, "width": 3, "dash": "dot"}),
        line("Sum", lambdas, bias + variance, style.HOLDOUT_LINE),
    ]
    y = axis("Squared error", rangemode="tozero")
    chart = style.figure(traces, setting_axis("lam", lambdas), y, hovermode="x unified")
    mark(chart, now, "", style.GREY, 0)
    return chart
