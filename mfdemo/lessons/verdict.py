"""What a run shows, in one sentence.

A run is judged beside a trial that did better on the holdout. If that trial is held back more,
the run is overfitting. If it is freer to fit, the run is underfitting.
"""

import math
from dataclasses import dataclass, replace
from typing import Any

from mfdemo.engine.training import Measures
from mfdemo.lessons.advice import advise, changes, fault
from mfdemo.lessons.labels import described, number
from mfdemo.lessons.presets import LEVEL, tuning
from mfdemo.lessons.trials import Trial, Work
from mfdemo.runs import Trained

HEADLINES = {
    "cancelled": "Cancelled before the verdict",
    "diverged": "Diverged",
    "overfitting": "Overfitting",
    "underfitting": "Underfitting",
    "learning": "Still learning",
    "good": "Well fitted",
    "nothing": "No gain from factors",
    "unknown": "No verdict",
    "training": "Training",
}


@dataclass(frozen=True)
class Verdict:
    kind: str
    rest: str
    since: float | None = None  # the best step, where the holdout has clearly worsened after it
    advice: dict[str, Any] | None = None  # settings to change
    promise: float | None = None  # what the holdout scored in a trial with those changes
    offer: str = ""  # the two above, in words
    at_k: int | None = None  # where λ is right for this k, but another k does clearly better
    onset: int = 0  # the position of the first step that shows it

    @property
    def headline(self) -> str:
        if self.at_k:
            return f"{HEADLINES[self.kind]} for k = {self.at_k}"
        if self.since is None:
            return HEADLINES[self.kind]
        when = f"since step {self.since:g}" if self.since else "from the start"
        return f"{HEADLINES[self.kind]} {when}"

    def __str__(self) -> str:
        return f"{self.headline}: {self.rest} {self.offer}".strip()


def judge(run: Trained) -> Work[Verdict]:
    if obvious := _beyond_judging(run):
        return obvious
    found, ours = (yield from tuning(run.data, run.settings)), Trial.of(run)
    better = None
    if ours.worse_than(found.target.holdout) > found.tolerance:
        better = yield from advise(run.data, ours, found.target, found.tolerance)
    if run.diverged:
        verdict = so_far(run, len(run.curve))
    elif better is None or found.is_fine(ours):
        verdict = _settled(run, "good" if found.beats_baseline(ours) else "nothing")
        verdict = replace(verdict, at_k=run.settings.k if better else None)
    else:
        verdict = _settled(run, fault(ours, better))
    if better is None:
        return verdict
    advice = changes(run.settings, better.settings)
    offer = f"Try {described(advice)} → {number(better.holdout)}"
    return replace(verdict, advice=advice, promise=better.holdout, offer=offer)


def at_step(verdict: Verdict, run: Trained, position: int) -> Verdict:
    """A verdict is about the whole run, so playing it back changes the headline just once."""
    if position < verdict.onset:
        return so_far(run, position)
    if verdict.kind == "unknown":
        return verdict
    return replace(verdict, rest=_sentence(run, verdict.kind, run.curve[position], verdict.since))


def so_far(run: Trained, position: int) -> Verdict:
    """What can be said with no trial. The position after the last is where a run diverged."""
    if run.diverged and position == len(run.curve):
        return Verdict("diverged", f"{run.diverged.cause}.", onset=position)
    if obvious := _beyond_judging(run):
        return obvious
    now = f"holdout {run.metric.word} is {number(run.curve[position].holdout)}"
    return Verdict(
        "training", f"{now}." if position else f"the factors are still random, and {now}."
    )


def _beyond_judging(run: Trained) -> Verdict | None:
    if math.isnan(run.curve[0].holdout):
        reason = "nothing could be held out to look for, so there is nothing to check against."
    elif run.data.all_equal and run.settings.method.predicts_amounts:
        reason = "every value is the same, so a model of how much has nothing to learn."
    elif run.settings.update:  # a verdict takes dozens of trials, which plain Python can't afford
        now = run.curve[run.position]
        reason = (
            f"holdout {run.metric.word} is {number(now.holdout)}, and the model "
            f"{_standing(run, now)}. Your own update is not tuned for a verdict: sweep its λ."
        )
    else:
        return None
    if run.diverged:
        return Verdict("diverged", f"{run.diverged.cause}.", onset=len(run.curve))
    return Verdict("unknown", reason)


def _settled(run: Trained, kind: str) -> Verdict:
    """The verdict on the run's own step, and the step from which it holds."""
    now, metric = run.curve[run.position], run.metric
    best = run.curve[now.best]
    if kind == "overfitting" and metric.worse_by(now.holdout, best.holdout) > metric.close:
        sentence = _sentence(run, kind, now, best.iteration)
        return Verdict(kind, sentence, best.iteration, onset=now.best + 1)
    onset = run.position
    while (
        onset > 1 and abs(metric.worse_by(run.curve[onset - 1].holdout, now.holdout)) < metric.close
    ):
        onset -= 1
    return Verdict(kind, _sentence(run, kind, now, None), onset=onset)


def _sentence(run: Trained, kind: str, now: Measures, since: float | None) -> str:
    word, train, holdout = run.metric.word, number(now.train), number(now.holdout)
    if since is not None:
        before = number(run.curve[now.best].holdout)
        seen = f"holdout {word} has gone from {before} to {holdout}, with train at {train}"
    elif kind == "overfitting":
        seen = f"{word} is {train} on train but {holdout} on the holdout"
    elif kind == "underfitting":
        seen = f"the fit is too loose, with {word} at {train} on train and {holdout} on the holdout"
    elif kind == "learning":
        seen = f"the run ends too soon, with holdout {word} at {holdout}"
    else:
        seen = f"holdout {word} is {holdout}"
    return f"{seen}. The model {_standing(run, now)}."


def _standing(run: Trained, now: Measures) -> str:
    name, baseline = run.metric.best_baseline(run.split)
    worse = run.metric.worse_by(now.holdout, baseline)
    if abs(worse) <= LEVEL:
        return f"is only level with {name}"
    if abs(worse) > 1 and baseline:
        times = f"{now.holdout / baseline:,.1f} times"
        return (
            f"scores {times} as well as {name}"
            if worse < 0
            else f"has {times} the {run.metric.word} of {name}"
        )
    by = f" by {max(abs(worse), 0.01):.0%}" if baseline else ""
    return f"beats {name}{by}" if worse < 0 else f"loses to {name}{by}"
