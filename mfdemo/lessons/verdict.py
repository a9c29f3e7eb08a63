"""What a run shows, in one sentence.

A run is judged against tuned ALS on the same split. Close to it is well fitted. Further off,
the ratio of holdout to train error tells memorising from failing to learn.
"""

import math
from dataclasses import dataclass
from itertools import pairwise

from mfdemo.engine.objective import typical_lambdas
from mfdemo.engine.settings import DEFAULTS, Settings
from mfdemo.engine.training import Measures
from mfdemo.lessons.tuning import Tuned, tuned
from mfdemo.runs import Trained

_CLOSE = 1.04  # to the tuned holdout error
_RISEN = 1.03  # above the run's own best
_SOME_GAP, _WIDE = 0.9, 1.5  # times the tuned ratio of holdout to train error
_FALLING = 0.004  # of the holdout error, per iteration
_LEVEL = 0.005  # with a baseline

HEADLINES = {
    "diverged": "Diverged",
    "overfitting": "Overfitting",
    "underfitting": "Underfitting",
    "learning": "Still learning",
    "good": "Well fitted",
    "nothing": "No pattern found",
    "unknown": "No verdict",
}


@dataclass(frozen=True)
class Verdict:
    kind: str
    rest: str
    since: float | None = None

    @property
    def headline(self) -> str:
        return HEADLINES[self.kind] + ("" if self.since is None else f" since step {self.since:g}")

    def __str__(self) -> str:
        return f"{self.headline}: {self.rest}"


def verdict(run: Trained, position: int | None = None) -> Verdict:
    """The verdict on the run's own model, or on the step at `position`."""
    if run.diverged and position is None:
        return Verdict("diverged", f"{run.diverged.cause}; {run.diverged.remedy}.")
    if run.data.all_equal:
        return Verdict(
            "unknown",
            "every value is the same, so RMSE means little here, and the list is ordered by "
            "the chance of a play.",
        )
    if not len(run.split.holdout):
        return Verdict(
            "unknown", "no pair could be held out, so there is nothing to check against."
        )
    stopped = position is None and run.step.iteration < run.curve[-1].iteration
    if position is None:
        position = run.position
    scores, reference = run.curve[: position + 1], tuned(run.data, run.settings)
    now = scores[-1]
    kind, since, seen = _diagnose(scores, reference, run.settings, stopped)
    useless = (1 - _LEVEL) * run.split.baseline_errors[0]
    if len(scores) > 1 and min(reference.holdout_rmse, now.holdout_rmse) >= useless:
        kind = "nothing" if kind == "good" else kind
        advice = "even tuned ALS can't beat the mean here, so try more data"
    elif kind == "underfitting":
        kind, advice = _underfit_advice(run, reference, scores)
    elif kind == "overfitting":
        advice = _overfit_advice(run, reference)
    elif kind == "learning":
        advice = (
            "try more iterations" if now.iteration >= run.settings.iterations else "keep watching"
        )
    elif not _has_lambda(run.settings):
        advice = "try raising k, since there is no λ to tune"
    else:
        advice = "try the Overfit preset to compare"
    wins, standing = _against_baselines(run, now)
    joint = "and" if wins == (kind == "good") or kind == "learning" else "though"
    return Verdict(kind, f"{seen}, {joint} the model {standing}; {advice}.", since)


def _has_lambda(settings: Settings) -> bool:
    return "lam" not in settings.method.why_no


def _ratio(score: Measures | Tuned) -> float:
    return score.holdout_rmse / max(score.train_rmse, 1e-9)


def _too_few_factors(settings: Settings, reference: Tuned) -> bool:
    return settings.k < 0.7 * reference.k


