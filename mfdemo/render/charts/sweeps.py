"""Error against a setting."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from mfdemo.data.dataset import About
from mfdemo.engine.settings import SPECS
from mfdemo.lessons.sweeps import Point, best_point
from mfdemo.render.charts import style
from mfdemo.render.charts.style import Figure, Part, axis, line, note

SYMBOLS = {"lam": "λ", "k": "k", "eta": "η"}
_REGIONS = {
    "lam": ("Overfitting", "Underfitting"),
    "k": ("Underfitting", "Overfitting"),
    "eta": ("Too slow", "Overshooting"),
}
_CLEARLY_WORSE = 1.02
_FULL_HEIGHT: Part = {"yref": "y domain", "layer": "below"}


def _setting_axis(name: str, values: Sequence[float]) -> Part:
    low, high = math.log10(values[0]), math.log10(values[-1])
    ticks = values if name == "k" else values[::2]
    return axis(
        SPECS[name].label,
        type="log",
        range=[low - 0.04 * (high - low), high + 0.04 * (high - low)],
        tickvals=list(ticks),
        ticktext=[f"{tick:g}" for tick in ticks],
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


def error_curve(
    name: str,
    values: Sequence[float],
    points: list[Point],
    current: float,
    baselines: tuple[float, float],
    about: About,
) -> Figure:
    """Train and holdout error at the points found so far, out of `values`."""
    traces = [
        _dots("Train", points, name, "train_rmse", style.TRAIN_LINE),
        _dots("Holdout", points, name, "holdout_rmse", style.HOLDOUT_LINE),
    ]
    if points and "holdout_rmse_sd" in points[0]:
        traces.append(_band(points, name, "train_rmse", style.TRAIN))
        traces.append(_band(points, name, "holdout_rmse", style.HOLDOUT))
    errors = [p["holdout_rmse"] for p in points]
    chart = style.figure(
        traces,
        _setting_axis(name, values),
        axis("Error (RMSE)", range=style.error_range(errors, baselines[0])),
        hovermode="x unified",
        showlegend=True,
    )
    style.add_levels(chart, *baselines, about.noise_floor)
    if values[0] <= current <= values[-1]:
        _mark(chart, current, "now", style.ACCENT, 0)
    if name == "k" and about.true_rank:
        _mark(chart, about.true_rank, "true rank", style.GOOD, 0.8)
    if len(points) == len(values) and (best := best_point(points)):
        label = f"best: {SYMBOLS[name]} = {best[name]:g}"
        _mark_best(chart, best[name], best["holdout_rmse"], label, style.HOLDOUT)
        _label_regions(chart, name, points, best)
    return chart


def _mark_best(chart: Figure, x: float, y: float, label: str, colour: str) -> None:
    chart["data"].append(style.best_marker(x, y, "", colour))
    words = note(f"<b>{label}</b>", math.log10(x), y, xref="x", yref="y", font={}, name="plate")
    pointer = {"showarrow": True, "ax": 0, "ay": -42, "arrowhead": 0, "standoff": 9}
    chart["layout"]["annotations"].append(words | pointer | {"arrowcolor": colour})


def _mark(chart: Figure, x: float, label: str, colour: str, height: float) -> None:
    look = {"color": colour, "width": 1.5}
    chart["layout"]["shapes"].append(style.shape("line", (x, x), (0, 1), look, **_FULL_HEIGHT))
    words = note(label, math.log10(x), height, xref="x", font={"color": colour})
    chart["layout"]["annotations"].append(words | {"xanchor": "left", "yanchor": "bottom"})


def _label_regions(chart: Figure, name: str, points: list[Point], best: Point) -> None:
    """Shade each side of the best point, from where the error is clearly worse."""
    layout = chart["layout"]
    fine = [p[name] for p in points if p["holdout_rmse"] <= _CLEARLY_WORSE * best["holdout_rmse"]]
    ends = [10**end for end in layout["xaxis"]["range"]]
    for side, (edge, last) in enumerate(((min(fine), points[0]), (max(fine), points[-1]))):
        if edge == last[name]:
            continue
        region = _REGIONS[name][side]
        colour = style.HOLDOUT if region.startswith("Over") else style.TRAIN
        shade = style.shape("rect", (ends[side], edge), (0, 1), {"width": 0}, **_FULL_HEIGHT)
        layout["shapes"].append(shade | {"fillcolor": style.tint(colour, 0.07)})
        middle = math.log10(ends[side] * edge) / 2
        layout["annotations"].append(
            note(f"<b>{region}</b>", middle, 1, xref="x", yanchor="top", font={"color": colour})
        )


def quality_curve(
    name: str, values: Sequence[float], points: list[Point], popular: float
) -> Figure:
    traces = [
        _dots("This model's list", points, name, "ndcg", {"color": style.ACCENT, "width": 3}),
        line(
            "Most popular",
            [values[0], values[-1]],
            [popular] * 2,
            {"color": style.GREY, "dash": "dot"},
        ),
    ]
    x = {
        **_setting_axis(name, values),
        "tickvals": list(values[::4]),
        "ticktext": [f"{v:g}" for v in values[::4]],
    }
    return style.figure(
        traces, x, axis("List quality (NDCG@10)", rangemode="tozero"), hovermode="x unified"
    )


def size_curve(values: Sequence[float], points: list[Point], item_word: str) -> Figure:
    traces = [
        _dots(
            "Listener vectors", points, "lam", "listener_size", {"color": style.ACCENT, "width": 3}
        ),
        _dots(
            f"{item_word.capitalize()} vectors",
            points,
            "lam",
            "item_size",
            {"color": style.GOOD, "width": 3, "dash": "dash"},
        ),
    ]
    y = axis("Typical distance from the average vector", rangemode="tozero")
    return style.figure(traces, _setting_axis("lam", values), y, hovermode="x unified")


def share_curves(
    values: Sequence[float], curves: Mapping[float, list[Point]], mean_only: float
) -> Figure:
    """Holdout error against λ, for each training share."""
    errors = [p["holdout_rmse"] for points in curves.values() for p in points]
    top = style.error_range(errors, mean_only)[1]
    y = axis(
        "Holdout error (RMSE)", range=[0.8 * min(filter(math.isfinite, errors), default=0), top]
    )
    chart = style.figure(
        [], _setting_axis("lam", values), y, hovermode="x unified", showlegend=True
    )
    for share, points in curves.items():
        look = (
            style.HOLDOUT_LINE if share == 1 else {"color": style.ACCENT, "width": 3, "dash": "dot"}
        )
        label = f"Holdout, with {share:.0%} of the training data"
        chart["data"].append(_dots(label, points, "lam", "holdout_rmse", look))
        if len(points) == len(values) and (best := best_point(points)):
            label = f"best: λ = {best['lam']:g}"
            _mark_best(chart, best["lam"], best["holdout_rmse"], label, str(look["color"]))
    return chart


def heat_map(ks: Sequence[float], lams: Sequence[float], points: list[Point], now: Point) -> Figure:
    errors = np.full((len(ks), len(lams)), np.nan)
    for point in points:
        errors[ks.index(point["k"]), lams.index(point["lam"])] = point["holdout_rmse"]
    cells = style.heat_map(errors, [[0, "#fffaf0"], [0.4, "#fbcf93"], [1, "#ec8532"]]) | {
        "customdata": [[{"k": k, "lam": lam} for lam in lams] for k in ks],
        "textfont": {"color": "#1e2130"},
        "hoverongaps": False,
        "texttemplate": "%{z:.2f}",
        "colorbar": {"title": {"text": "Holdout<br>RMSE"}, "thickness": 14},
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
    if best := best_point(points):
        cells |= {"zmin": best["holdout_rmse"], "zmax": float(np.nanquantile(errors, 0.85)) + 1e-6}
        _outline(
            chart, lams.index(best["lam"]), ks.index(best["k"]), {"color": style.GOOD, "width": 5}
        )
    column, row = (
        int(np.abs(np.log(stops) - np.log(now[name] or 1e-9)).argmin())
        for name, stops in (("lam", lams), ("k", ks))
    )
    _outline(chart, column, row, {"color": style.ACCENT, "width": 3, "dash": "dot"})
    return chart


def _outline(chart: Figure, column: int, row: int, look: Part) -> None:
    chart["layout"]["shapes"].append(style.cells(column, row, 1, 1, look))
