"""The model: R ≈ U·Vᵀ, with optional biases."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist

import numpy as np

from mfdemo.engine.arrays import Floats, Ints
from mfdemo.engine.fast.cores import kernel, unsigned
from mfdemo.engine.fast.lanes import aligned, in_lanes, padded
from mfdemo.engine.fast.vectors import Plan, dot, fetch_ahead, plan_for
from mfdemo.engine.pairs import Pairs

Arrays = tuple[Floats, Floats, Floats, Floats, np.float32, bool, Plan]

START_SIZE = 0.1  # the standard deviation of the random starting factors
_LONGEST_BIASED_START = 0.25


@dataclass(frozen=True, eq=False)
class Side:
    """A vector and a bias for each listener, or for each item."""

    lanes: Floats  # the vectors, padded with zero columns for the kernels
    biases: Floats

    @classmethod
    def of(cls, vectors: Floats) -> "Side":
        return cls(in_lanes(vectors), np.zeros(len(vectors), np.float32))

    def lock(self) -> None:
        self.lanes.flags.writeable = self.biases.flags.writeable = False

    @property
    def nbytes(self) -> int:
        return self.lanes.nbytes + self.biases.nbytes


@dataclass(frozen=True, eq=False)
class Factors:
    """prediction = offset + listener bias + item bias + u·v. Without biases, just u·v."""

    listeners: Side
    items: Side
    k: int
    offset: float = 0.0
    biased: bool = False

    def __post_init__(self) -> None:
        # Steps share arrays with each other, and visitors share steps.
        self.listeners.lock()
        self.items.lock()

    @property
    def U(self) -> Floats:
        return self.listeners.lanes[:, : self.k]

    @property
    def V(self) -> Floats:
        return self.items.lanes[:, : self.k]

    @cached_property
    def arrays(self) -> Arrays:
        """The same, in a form that a kernel can take."""
        U, V = self.listeners.lanes, self.items.lanes
        return (
            U,
            V,
            self.listeners.biases,
            self.items.biases,
            np.float32(self.offset),
            self.biased,
            plan_for(U, V),
        )

    def predict(self, listeners: Ints, items: Ints) -> Floats:
        """The prediction for each (listener, item). The numbers must be int32, and in range."""
        predictions = np.empty(len(listeners), np.float32)
        predict_into(*self.arrays, listeners, items, predictions)
        return predictions

    def predict_all_items(self, listeners: Ints) -> Floats:
        """A row of predictions for each of a few listeners."""
        scores = self.listeners.lanes[listeners] @ self.items.lanes.T
        if self.biased:
            scores += self.items.biases
            scores += self.listeners.biases[listeners, None] + np.float32(self.offset)
        return scores


@dataclass(frozen=True, eq=False)
class Model:
    """One set of factors or, for Bayesian PMF, the average of several draws."""

    draws: tuple[Factors, ...]
    noise: float | None = None  # Bayesian PMF's estimate of σ_R
    solved_against: Side | None = None  # for ALS, the item side that gave the listener vectors

    @property
    def factors(self) -> Factors:
        return self.draws[-1]

    @cached_property
    def sides(self) -> frozenset[Side]:
        """Everything that the model holds in memory."""
        held = [side for draw in self.draws for side in (draw.listeners, draw.items)]
        return frozenset([*held, self.solved_against] if self.solved_against else held)

    def predict(self, listeners: Ints, items: Ints) -> Floats:
        return self._average(draw.predict(listeners, items) for draw in self.draws)

    def predict_all_items(self, listeners: Ints) -> Floats:
        return self._average(draw.predict_all_items(listeners) for draw in self.draws)

    def predictive(self, listeners: Ints, items: Ints) -> tuple[Floats, Floats]:
        """A new value's mean, and its standard deviation: the draws' disagreement plus noise."""
        if self.noise is None:
            raise ValueError('Only algorithm="bpmf" gives intervals.')
        mean = self.predict(listeners, items)
        doubt = self._average((draw.predict(listeners, items) - mean) ** 2 for draw in self.draws)
        return mean, np.sqrt(doubt + self.noise**2)

    def interval(self, listeners: Ints, items: Ints, level: float = 0.9) -> tuple[Floats, Floats]:
        mean, spread = self.predictive(listeners, items)
        return mean - reach(level) * spread, mean + reach(level) * spread

    def flattened(self) -> "Model":
        """The same predictions from one wide pair of matrices: faster for many listeners."""
        if len(self.draws) == 1:
            return self
        U = np.hstack([draw.U for draw in self.draws]) / len(self.draws)
        V = np.hstack([draw.V for draw in self.draws])
        return Model((Factors(Side.of(U), Side.of(V), U.shape[1]),))

    def _average(self, arrays: Iterator[Floats]) -> Floats:
        mean = next(arrays)
        for array in arrays:
            mean += array
        if len(self.draws) > 1:
            mean /= len(self.draws)
        return mean


def reach(level: float) -> float:
    """How many standard deviations each way hold this share of a normal distribution."""
    return NormalDist().inv_cdf(0.5 + level / 2)


def start(train: Pairs, k: int, biased: bool, rng: np.random.Generator) -> Factors:
    """Small random factors that begin by predicting the training mean.

    Without biases the first factor carries the mean: √mean on both sides. From plain random
    factors the holdout error would start so high that it could only fall, hiding overfitting.
    """
    root = np.sqrt(abs(train.mean))
    counts = train.listener_counts, train.item_counts
    sides = []
    for n, first in zip(counts, (root, np.copysign(root, train.mean)), strict=True):
        if biased:
            # A row with few pairs is slow to shed the noise that it starts with, so it gets less.
            lengths = _LONGEST_BIASED_START * n / (n + 2 * len(train) / len(n))
            side = _random_side(len(n), k, lengths[:, None] / np.sqrt(k), rng)
        else:
            side = _random_side(len(n), k, START_SIZE, rng)
            side.lanes[:, 0] += first
        sides.append(side)
    return Factors(sides[0], sides[1], k, train.mean if biased else 0.0, biased)


def _random_side(size: int, k: int, spread: float | Floats, rng: np.random.Generator) -> Side:
    """Uniform random factors with this standard deviation. Sixteen random bits each are plenty."""
    coarse = rng.bit_generator.random_raw(-(-size * k // 4)).view(np.int16)[: size * k]
    side = Side(aligned(size, padded(k)), np.zeros(size, np.float32))
    scale = np.asarray(spread * np.sqrt(3) / 2**15, np.float32)
    np.multiply(coarse.reshape(size, k), scale, out=side.lanes[:, :k])
    return side


@kernel
def predict_into(
    U: Floats, V: Floats, b_u: Floats, b_i: Floats, offset: np.float32, biased: bool, plan: Plan,
    listeners: Ints, items: Ints, predictions: Floats,
) -> None:  # fmt: skip
    for pair in range(len(items)):
        fetch_ahead(U, listeners, V, items, pair, plan)
        u, i = unsigned(listeners[pair]), unsigned(items[pair])
        prediction = dot(U, u, V, i, plan)
        if biased:
            prediction += offset + b_u[u] + b_i[i]
        predictions[pair] = prediction
