"""What λ does to a model: it removes factors, and trades variance for bias."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mfdemo.data.laboratory import Laboratory
from mfdemo.engine.model import Factors
from mfdemo.engine.pairs import Pairs
from mfdemo.engine.settings import DEFAULTS
from mfdemo.engine.split import Part, split_as
from mfdemo.engine.training import last_step
from mfdemo.kernels.arrays import Floats
from mfdemo.lessons.trials import Work

LABORATORY = Laboratory(rank=4, noise=0.5, observed=0.4)
DRAWS, K = 20, 12
_PROBED = 0.1  # the share of cells that no draw ever sees


def factor_strengths(factors: Factors) -> Floats:
    """How much each independent direction of U·Vᵀ adds to a typical cell, strongest first."""
    R_u, R_v = (np.linalg.qr(side.astype(float)).R for side in (factors.U, factors.V))
    return np.linalg.svdvals(R_u @ R_v.T) / np.sqrt(len(factors.U) * len(factors.V))


@dataclass(frozen=True, eq=False)
class Repeats:
    """Many models of one truth, each from its own noisy sample. Error = bias² + variance."""

    truth: Floats  # of each probed cell
    predictions: Floats  # draws × probed cells

    @property
    def bias_squared(self) -> float:
        return float(((self.predictions.mean(axis=0) - self.truth) ** 2).mean())

    @property
    def variance(self) -> float:
        return float(self.predictions.var(axis=0).mean())


def repeats(lambdas: Sequence[float]) -> Work[list[Repeats]]:
    lab, rng = LABORATORY, np.random.RandomState(0)
    truth = lab.truth(rng)
    listeners, items = np.indices(truth.shape, np.int32).reshape(2, -1)
    probed = rng.random_sample(truth.size) < _PROBED
    predictions = []
    for draw in range(DRAWS):
        values = (truth.ravel() + lab.noise * rng.standard_normal(truth.size)).astype(np.float32)
        seen = ~probed & (rng.random_sample(truth.size) < lab.observed / (1 - _PROBED))
        parts = np.where(seen, Part.TRAIN, Part.UNUSED)
        split = split_as(Pairs(listeners, items, values, truth.shape), parts, draw)
        models = (
            last_step(split, DEFAULTS.but(k=K, lam=lam, iterations=12)).model for lam in lambdas
        )
        predictions.append([model.predict(listeners[probed], items[probed]) for model in models])
        yield
    return [Repeats(truth.ravel()[probed], each) for each in np.swapaxes(predictions, 0, 1)]
