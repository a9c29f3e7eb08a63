"""Charts about recommendations: their quality, and the taste map."""

from collections.abc import Mapping

import numpy as np

from mfdemo.analysis.evidence import Quality
from mfdemo.analysis.ranking import order_label
from mfdemo.charts import style
from mfdemo.charts.style import Figure, Part, axis, numbers
from mfdemo.data.dataset import Data
from mfdemo.engine.arrays import Floats, Ints

MEASURES = {
    "hit_rate": "Listeners with a hit",
    "recall": "Recall@10",
    "ndcg": "NDCG@10",
    "coverage": "Catalogue coverage",
}
_ORDER_COLOURS = {
    "expected": style.ACCENT,
    "predicted": "#d6479b",
    "chance": style.GOOD,
    "popular": style.GREY,
}


def evidence(quality: Mapping[str, Quality], data: Data) -> Figure:
    traces = [
        {
            "type": "bar",
            "name": order_label(order, data),
            "x": list(MEASURES.values()),
            "y": numbers([getattr(found, measure) for measure in MEASURES]),
            "marker": {"color": _ORDER_COLOURS[order]},
            "texttemplate": "%{y:.0%}",
            "textposition": "outside",
            "cliponaxis": False,
            "hovertemplate": "%{y:.3f}",
        }
        for order, found in quality.items()
    ]
    return style.figure(traces, {"type": "category"}, axis("Higher is better", tickformat=".0%"))


def taste_map(points: Floats, shown: Ints, played: Ints, suggested: Ints, data: Data) -> Figure:
    def dots(items: Ints, name: str, marker: Part, **more: object) -> Part:
        return {
            "type": "scatter",
            "mode": "markers",
            "name": name,
            "marker": marker,
            "x": numbers(points[items, 0]),
            "y": numbers(points[items, 1]),
            "text": [style.text(label) for label in data.names.take(items).tolist()],
            "customdata": [{"item": item} for item in items.tolist()],
            "hovertemplate": "%{text}<extra></extra>",
            **more,
        }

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
            traces.append(
                dots(
                    items,
                    genre,
                    {"size": 6, "color": colour, "opacity": 0.5},
                    showlegend=False,
                    hovertemplate="%{text}",
                )
            )
            middle = np.median(points[items], axis=0)
            # Beside its dots, not on them. A label is wider than it is tall.
            middle *= 1 + np.array([0.3, 0.18]) / max(float(np.linalg.norm(middle)), 0.3)
            while any((np.abs(middle - other) < (0.24, 0.085)).all() for other in taken):
                middle[1] -= 0.03
            taken.append(middle)
            labels.append(
                {
                    "type": "scatter",
                    "mode": "text",
                    "x": [float(middle[0])],
                    "y": [float(middle[1])],
                    "text": [genre],
                    "textfont": {},
                    "meta": "halo",
                    "showlegend": False,
                    "hoverinfo": "skip",
                }
            )
    ring = {"symbol": "circle-open", "size": 12, "color": style.TRAIN, "line": {"width": 2}}
    star = {
        "symbol": "star",
        "size": 13,
        "color": style.HOLDOUT,
        "line": {"width": 1, "color": "white"},
    }
    traces += [
        *labels,
        dots(played, data.words.verb.capitalize(), ring),
        dots(suggested, "Recommended", star),
    ]
    x, y = (
        axis(f"{which} taste axis", range=[-reach, reach], showticklabels=False, showgrid=False)
        for which, reach in (("First", 1.35), ("Second", 1.15))
    )
    return style.figure(traces, x, y, hovermode="closest", showlegend=True)
