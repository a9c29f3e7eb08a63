"""Error against a setting."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from mfdemo.data.dataset import Data
from mfdemo.engine.settings import SPECS, Settings
from mfdemo.engine.spec import nearest
from mfdemo.engine.split import SplitSettings
from mfdemo.lessons.captions import SYMBOLS
from mfdemo.lessons.labels import shown_value
from mfdemo.lessons.sweeps import Point, Region, best_point, regions
from mfdemo.lessons.verdict import HEADLINES
from mfdemo.render.charts import style
from mfdemo.render.charts.style import Figure, Part, axis, line, note

_REGION_COLOURS = {
    "overfitting": style.HOLDOUT,
    "underfitting": style.TRAIN,
    "learning": style.GREY,
    "diverged": "#e0483e",
}
_FULL_HEIGHT: Part = {"yref": "y domain", "layer": "below"}


def setting_axis(name: str, values: Sequence[float]) -> Part:
    low, high = math.log10(values[0]), math.log10(values[-1])
    ticks = values if name == "k" or len(values) < 8 else values[::2]
    return axis(
        SPECS[name].label,
        type="log",
        range=[low - 0.04 * (high - low), high + 0.04 * (high - low)],
        tickvals=list(ticks),
        ticktext=[f"{tick:.3g}" for tick in ticks],
    )


def _dots(label: str, points: list[Point], name: str, measure: str, look: Part) -> Part:
    trace = line(label, [p[name] for p in points], [p[measure] for p in points], look)
    clicks = [{name: p[name]} for p in points]
    return trace | {"mode": "lines+markers", "marker": {"size": 9}, "customdata": clicks}


def _band(points: list[Point], name: str, measure: str, colour: str) -> Part:
    finite = [p for p in points if math.isfinite(p[measure])]
    around = [
        (p[name], p[measure] + sign * p[f"{measure}_sd"])
        for sign in (1, -1)
        for p in finite[::sign]
    ]
    edge = line("", [x for x, _ in around], [y for _, y in around], {"width": 0}, **style.QUIET)
    return edge | {"fill": "toself", "fillcolor": style.tint(colour, 0.3), "hovertemplate": None}


def _train_and_holdout(
    name: str,
    points: list[Point],
    x: Part,
    data: Data,
    settings: Settings,
    splits_differ: bool = False,
) -> Figure:
    traces = [
        _dots("Train", points, name, "train", style.TRAIN_LINE),
        _dots("Holdout", points, name, "holdout", style.HOLDOUT_LINE),
    ]
    if points and "holdout_sd" in points[0]:
        traces.append(_band(points, name, "train", style.TRAIN))
        traces.append(_band(points, name, "holdout", style.HOLDOUT))
    metric, errors = settings.method.metric, [p["holdout"] for p in points]
    levels = style.levels_of(metric, data.split(settings.split), data.about)
    y = axis(metric.axis, range=style.value_range(errors, metric, levels, cap=3))
    chart = style.figure(traces, x, y, hovermode="x unified", showlegend=True)
    if not splits_differ:  # each split has baselines of its own
        style.add_levels(chart, levels)
    style.mention_overflow(chart, errors)
    return chart


def holdout_curve(
    name: str,
    values: Sequence[float],
    points: list[Point],
    data: Data,
    settings: Settings,
    mark_now: bool = True,
) -> Figure:
    """Train and holdout at the points found so far, out of `values`."""
    chart = _train_and_holdout(name, points, setting_axis(name, values), data, settings)
    current = settings.lambdas[0] if name == "lam" else settings[name]
    if mark_now and values[0] <= current <= values[-1]:
        mark(chart, current, "now", style.ACCENT, 0)
    if name == "k" and data.about.true_rank and settings.method.predicts_amounts:
        mark(chart, data.about.true_rank, "true rank", style.GOOD, 0.8)
    if len(points) == len(values) and (best := best_point(points, settings)):
        label = f"best: {SYMBOLS[name]} = {best[name]:.3g}"
        _mark_best(chart, best[name], best["holdout"], label, style.HOLDOUT)
        _label_regions(chart, values, regions(name, points, settings))
    return chart


def any_curve(name: str, points: list[Point], data: Data, settings: Settings) -> Figure:
    """The page's curve where it has one. Other settings and values get evenly spaced stops."""
    values = [point[name] for point in points]
    if name in SYMBOLS and len(set(values)) == len(values) > 1 and min(values) > 0:
        points = sorted(points, key=lambda point: point[name])
        return holdout_curve(name, sorted(values), points, data, settings, mark_now=False)
    placed = [point | {"place": place} for place, point in enumerate(points)]
    labels = [shown_value(name, value) for value in values]
    x = axis(SPECS[name].label, tickvals=list(range(len(points))), ticktext=labels)
    return _train_and_holdout("place", placed, x, data, settings, name in SplitSettings._fields)


def _mark_best(chart: Figure, x: float, y: float, label: str, colour: str) -> None:
    chart["data"].append(style.best_marker(x, y, "", colour))
    words = note(f"<b>{label}</b>", math.log10(x), y, xref="x", yref="y", font={}, name="plate")
    pointer = {"showarrow": True, "ax": 0, "ay": -42, "arrowhead": 0, "standoff": 9}
    chart["layout"]["annotations"].append(words | pointer | {"arrowcolor": colour})


