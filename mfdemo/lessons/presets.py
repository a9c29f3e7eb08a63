"""Settings that teach one lesson each. Underfit, Just right and Overfit differ in λ alone."""

from dataclasses import dataclass

from mfdemo.data.dataset import Data
from mfdemo.engine.algorithms import implicit, sgd
from mfdemo.engine.cache import notebook
from mfdemo.engine.settings import DEFAULTS, Settings
from mfdemo.lessons.advice import fault
from mfdemo.lessons.sweeps import usual_values
from mfdemo.lessons.trials import Trial, Work, finished, trial
from mfdemo.lessons.tuning import (
    SMALL,
    family,
    first_guess,
    never_worse_than_biases,
    round_lambda,
    search,
    with_best_lambda,
)

PRESETS = ("Underfit", "Just right", "Overfit", "Diverge")

LEVEL = 0.005  # with a baseline
_OVERFITTED, _UNDERFITTED = 0.08, 0.3  # worse than Just right by this share, where λ can do that
_MOST_FOR_ROOM = 0.6  # how much worse than the best a roomier k may be
_ROOMIER_KS = (2, 4, 8, 12, 16, 24, 32, 64)


@dataclass(frozen=True)
class Tuning:
    right: Trial  # the best at a k that leaves room to overfit
    target: Trial  # the same, unless some other run is clearly better
    baseline: float  # the best of the simple predictors
    tolerance: float
    presets: dict[str, Settings]  # only those that a trial showed to do what they say

    def is_fine(self, run: Trial) -> bool:
        if run.worse_than(self.target.holdout) <= self.tolerance:
            return True
        as_right = run.worse_than(self.right.holdout) <= self.tolerance and self.beats_baseline(run)
        return as_right and run.settings.k == self.right.settings.k

    def beats_baseline(self, run: Trial) -> bool:
        return run.worse_than(self.baseline) < -LEVEL


def suited_algorithm(data: Data) -> str:
    """Real play counts say more by who played what than by how much."""
    real_plays = data.kind == "plays" and not data.about.simulated
    return implicit.RECORD.name if real_plays or data.all_equal else DEFAULTS.algorithm


def known(data: Data, settings: Settings) -> Tuning | None:
    """The tuning for this algorithm and split, if it has been done."""
    return notebook(data.split(settings.split)).get(family(settings))


def tuning(data: Data, settings: Settings) -> Work[Tuning]:
    if found := known(data, settings):
        return found
    start = family(settings)
    best = yield from search(data, start)
    right = yield from _with_room_to_overfit(data, best, first_guess(data, start))
    split, metric = data.split(start.split), start.method.metric
    baseline = metric.best_baseline(split)[1]
    # Close means within a few per cent, and with at least half of the gain over the baseline.
    tolerance = min(metric.close, max(-best.worse_than(baseline) / 2, LEVEL / 2))
    if right.worse_than(best.holdout) > tolerance and right.worse_than(baseline) >= -LEVEL:
        right = best  # room to overfit is not worth losing to a baseline
    if len(split.train) < SMALL and start.method.has_lambda:
        right = yield from _past_any_dip(data, right)
        best = min(best, right, key=lambda found: found.loss)
    best = yield from never_worse_than_biases(data, best, LEVEL)
    target = right if right.worse_than(best.holdout) <= tolerance else best
    presets = {"Just right": right.settings, "Diverge": (yield from _diverge(data, settings))}
    found = Tuning(right, target, baseline, tolerance, presets)
    if start.method.has_lambda:
        over = yield from trial(data, _overfit(right.settings))
        under = yield from _underfit(data, right)
        for name, kind, run in (
            ("Overfit", "overfitting", over),
            ("Underfit", "underfitting", under),
        ):
            if not found.is_fine(run) and fault(run, right) == kind:
                presets[name] = run.settings
    notebook(split)[start] = found
    return found


def preset(name: str, data: Data, settings: Settings) -> Settings:
    return finished(tuning(data, settings)).presets.get(name, settings)


def _overfit(right: Settings) -> Settings:
    if right.method.bears_no_lambda and right.uses("lam"):
        return right.with_lambda(0)
    return right.with_lambda(round_lambda(right.lambdas[0] / 100))


def _with_room_to_overfit(data: Data, best: Trial, guess: Settings) -> Work[Trial]:
    """The usual settings if they are about as good as the best; else a k that can overfit."""
    method, usual = guess.method, guess.but(biases=best.settings.biases)
    first = yield from with_best_lambda(data, usual, "k", usual.k)
    about_as_good = first.worse_than(best.holdout) < 0.75 * method.metric.close
    if not method.has_lambda:
        return first if about_as_good else best
    starts = [usual] if about_as_good else []
    starts += [best.settings, *(usual.but(k=k) for k in _ROOMIER_KS if k > best.settings.k)]
    for start in starts:
        right = (
            best
            if start is best.settings
            else (yield from with_best_lambda(data, start, "k", start.k))
        )
        if right.worse_than(best.holdout) > _MOST_FOR_ROOM:
            break
        over = yield from trial(data, _overfit(right.settings))
        if over.worse_than(right.holdout) > _OVERFITTED:
            return right
    return best


def _past_any_dip(data: Data, walked: Trial) -> Work[Trial]:
    """A walk stops in the first dip, and a small holdout has several. Try the whole λ curve."""
    settings, best = walked.settings, walked
    for lam in usual_values("lam", settings, data):
        tried = yield from trial(data, settings.with_lambda(lam))
        best = min(best, tried, key=lambda found: found.loss)
    return best if walked.worse_than(best.holdout) > settings.method.metric.close else walked


def _underfit(data: Data, right: Trial) -> Work[Trial]:
    tried = []
    for times in (3, 10, 100, 1000):
        lam = round_lambda(times * right.settings.lambdas[0])
        tried.append((yield from trial(data, right.settings.with_lambda(lam))))
        if tried[-1].worse_than(right.holdout) > _UNDERFITTED:
            return tried[-1]
    return tried[1]


def _diverge(data: Data, settings: Settings) -> Work[Settings]:
    """SGD, at the first of these η that blows up."""
    plain = DEFAULTS.but(algorithm=sgd.RECORD.name, **settings.split._asdict())
    for eta in (1, 10, 100, 1000):
        if (yield from trial(data, plain.but(eta=eta))).loss == float("inf"):
            break
    return plain.but(eta=eta)
