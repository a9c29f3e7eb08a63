"""Advice that has been tried: the fewest changes that take a run close to the best one."""

import math
from typing import Any

from mfdemo.data.dataset import Data
from mfdemo.engine.settings import Settings
from mfdemo.lessons.trials import Trial, Work, trial

_LIKELIEST_FIRST = ("lam", "eta", "iterations", "k", "biases", "alpha", "patience")
_ROOM = ("k", "biases", "iterations", "eta")  # more of these lets a model fit more


def changes(before: Settings, after: Settings) -> dict[str, Any]:
    found = after.in_effect() | {"start": after.start, "shuffle": after.shuffle}
    return {name: value for name, value in found.items() if value != getattr(before, name)}


def fault(ours: Trial, better: Trial) -> str:
    """What is wrong with a run, given one that does better on the holdout.

    It overfits if the better one is held back more, and underfits if that one is freer.
    """
    if math.isnan(ours.train):
        return "diverged"
    changed = changes(ours.settings, better.settings)
    for name in ("patience", "start", "shuffle"):
        changed.pop(name, None)
    raised = {
        name for name, value in changed.items() if name in _ROOM and value > ours.settings[name]
    }
    stricter = better.settings.lambdas > ours.settings.lambdas
    if not changed and ours.settings.start:  # the start alone held it back
        return "learning"
    same_but_lambda = (
        ours.settings.with_lambda(1).in_effect() == better.settings.with_lambda(1).in_effect()
    )
    if same_but_lambda:
        return "overfitting" if stricter else "underfitting"
    closer = ours.settings.method.metric.worse_by(ours.train, better.train) < 0
    if closer or (stricter and not raised):
        return "overfitting"
    return "learning" if changed.keys() <= raised & {"iterations", "eta"} else "underfitting"


def advise(data: Data, run: Trial, best: Trial, tolerance: float) -> Work[Trial]:
    """Try each difference from `best` alone, and then more and more of them together.

    A change must come within `tolerance` of the best, and cover at least half of the way to it.
    """
    ours = run.settings
    if ours.algorithm != best.settings.algorithm:
        return best
    differing = [name for name in _LIKELIEST_FIRST if _take(ours, best.settings, [name]) != ours]
    alone = [[name] for name in differing]
    for names in alone + [differing[:n] for n in range(2, len(differing) + 1)]:
        found = yield from trial(data, _take(ours, best.settings, names))
        if found.worse_than(best.holdout) <= min(tolerance, run.worse_than(best.holdout) / 2):
            return found
    return best


def _take(ours: Settings, theirs: Settings, names: list[str]) -> Settings:
    """Our settings, with their values for these names."""
    if "k" in names and ours.k != theirs.k:
        ours = ours.but(start=None)
    taken = ours.but(**{name: theirs[name] for name in names if name != "lam" and ours.uses(name)})
    if "lam" in names and ours.method.has_lambda and ours.lambdas != theirs.lambdas:
        return taken.with_lambda(theirs.lambdas[0])
    return taken
