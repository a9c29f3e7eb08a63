"""What the browser needs to play a run: its curve, and each step's verdict and list."""

from collections.abc import Mapping, Sequence
from typing import Any

from mfdemo.engine.ranking import Quality, exam
from mfdemo.engine.training import Measures
from mfdemo.lessons.shortfall import Shortfall
from mfdemo.lessons.verdict import Verdict, at_step, so_far
from mfdemo.recommend.lists import Audience, Top, nothing_left
from mfdemo.recommend.quality import of_popularity
from mfdemo.render import markup
from mfdemo.render.charts.curves import learning_curve
from mfdemo.render.markup import parts
from mfdemo.runs import Trained


def for_player(
    run: Trained,
    verdict: Verdict | None,
    done: bool = True,
    previous: Sequence[Measures] = (),
    button: bool = True,
) -> dict[str, Any]:
    """`verdict` is None while the trials behind it are still running."""
    settings, steps = run.settings, []
    for position, step in enumerate(run.curve):
        words = at_step(verdict, run, position) if verdict else so_far(run, position)
        steps.append(
            {
                "iteration": step.iteration,
                "best": step.best,
                "verdict": parts.verdict_box(words, button),
            }
        )
    last, ending = run.curve[-1].iteration, ""
    if run.diverged:
        ending = f"Diverged at step {run.diverged.iteration:g}"
    elif run.step.iteration < last:
        verb = "Stopped" if last < settings.iterations else "Ended"
        ending = f"{verb} at {last:g}, kept step {run.step.iteration:g}"
    halves = 2 if settings.half_sweeps and settings.uses("half_sweeps") else 1
    end = len(run.curve) if run.diverged else run.position
    return {
        "figure": learning_curve(run, previous),
        "steps": steps,
        "done": done,
        "iterations": settings.iterations,
        "planned": settings.iterations * halves,
        "chosen": run.position,
        "verdict": parts.verdict_box(verdict or so_far(run, end), button),
        "ending": ending,
    }


def for_list(run: Trained, listener: int, tops: Mapping[int, Top]) -> dict[str, Any]:
    """One listener's exam, at each step in `tops`."""
    data, lists, rows = run.data, {}, {}
    for position, top in tops.items():
        items, hits = top.items.tolist(), top.hits.tolist()
        lists[str(position)] = list(zip(items, markup.score_texts(top, data), hits, strict=True))
        for item, hit, hidden in zip(items, hits, top.hidden.tolist(), strict=True):
            if str(item) not in rows:
                rows[str(item)] = parts.row(item, hit, hidden, data)
    return {
        "lists": lists,
        "rows": rows,
        "listener": data.listeners[listener],
        "hidden": Audience.examined(run).to_find(listener),
        "heading": markup.score_heading(top, data),
        "hitMeans": markup.hit_means(data),
        "empty": parts.paragraph(nothing_left(data), "history"),
    }


def under_list(
    run: Trained, order: str, qualities: Mapping[int, Quality], shortfall: Shortfall | None
) -> dict[str, Any]:
    """How everyone fares at each step in `qualities`, and why, if the run loses to popularity."""
    found, shares = exam(run.split), {}
    note = parts.paragraph(note, "why") if (note := markup.order_note(run, order)) else ""
    if len(found.listeners):
        popular = of_popularity(run.split)
        for position, quality in qualities.items():
            shares[str(position)] = parts.hit_line(quality, popular, found.sampled) + note
        if last := qualities.get(run.position):
            shares["other"] = parts.hit_line(last, popular, found.sampled, "At the end, ") + note
    return {
        "shares": {"other": note} | shares,
        "chosen": run.position,
        "why": parts.shortfall(shortfall) if shortfall else "",
    }
