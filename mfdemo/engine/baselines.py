"""Two simple predictors that a factor model should beat."""

from dataclasses import dataclass

import numpy as np

from mfdemo.engine.objective import ITEM_BIAS_PENALTY, LISTENER_BIAS_PENALTY, rmse
from mfdemo.engine.pairs import Pairs
from mfdemo.kernels.arrays import Floats, Ints

SWEEPS = 8


@dataclass(frozen=True, eq=False)
class Baselines:
    """Mean only, and biases only: mean + listener bias + item bias."""

    mean: float
    listener_biases: Floats
    item_biases: Floats

    def predict(self, listeners: Ints, items: Ints) -> Floats:
        """Biases only. The number −1 stands for someone or something unknown, with no bias."""
        listener_part = np.append(self.listener_biases, 0)[listeners]
        return self.mean + listener_part + np.append(self.item_biases, 0)[items]

    def errors(self, pairs: Pairs) -> tuple[float, float]:
        """The RMSE of mean only, and of biases only."""
        return (
            rmse(pairs.values, np.full(len(pairs), self.mean)),
            rmse(pairs.values, self.predict(pairs.listeners, pairs.items)),
        )


def fit(train: Pairs) -> Baselines:
    """ALS with no factors: each bias is a shrunken average of what the other side leaves."""
    listeners, items = train.listeners.astype(np.intp), train.items.astype(np.intp)
    centred = train.values.astype(np.float64) - train.mean
    item_biases = np.zeros(train.shape[1])
    for _ in range(SWEEPS):
        left = np.bincount(listeners, centred - item_biases[items], train.shape[0])
        listener_biases = left / (train.listener_counts + LISTENER_BIAS_PENALTY)
        left = np.bincount(items, centred - listener_biases[listeners], train.shape[1])
        item_biases = left / (train.item_counts + ITEM_BIAS_PENALTY)
    return Baselines(train.mean, listener_biases, item_biases)
