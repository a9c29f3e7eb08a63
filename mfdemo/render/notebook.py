"""The page's charts and words, as a notebook shows them. Only a call imports this file."""

from collections import Counter
from collections.abc import Sequence
from math import inf

import plotly.graph_objects as go

from mfdemo.lessons.labels import in_full, names_by_difference, number
from mfdemo.render.charts import curves, style
from mfdemo.render.markup import parts
from mfdemo.runs import Trained

_FONT, _HEIGHT, _TOP, _BOTTOM = 14, 420, 50, 50  # pixels


def as_plotly(chart: style.Figure) -> go.Figure:
    """What plot.js does for the page: a look, margins, and a line for each level's label."""
    layout, lowest = chart["layout"], -inf
    for note in layout["annotations"]:
        if note.get("name") == "level":
            low, high = layout["yaxis"]["range"]
            note["y"] = max(note["y"], lowest)
            lowest = note["y"] + (high - low) * 1.2 * _FONT / (_HEIGHT - _TOP - _BOTTOM)
    margin = {"t": _TOP, "b": _BOTTOM, "r": _FONT * layout.get("meta", {}).get("right", 1)}
    look = {"template": "plotly_white", "font": {"size": _FONT}, "height": _HEIGHT}
    return go.Figure(chart["data"], layout | look | {"margin": margin})


def learning_curves(runs: Sequence[Trained], along: str) -> go.Figure:
    """The Train page's chart for one run, and the Compare page's for several."""
    first = runs[0]
    if along not in ("iteration", "seconds"):
        raise ValueError(f"along must be 'iteration' or 'seconds', not {along!r}.")
    if len(runs) == 1 and along == "iteration":
        return as_plotly(curves.learning_curve(first))
    if any(run.metric.name != first.metric.name for run in runs):
        raise ValueError("One chart can't hold both errors and list quality. Plot implicit apart.")
    if len(runs) > len(style.CATEGORIES):
        raise ValueError(f"One chart has colours for {len(style.CATEGORIES)} runs.")
    names = names_by_difference([run.settings for run in runs])
    repeats = Counter(names)
    names = [f"{name} (run {n})" if repeats[name] > 1 else name for n, name in enumerate(names, 1)]
    named = {name: run.curve for name, run in zip(names, runs, strict=True)}
    return as_plotly(curves.comparison(named, along, first))


def summary(run: Trained) -> str:
    """A run as HTML. It holds no verdict, since that takes a search."""
    scores = {"Train": run.step.train, "Holdout": run.step.holdout}
    scores |= {f"Holdout, {name}": value for name, value in run.metric.baselines(run.split).items()}
    rows = [(name, number(value)) for name, value in scores.items()]
    header = f"At step {run.step.iteration:g}", run.metric.label
    return str(parts.run_summary(in_full(run.settings), run, header, rows))