def _diagnose(
    scores: tuple[Measures, ...], reference: Tuned, settings: Settings, stopped: bool
) -> tuple[str, float | None, str]:
    now, best = scores[-1], scores[scores[-1].best]
    error = f"holdout error ({now.holdout_rmse:.3f})"
    averaged = not _has_lambda(settings)  # single draws are noisy, but their average only improves
    if len(scores) == 1:
        return "learning", None, f"the factors are still random, so {error} is high"
    width = _ratio(now) / _ratio(reference)
    climbed = now.holdout_rmse > _RISEN * best.holdout_rmse and width > _SOME_GAP
    if climbed and now.train_rmse < best.train_rmse / _RISEN and not averaged:
        since = max(best.iteration, scores[1].iteration)
        return "overfitting", since, f"train error keeps falling while {error} has climbed"
    if now.holdout_rmse <= _CLOSE * reference.holdout_rmse:
        return "good", None, f"{error} is about as low as tuning gets it"

    earlier = scores[max(len(scores) - 4, 0)]
    fall = (earlier.holdout_rmse / now.holdout_rmse - 1) / (now.iteration - earlier.iteration)
    jumpy = (
        settings.uses("eta")
        and len(scores) > 5
        and any(after.train_rmse > before.train_rmse for before, after in pairwise(scores[-6:]))
    )
    if (averaged and not _too_few_factors(settings, reference)) or (
        not stopped and fall > _FALLING and width < _WIDE and not jumpy
    ):
        return "learning", None, f"{error} is {'falling' if fall > 0 else 'not settled'}"
    if width > 1 and stopped and not averaged:
        return "overfitting", None, f"even at its best step, {error} is far above train error"
    if width > 1 and not averaged:
        since = next(s.iteration for s in scores[1:] if _ratio(s) > _ratio(reference))
        return "overfitting", since, f"{error} stays far above train error ({now.train_rmse:.3f})"
    return "underfitting", None, f"train error ({now.train_rmse:.3f}) and {error} are both high"


def _against_baselines(run: Trained, now: Measures) -> tuple[bool, str]:
    """Whether the model beats the better baseline, and by how much, in words."""
    mean_only, biases_only = run.split.baseline_errors
    name = "biases alone" if biases_only <= mean_only else "the mean alone"
    change = now.holdout_rmse / max(min(mean_only, biases_only), 1e-9) - 1
    if abs(change) <= _LEVEL:
        return False, f"is only level with {name}"
    if change < 0:
        return True, f"beats {name} by {-change:.0%}"
    if now.holdout_rmse > (1 + _LEVEL) * mean_only:
        return False, "loses even to guessing the mean"
    return False, f"loses to {name} by {change:.0%}"


def _penalty_against(run: Trained, reference: Tuned) -> float:
    """The run's λ as a multiple of the tuned one, for a listener and an item of average history."""
    ours = typical_lambdas(run.settings, run.split.train)
    theirs = typical_lambdas(DEFAULTS.but(lam=reference.lam), run.split.train)
    return math.sqrt(math.prod(ours) / math.prod(theirs))


def _move_lambda(run: Trained, reference: Tuned, up: bool) -> str:
    if run.settings.uses("sigma_u"):
        return f"try {'narrower' if up else 'wider'} priors σ_U and σ_V"
    if run.settings.per_play:
        return f"try λ = {reference.lam:g}"
    return f"try a {'larger' if up else 'smaller'} λ"


def _overfit_advice(run: Trained, reference: Tuned) -> str:
    if _penalty_against(run, reference) < 0.99:
        return _move_lambda(run, reference, up=True)
    if run.settings.k > reference.k:
        return f"try k = {reference.k}"
    if not run.settings.per_play:
        return "try the per-play penalty, which suits uneven histories"
    return "try a smaller η" if run.settings.uses("eta") else "try early stopping"


def _underfit_advice(
    run: Trained, reference: Tuned, scores: tuple[Measures, ...]
) -> tuple[str, str]:
    """Name the likeliest cause first. With none to name, the run has not had long enough."""
    settings, penalty = run.settings, _penalty_against(run, reference)
    stepping = settings.uses("eta")
    if penalty > 2.5 and _has_lambda(settings):
        return "underfitting", _move_lambda(run, reference, up=False)
    if _too_few_factors(settings, reference):
        return "underfitting", f"try k = {reference.k}"
    if stepping and settings.eta > 0.03:
        return "underfitting", "the steps are too large to settle, so lower η"
    if penalty > 1.2 and not stepping:
        return "underfitting", _move_lambda(run, reference, up=False)
    if scores[-1].train_rmse < scores[-2].train_rmse:
        return (
            "learning",
            "try more iterations or a larger η" if stepping else "try more iterations",
        )
    return "underfitting", f"try k = {reference.k}" if settings.k < reference.k else "try biases"
