"""A quick search for good settings, and the four presets that are built on it."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from mfdemo.data.dataset import Data
from mfdemo.engine.cache import remembered
from mfdemo.engine.settings import DEFAULTS, SPECS, Settings
from mfdemo.engine.split import Split
from mfdemo.runs import train_to_end

PRESETS = ("Underfit", "Just right", "Overfit", "Diverge")

_LADDER = tuple(lam for lam in SPECS["lam"].ladder if lam >= 0.001)
_SMALL, _LARGE = 20_000, 300_000  # training pairs
_SMALL_KS = (1, 2, 3, 4, 6, 8, 10, 12, 16, 20)


@dataclass(frozen=True)
class Tuned:
    """Plain ALS at its best on one split. Verdicts measure other runs against it."""

    k: int
    lam: float
    train_rmse: float
    holdout_rmse: float


@remembered
def _searches(split: Split) -> list[Tuned]:
    return []


def tuned(data: Data, settings: Settings) -> Tuned:
    split = data.split(settings.split)
    if not _searches(split):
        _searches(split).append(_search(data, _plain(settings), split))
    return _searches(split)[0]


def _plain(settings: Settings) -> Settings:
    return DEFAULTS.but(**settings.split._asdict())


def _search(data: Data, base: Settings, split: Split) -> Tuned:
    """For each k worth trying, walk the λ ladder downhill from a guess."""
    pairs = len(split.train)
    base = base.but(iterations=base.iterations if pairs < _LARGE else 5)

    @cache
    def trial(k: int, rung: int) -> Tuned:
        step = train_to_end(data, base.but(k=k, lam=_LADDER[rung])).step
        return Tuned(k, _LADDER[rung], step.train_rmse, step.holdout_rmse)

    def best_for(k: int) -> Tuned:
        def error(rung: int) -> float:
            return trial(k, rung).holdout_rmse

        rung = _nearest(0.12 * float(split.train.values.std()))
        # Going down, ties count as downhill: a λ that is far too large sits on a plateau.
        while rung > 0 and error(rung - 1) <= error(rung):
            rung -= 1
        while rung + 1 < len(_LADDER) and error(rung + 1) < error(rung) - 1e-6:
            rung += 1
        return trial(k, rung)

    bests = [best_for(k) for k in (_SMALL_KS if pairs < _SMALL else [base.k])]
    least = min(best.holdout_rmse for best in bests)
    return next((best for best in bests if best.holdout_rmse <= 1.005 * least), bests[0])


def _nearest(lam: float) -> int:
    return int(np.abs(np.log(_LADDER) - np.log(max(lam, 1e-9))).argmin())


def preset(name: str, data: Data, settings: Settings) -> Settings:
    """Settings that teach one lesson on this data. Only the split is kept from `settings`."""
    best = tuned(data, settings)
    right = _plain(settings).but(k=best.k, lam=best.lam)
    size = float(np.abs(data.pairs.values).mean())
    if name == "Underfit":
        return right.but(lam=_LADDER[_nearest(max(7 * best.lam, size / 5))])
    if name == "Diverge":
        return right.but(algorithm="sgd", eta=1.0, k=max(best.k, DEFAULTS.k))
    if name == "Overfit" and data.kind == "plays" and len(data) >= _SMALL:
        # SGD learns the real patterns before the noise, which gives the textbook dip and climb.
        return right.but(algorithm="sgd", lam=0.0, eta=0.02, iterations=100)
    if name == "Overfit":
        return right.but(k=min(2 * best.k + 2, 24), lam=_LADDER[_nearest(best.lam / 100)])
    return right
