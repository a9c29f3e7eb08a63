"""Charts of where the errors are, and of what the model believes."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from mfdemo.data.dataset import Data
from mfdemo.kernels.arrays import Floats, Ints
from mfdemo.lessons.diagnostics import HistoryGroup
from mfdemo.render.charts import style
from mfdemo.render.charts.style import Figure, axis, line, numbers

_REFERENCE = {"color": style.GREY, "width": 1.5, "dash": "dot"}


def scale_name(data: Data) -> str:
    return "log(1 + plays)" if data.kind == "plays" else "rating"


def predicted_against_actual(predicted: Floats, actual: Floats, data: Data, colour: str) -> Figure:
    low, high = float(data.pairs.values.min()), float(data.pairs.values.max())
    room = 0.12 * (high - low) or 1
    ends = [low - room, high + room]
    dots = style.dots(actual, predicted, marker={"color": colour, "size": 5, "opacity": 0.4})
    dots["hovertemplate"] = "actual %{x:.2f}, predicted %{y:.2f}<extra></extra>"
    chart = style.figure(
        [dots, line("Perfect", ends, ends, _REFERENCE)],
        axis(f"Actual {scale_name(data)}", range=ends),
        axis("Predicted", range=ends),
        showlegend=False,
    )
    if outside := float(np.mean((predicted < ends[0]) | (predicted > ends[1]))):
        words = f"{outside:.1%} of the dots are off the chart"
        chart["layout"]["annotations"].append(style.note(words, 0.5, 0.97, name="plate"))
    return chart


_bars = partial(style.labelled_bars, form=".2f")


def error_by_history(groups: list[HistoryGroup], data: Data) -> Figure:
    labels = [group.label for group in groups]
    traces = [
        _bars("This model", labels, [group.model_rmse for group in groups], style.HOLDOUT),
        _bars("Biases alone", labels, [group.baseline_rmse for group in groups], style.GREY),
    ]
    if data.about.noise_floor is not None:
        look = {**_REFERENCE, "color": style.GOOD, "width": 3}
        floor = line("Noise floor", [], [data.about.noise_floor] * len(labels), look)
        traces.append(floor | {"x": labels})
    return style.figure(traces, _history_axis(data), axis("Holdout error (RMSE)"))


def _history_axis(data: Data) -> style.Part:
    return axis(
        f"{data.words.item.capitalize()}s in the listener's training history", type="category"
    )


def width_by_history(groups: list[HistoryGroup], data: Data) -> Figure:
    widths = [group.interval_width or 0 for group in groups]
    bars = _bars("Width", [group.label for group in groups], widths, style.ACCENT)
    return style.figure(
        [bars], _history_axis(data), axis(f"Width of the 90% interval, in {scale_name(data)}")
    )


def calibration(covered: Mapping[float, float]) -> Figure:
    held = line("Held-out values", list(covered), list(covered.values()), style.HOLDOUT_LINE)
    held |= {"mode": "lines+markers", "hovertemplate": "%{y:.1%}"}
    traces = [held, line("Perfectly calibrated", [0, 1], [0, 1], _REFERENCE)]
    x, y = (
        axis(title, tickformat=".0%", range=[0, 1.02])
        for title in ("The interval should cover", "It does cover")
    )
    return style.figure(traces, x, y)


def prior_over_factors(entries: Floats, sigma: float | None, side: str) -> Figure:
    """A histogram of one side's factors, under the zero-mean normal prior that λ amounts to."""
    edge = 1.15 * max(float(np.quantile(np.abs(entries), 0.995)), 1e-3)
    counts, edges = np.histogram(entries, 81, (-edge, edge))
    width = edges[1] - edges[0]
    middles, colour = numbers(edges[:-1] + width / 2), style.tint(style.ACCENT, 0.7)
    traces = [style.bars(middles, counts / len(entries) / width, colour, name="Learned factors")]
    if sigma:
        x = np.linspace(-edge, edge, 301)
        density = np.exp(-0.5 * (x / sigma) ** 2) / (sigma * np.sqrt(2 * np.pi))
        traces.append(
            line(f"Prior, σ = {sigma:.2g}", x, density, {"color": style.GOOD, "width": 3})
        )
    return style.figure(
        traces, axis(f"A number in {side}"), axis("Density"), bargap=0.05, showlegend=True
    )


def long_tail(counts: Ints, item_word: str) -> Figure:
    ranked = np.sort(counts)[::-1]
    ranks = np.unique(np.linspace(0, 1, 400) ** 2 * (len(ranked) - 1) // 1).astype(int)
    trace = line("", ranks + 1, ranked[ranks], {"color": style.ACCENT, "width": 2.5})
    trace |= {"fill": "tozeroy", "hovertemplate": "rank %{x}: %{y} listeners<extra></extra>"}
    return style.figure(
        [trace], axis(f"{item_word.capitalize()}s, most popular first"), axis("Listeners")
    )


def value_spread(data: Data) -> Figure:
    values = data.pairs.values
    distinct = np.unique(values[:5000])
    if len(distinct) <= 21:
        middles, counts = np.unique(values, return_counts=True)
    if len(distinct) > 21 or len(middles) > 60:
        counts, edges = np.histogram(values, 40)
        middles = (edges[:-1] + edges[1:]) / 2
    x = axis(data.words.value.capitalize())
    if data.kind == "plays":
        ticks = [0, *(10**power for power in range(13))]
        labels = [f"{tick:,}" for tick in ticks]
        x = axis("Plays (log scale)", tickvals=numbers(np.log1p(ticks)), ticktext=labels)
    bars = style.bars(numbers(middles), [], style.ACCENT)
    bars |= {"y": counts.tolist(), "hovertemplate": "%{y:,} pairs<extra></extra>"}
    return style.figure([bars], x, axis("Pairs"), bargap=0.08)
