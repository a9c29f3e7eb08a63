"""Where a run's errors come from."""

from dataclasses import dataclass

import numpy as np

from mfdemo.engine.model import Posterior, z_score
from mfdemo.engine.objective import rmse, typical_lambdas
from mfdemo.engine.pairs import Pairs
from mfdemo.kernels.arrays import Floats
from mfdemo.runs import Trained

LEVELS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)


def sample(pairs: Pairs, most: int) -> Pairs:
    if len(pairs) <= most:
        return pairs
    return pairs.take(np.random.default_rng(0).choice(len(pairs), most, replace=False))


def predicted_and_actual(run: Trained, pairs: Pairs) -> tuple[Floats, Floats]:
    pairs = sample(pairs, 1500)
    return run.model.predict(pairs.listeners, pairs.items), pairs.values


@dataclass(frozen=True)
class HistoryGroup:
    """The held-out pairs of listeners with a similar number of training pairs."""

    label: str
    model_rmse: float
    baseline_rmse: float
    interval_width: float | None


def by_history(run: Trained, groups: int = 6) -> list[HistoryGroup]:
    holdout = sample(run.split.holdout, 100_000)
    if not len(holdout):
        return []
    counts = run.split.train.listener_counts
    edges = np.unique(np.quantile(counts, np.arange(groups) / groups).astype(int))
    history = counts[holdout.listeners]
    group_of = np.searchsorted(edges, history, side="right")
    found = []
    for group in np.unique(group_of):
        pairs, sizes = holdout.take(group_of == group), history[group_of == group]
        width = None
        if isinstance(run.model, Posterior):
            low, high = run.model.interval(pairs.listeners, pairs.items)
            width = float(np.mean(high - low))
        label = f"{sizes.min()}–{sizes.max()}" if sizes.min() < sizes.max() else str(sizes.min())
        error = rmse(pairs.values, run.model.predict(pairs.listeners, pairs.items))
        found.append(HistoryGroup(label, error, run.split.baselines.errors(pairs)[1], width))
    return found


def calibration(model: Posterior, holdout: Pairs) -> dict[float, float]:
    """For each level, the share of held-out values inside Bayesian PMF's interval."""
    holdout = sample(holdout, 100_000)
    mean, spread = model.predictive(holdout.listeners, holdout.items)
    misses = np.abs(holdout.values - mean) / spread
    return {level: float(np.mean(misses <= z_score(level))) for level in LEVELS}


def prior_widths(run: Trained) -> tuple[float, float] | None:
    """The σ_U and σ_V that the run's λ amounts to; None at λ = 0, and for Bayesian PMF.

    Plain ALS and SGD state no σ_R, so the holdout error stands in for it. Under the per-play
    penalty the answer is for a row with an average number of pairs.
    """
    settings, train = run.settings, run.split.train
    if settings.uses("sigma_u"):
        return settings.sigma_u, settings.sigma_v
    if not settings.uses("lam") or not all(settings.lambdas):
        return None
    noise = run.step.holdout if len(run.split.holdout) else run.step.train
    listeners, items = (noise / lam**0.5 for lam in typical_lambdas(settings, train))
    return (listeners, items) if noise > 0 else None


def factor_entries(run: Trained) -> tuple[Floats, Floats]:
    """The numbers in U and in V, at most about 200,000 of each."""
    U, V = run.model.factors.U, run.model.factors.V
    return U[:: U.size // 200_000 + 1].ravel(), V[:: V.size // 200_000 + 1].ravel()


def first_factor_stands_apart(run: Trained) -> bool:
    """Without biases it starts out carrying the mean, and often goes on doing so."""
    U = run.model.factors.U
    return U.shape[1] > 1 and abs(U[:, 0].mean()) > 3 * max(U[:, 1:].std(), U[:, 0].std(), 1e-3)
