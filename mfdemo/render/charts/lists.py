"""Charts about recommendations: their quality, and the taste map."""

from collections.abc import Mapping

import numpy as np

from mfdemo.data.dataset import Data
from mfdemo.engine.ranking import Quality
from mfdemo.kernels.arrays import Floats, Ints
from mfdemo.recommend.lists import ORDERS
from mfdemo.render.charts import style
from mfdemo.render.charts.style import Figure, Part, axis

MEASURES = {
    "hit_rate": "Listeners with a hit",
    "recall": "Recall@10",
    "ndcg": "NDCG@10",
    "coverage": "Catalogue coverage",
}
_ORDER_COLOURS = {
    "predicted": style.ACCENT,
    "expected": "#d6479b",
    "chance": style.GOOD,
    "popular": style.GREY,
}


def evidence(quality: Mapping[str, Quality]) -> Figure:
    traces = []
    for order, found in quality.items():
        name, heights = ORDERS[order], [getattr(found, name) for name in MEASURES]
        colour = _ORDER_COLOURS[order]
        traces.append(style.labelled_bars(name, MEASURES.values(), heights, colour, ".0%"))
    return style.figure(traces, {"type": "category"}, axis("Higher is better", tickformat=".0%"))


def taste_map(points: Floats, shown: Ints, played: Ints, suggested: Ints, data: Data) -> Figure:
    def dots(items: Ints, name: str, marker: Part, **more: object) -> Part:
        trace = style.dots(*points[items].T, name=name, marker=marker)
        trace["text"] = [style.text(label) for label in data.names.take(items).tolist()]
        trace["customdata"] = [{"item": item} for item in items.tolist()]
        return trace | {"hovertemplate": "%{text}<extra></extra>", **more}

    traces, labels = [], []
    if data.genres is None:
        traces.append(
            dots(shown, "", {"size": 6, "color": style.GREY, "opacity": 0.4}, showlegend=False)
        )
    else:
        genres = data.genres.to_numpy()[shown]
        taken: list[Floats] = []
        for colour, genre in zip(style.CATEGORIES, sorted(set(genres)), strict=False):
            items = shown[genres == genre]
            look = {"size": 6, "color": colour, "opacity": 0.5}
            traces.append(dots(items, genre, look, showlegend=False, hovertemplate="%{text}"))
            middle = np.median(points[items], axis=0)
            # Beside its dots, not on them. A label is wider than it is tall.
            middle *= 1 + np.array([0.3, 0.18]) / max(float(np.linalg.norm(middle)), 0.3)
            while any((np.abs(middle - other) < (0.24, 0.085)).all() for other in taken):
                middle[1] -= 0.03
            middle[0] = np.clip(middle[0], -1.12, 1.12)  # so that the whole word stays on the chart
            taken.append(middle)
            label = style.dots(middle[:1], middle[1:], mode="text", text=[genre], meta="halo")
            labels.append(label | style.QUIET)
    ring = {"symbol": "circle-open", "size": 12, "color": style.TRAIN, "line": {"width": 2}}
    star = {"symbol": "star", "size": 13, "color": style.HOLDOUT}
    star["line"] = {"width": 1, "color": "white"}
    traces += [*labels, dots(played, data.words.verb.capitalize(), ring)]
    traces.append(dots(suggested, "Recommended", star))
    x, y = (
        axis(f"{which} taste axis", range=[-edge, edge], showticklabels=False, showgrid=False)
        for which, edge in (("First", 1.35), ("Second", 1.15))
    )
    return style.figure(traces, x, y, hovermode="closest", showlegend=True)