def mark(chart: Figure, x: float, label: str, colour: str, height: float) -> None:
    look = {"color": colour, "width": 1.5}
    chart["layout"]["shapes"].append(style.shape("line", (x, x), (0, 1), look, **_FULL_HEIGHT))
    words = note(label, math.log10(x), height, xref="x", font={"color": colour}, name="mark")
    chart["layout"]["annotations"].append(words | {"xanchor": "left", "yanchor": "bottom"})


def _label_regions(chart: Figure, values: Sequence[float], found: list[Region]) -> None:
    """Shade each stretch in the colour of its verdict, to halfway between two points."""
    layout, logs = chart["layout"], np.log10(values)
    first, last = layout["xaxis"]["range"]
    edges = [first, *((logs[:-1] + logs[1:]) / 2).tolist(), last]
    for region in found:
        if colour := _REGION_COLOURS.get(region.kind):
            low, high = edges[values.index(region.low)], edges[values.index(region.high) + 1]
            shade = style.shape("rect", (10**low, 10**high), (0, 1), {"width": 0}, **_FULL_HEIGHT)
            layout["shapes"].append(shade | {"fillcolor": style.tint(colour, 0.07)})
            words = note(f"<b>{HEADLINES[region.kind]}</b>", (low + high) / 2, 1, xref="x")
            upright = -90 if high - low < 0.2 * (last - first) else 0
            look = {"yanchor": "top", "font": {"color": colour}, "textangle": upright}
            layout["annotations"].append(words | look)


def quality_curve(
    name: str, values: Sequence[float], points: list[Point], popular: float, label: str
) -> Figure:
    traces = [
        _dots(label, points, name, "ndcg", {"color": style.ACCENT, "width": 3}),
        line(
            "Popularity chart",
            [values[0], values[-1]],
            [popular] * 2,
            {"color": style.GREY, "dash": "dot"},
        ),
    ]
    x = {
        **setting_axis(name, values),
        "tickvals": list(values[::4]),
        "ticktext": [f"{v:g}" for v in values[::4]],
    }
    return style.figure(
        traces, x, axis("List quality (NDCG@10)", rangemode="tozero"), hovermode="x unified"
    )


def share_curves(
    values: Sequence[float], curves: Mapping[float, list[Point]], data: Data, settings: Settings
) -> Figure:
    """Holdout error against λ, for each training share."""
    errors = [p["holdout"] for points in curves.values() for p in points]
    metric = settings.method.metric
    levels = metric.baselines(data.split(settings.split))
    top = min(
        style.value_range(errors, metric, levels, cap=3)[1],
        1.15 * max(filter(math.isfinite, errors), default=1),
    )
    y = axis(
        f"Holdout {metric.word} ({metric.label})",
        range=[0.8 * min(filter(math.isfinite, errors), default=0), top],
    )
    chart = style.figure([], setting_axis("lam", values), y, hovermode="x unified", showlegend=True)
    for share, points in curves.items():
        look = (
            style.HOLDOUT_LINE if share == 1 else {"color": style.ACCENT, "width": 3, "dash": "dot"}
        )
        label = f"Holdout, with {share:.0%} of the training data"
        chart["data"].append(_dots(label, points, "lam", "holdout", look))
        if len(points) == len(values) and (best := best_point(points, settings)):
            label = f"best: λ = {best['lam']:g}"
            _mark_best(chart, best["lam"], best["holdout"], label, str(look["color"]))
    style.mention_overflow(chart, errors)
    return chart


def heat_map(
    ks: Sequence[float], lams: Sequence[float], points: list[Point], settings: Settings
) -> Figure:
    metric, now = settings.method.metric, {"k": settings.k, "lam": settings.lambdas[0]}
    errors = np.full((len(ks), len(lams)), np.nan)
    for point in points:
        errors[ks.index(point["k"]), lams.index(point["lam"])] = point["holdout"]
    cells = style.heat_map(errors, [[0, "#fffaf0"], [0.4, "#fbcf93"], [1, "#ec8532"]]) | {
        "customdata": [[{"k": k, "lam": lam} for lam in lams] for k in ks],
        "textfont": {"color": "#1e2130"},
        "hoverongaps": False,
        "texttemplate": "%{z:.2f}",
        "colorbar": {"title": {"text": f"Holdout<br>{metric.label}"}, "thickness": 14},
        "hovertemplate": "k = %{customdata.k}, λ = %{customdata.lam}: %{z:.3f}<extra></extra>",
    }
    x, y = (
        axis(
            SPECS[name].label,
            tickvals=list(range(len(stops))),
            ticktext=[f"{stop:g}" for stop in stops],
            showgrid=False,
            range=[-0.5, len(stops) - 0.5],
        )
        for name, stops in (("lam", lams), ("k", ks))
    )
    chart = style.figure([cells], x, y)
    if best := best_point(points, settings):
        poor = metric.sign * (float(np.nanquantile(metric.sign * errors, 0.85)) + 1e-6)
        low, high = sorted([best["holdout"], poor])
        cells |= {"zmin": low, "zmax": high, "reversescale": metric.sign < 0}
        _outline(
            chart, lams.index(best["lam"]), ks.index(best["k"]), {"color": style.GOOD, "width": 5}
        )
    column, row = nearest(lams, now["lam"]), nearest(ks, now["k"])
    _outline(chart, column, row, {"color": style.ACCENT, "width": 3, "dash": "dot"})
    return chart


def _outline(chart: Figure, column: int, row: int, look: Part) -> None:
    chart["layout"]["shapes"].append(style.cells(column, row, 1, 1, look))
