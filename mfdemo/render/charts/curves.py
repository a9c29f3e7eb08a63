"""Error against time: the live chart, and runs side by side."""

from collections.abc import Mapping, Sequence

from mfdemo.engine.training import Measures
from mfdemo.render.charts import style
from mfdemo.render.charts.style import Figure, Part, axis, line
from mfdemo.runs import Trained


def _pair(scores: Sequence[Measures], along: str = "iteration") -> tuple[list[float], ...]:
    return tuple([getattr(s, name) for s in scores] for name in (along, "train", "holdout"))


def learning_curve(run: Trained, previous: Sequence[Measures] = ()) -> Figure:
    """The whole run so far. The player reveals the traces marked "live" one step at a time."""
    x, train, holdout = _pair(run.curve)
    old_x, old_train, old_holdout = _pair(previous)
    faint: Part = {
        "opacity": 0.33,
        "hoverinfo": "skip",
        "hovertemplate": None,
        "legendgroup": "old",
    }
    gap: Part = {"fill": "tonexty", "fillcolor": style.tint(style.HOLDOUT, 0.13)}
    best = run.curve[run.curve[-1].best]
    traces = [
        line("Train", x, train, style.TRAIN_LINE, meta="live"),
        line("Holdout", x, holdout, style.HOLDOUT_LINE, meta="live", **gap),
        line("", old_x, old_train, {**style.TRAIN_LINE, "width": 2}, showlegend=False, **faint),
        line("Previous run", old_x, old_holdout, {**style.HOLDOUT_LINE, "width": 2}, **faint),
        style.best_marker(best.iteration, best.holdout, "best", meta="best"),
    ]
    if len(previous) < 2:  # a run that diverged at once has no line
        del traces[2:4]
    levels, last = (
        style.levels_of(run.metric, run.split, run.data.about),
        max(run.settings.iterations, 1),
    )
    chart = style.figure(
        traces,
        axis(run.settings.method.step_word, range=[0, last], dtick=1 if last < 8 else None),
        axis(run.metric.axis, range=style.value_range(train + holdout, run.metric, levels)),
        hovermode="x unified",
        showlegend=True,
    )
    if run.diverged:
        chart["layout"]["yaxis"]["range"][1] *= 2  # room to see it leave
    style.add_levels(chart, levels)
    if run.diverged:
        top = chart["layout"]["yaxis"]["range"][1]
        arrow = {"symbol": "triangle-up", "size": [0, 18], "opacity": 1}
        end = style.dots([x[-1], x[-1] + 1], [train[-1], 0.97 * top], marker=arrow, **style.QUIET)
        end |= {
            "mode": "lines+markers+text",
            "meta": "end",
            "line": {"color": "#e0483e", "width": 4},
        }
        traces.append(
            end | {"text": ["", "  diverged: off the chart"], "textposition": "bottom right"}
        )
    return chart


def comparison(runs: Mapping[str, Sequence[Measures]], along: str, current: Trained) -> Figure:
    """A colour for each run, along "iteration" or "seconds". Train is dashed."""
    traces, errors = [], []
    for colour, (name, scores) in zip(style.CATEGORIES, runs.items(), strict=False):
        x, train, holdout = _pair(scores, along)
        errors += train + holdout
        label = style.text(name)
        dashed = {**style.TRAIN_LINE, "color": colour, "width": 1.5}
        traces += [
            line(label, x, holdout, {"color": colour, "width": 3}, legendgroup=label),
            line(f"{label} (train)", x, train, dashed, legendgroup=label, showlegend=False),
        ]
    metric = current.metric
    levels = style.levels_of(metric, current.split, current.data.about)
    y = axis(
        f"{metric.label} (train is dashed)", range=style.value_range(errors, metric, levels, 3)
    )
    chart = style.figure(traces, axis(along.capitalize(), rangemode="tozero"), y, showlegend=True)
    style.add_levels(chart, levels)
    style.mention_overflow(chart, errors)
    return chart
