"""The search for the best settings on the holdout.

It starts from the algorithm's own guess, and walks one setting at a time downhill. λ depends on
all the others, so after each of their moves it is walked again.
"""

from collections.abc import Callable, Collection, Sequence
from functools import partial

from mfdemo.data.dataset import Data
from mfdemo.engine import baselines
from mfdemo.engine.pairs import Pairs
from mfdemo.engine.settings import DEFAULTS, Settings, defaults_for
from mfdemo.engine.spec import FINE, ladder, nearest
from mfdemo.lessons.trials import Trial, Work, trial

LAMBDAS = ladder(1e-9, 1e12, FINE)
_OTHERS = ladder(1e-12, 1e6, (1, 2, 5))
_KS, _EVERY_K = (1, 2, 4, 8, 16, 32, 64), (1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 24, 32)
SMALL, LARGE = 20_000, 300_000  # training pairs
_FARTHEST = 14  # stops, in one walk
_GAIN = 1e-3  # a step must gain this share to count


def round_lambda(lam: float) -> float:
    return LAMBDAS[nearest(LAMBDAS, lam)]


def family(settings: Settings) -> Settings:
    """The defaults, with the same algorithm, kind of penalty and split."""
    kept = {name: settings[name] for name in ("solver", "penalty") if settings.uses(name)}
    return defaults_for(settings.algorithm).but(**kept, **settings.split._asdict())


def first_guess(data: Data, settings: Settings, fixed: Collection[str] = ()) -> Settings:
    train, method = data.split(settings.split).train, settings.method
    guess = method.first_guess(train)
    guess |= {name: _OTHERS[nearest(_OTHERS, guess[name])] for name in method.tuned}
    if len(train) > LARGE:  # where a few passes already see a great deal
        guess["iterations"] = max(guess.get("iterations", settings.iterations) // 3, 6)
    settings = settings.but(**{name: guess[name] for name in guess.keys() - fixed})
    if "lam" in fixed or not method.has_lambda:
        return settings
    return settings.with_lambda(round_lambda(method.usual_lambda(train, settings)))


def search(data: Data, start: Settings, fixed: Collection[str] = ()) -> Work[Trial]:
    """The best trial of one algorithm. The settings named in `fixed` stay as they are."""
    start = first_guess(data, start, fixed)
    moved = partial(with_best_lambda, data, keep_lambda="lam" in fixed)
    train, bests = data.split(start.split).train, []
    free_biases = start.uses("biases") and "biases" not in fixed
    for biases in (False, True) if free_biases else (start.biases,):
        bests.append((yield from moved(start, "biases", biases)))
    for name in start.method.tuned:
        if name not in fixed:
            best = min(bests, key=lambda found: found.loss)
            bests.append((yield from _walk(best, name, _OTHERS, moved)))
    best = min(bests, key=lambda found: found.loss)
    if "k" in fixed:
        return best
    if len(train) >= SMALL:
        return (yield from _walk(best, "k", _KS, moved))
    # On a small table one k can be far better than its neighbours, and trials are cheap.
    for found in bests[:2]:
        for k in _EVERY_K:
            bests.append(
                (yield from moved(best.settings.but(biases=found.settings.biases), "k", k))
            )
    return min(bests, key=lambda found: found.loss)


def with_best_lambda(
    data: Data, settings: Settings, name: str, value: float, keep_lambda: bool = False
) -> Work[Trial]:
    """Change one setting, move λ as far as that usually needs, and walk λ from there."""
    changed, method = settings.but(**{name: value}), settings.method
    if keep_lambda or not method.has_lambda:
        return (yield from trial(data, changed))

    def at(settings: Settings, _: str, lam: float) -> Work[Trial]:
        return trial(data, settings.with_lambda(lam))

    usual = partial(method.usual_lambda, data.split(settings.split).train)
    # From far below the usual λ, a walk can get stuck among overfitted runs.
    lam = round_lambda(usual(changed) * max(settings.lambdas[0] / usual(settings), 0.2))
    return (yield from _walk((yield from at(changed, "lam", lam)), "lam", LAMBDAS, at))


def _walk(
    best: Trial, name: str, stops: Sequence[float], move: Callable[..., Work[Trial]]
) -> Work[Trial]:
    """Go down the stops for as long as that helps. If it never does, go up."""
    here = nearest(stops, best.settings.lambdas[0] if name == "lam" else best.settings[name])
    for way in (stops[:here][::-1], stops[here + 1 :]):
        start = best
        for stop in way[:_FARTHEST]:
            found = yield from move(best.settings, name, stop)
            # A run that diverged is no place to stop, if a smaller η may cure it.
            lost = best.loss == found.loss == float("inf") and name != "lam" and stop < stops[here]
            if not (lost or found.loss + _GAIN * abs(found.loss) < best.loss):
                break
            best = found
        if best is not start:
            break
    return best


def never_worse_than_biases(data: Data, best: Trial, slack: float = 0) -> Work[Trial]:
    """`best`, unless biases alone beat it. Then ALS with a λ that leaves nothing but biases."""
    split = data.split(best.settings.split)
    if not best.settings.method.predicts_amounts:
        return best
    if best.worse_than(split.baselines.errors(split.holdout)[1]) <= slack:
        return best
    plain = yield from trial(data, _biases_alone(split.train, best.settings))
    return min(best, plain, key=lambda found: found.loss)


def _biases_alone(train: Pairs, settings: Settings) -> Settings:
    lam = round_lambda(max(1000 * train.spread, 100))
    plain = DEFAULTS.but(**settings.split._asdict())
    return plain.but(k=1, lam=lam, biases=True, iterations=baselines.SWEEPS)
