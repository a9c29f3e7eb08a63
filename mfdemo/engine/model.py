"""The model: R ≈ U·Vᵀ, with optional biases."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np

from mfdemo.engine.pairs import Pairs
from mfdemo.kernels.arrays import Floats, Ints
from mfdemo.kernels.cores import share_out
from mfdemo.kernels.lanes import aligned, in_lanes, padded
from mfdemo.kernels.scoring import Arrays, predict_into
from mfdemo.kernels.vectors import plan_for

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

    @classmethod
    def zeros(cls, size: int, k: int) -> "Side":
        return cls(aligned(size, padded(k)), np.zeros(size, np.float32))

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
        for side in (self.listeners, self.items):
            side.lanes.flags.writeable = side.biases.flags.writeable = False

    def __reduce__(self) -> tuple[Any, ...]:
        return Factors, tuple(vars(self).values())  # so that a pickled copy is locked too

    @property
    def U(self) -> Floats:
        return self.listeners.lanes[:, : self.k]

    @property
    def V(self) -> Floats:
        return self.items.lanes[:, : self.k]

    @property
    def arrays(self) -> Arrays:
        """The same, in a form that a kernel can take."""
        U, V, mean = self.listeners.lanes, self.items.lanes, np.float32(self.offset)
        return U, V, self.listeners.biases, self.items.biases, mean, self.biased, plan_for(U, V)

    def predict(self, listeners: Ints, items: Ints) -> Floats:
        """The prediction for each (listener, item). The numbers must be int32, and in range."""
        predictions = np.empty(len(listeners), np.float32)
        arrays = self.arrays

        def fill(part: int, parts: int) -> None:
            own = slice(len(items) * part // parts, len(items) * (part + 1) // parts)
            predict_into(*arrays, listeners[own], items[own], predictions[own])

        share_out(fill, work=10 * len(items))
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
    factors: Factors
    solved_against: Side  # the items that the listeners were fitted to; in ALS, half a sweep old

    @classmethod
    def of(cls, factors: Factors) -> "Model":
        return cls(factors, factors.items)

    @property
    def draws(self) -> tuple[Factors, ...]:
        """The factors whose predictions are averaged."""
        return (self.factors,)

    @property
    def sides(self) -> set[Side]:
        """Everything that the model holds in memory."""
        return {self.solved_against}.union(*((draw.listeners, draw.items) for draw in self.draws))

    def predict(self, listeners: Ints, items: Ints) -> Floats:
        return self._average(draw.predict(listeners, items) for draw in self.draws)

    def predict_all_items(self, listeners: Ints) -> Floats:
        return self._average(draw.predict_all_items(listeners) for draw in self.draws)

    def mean_of(self, part: Callable[[Factors], Floats]) -> Floats:
        """A new array: some part of the factors, averaged over the draws."""
        return self._average(part(draw).copy() for draw in self.draws)

    def flattened(self) -> "Model":
        """The same predictions from one wide pair of matrices: faster for many listeners."""
        if len(self.draws) == 1:
            return self
        last, k = self.draws[-1], self.draws[-1].k
        width = k * len(self.draws)
        listeners, items = Side.zeros(len(last.U), width), Side.zeros(len(last.V), width)
        for n, draw in enumerate(self.draws):
            listeners.lanes[:, n * k : (n + 1) * k] = draw.U / len(self.draws)
            items.lanes[:, n * k : (n + 1) * k] = draw.V
        return Model.of(Factors(listeners, items, width))

    def _average(self, arrays: Iterator[Floats]) -> Floats:
        mean = next(arrays)
        for array in arrays:
            mean += array
        if len(self.draws) > 1:
            mean /= len(self.draws)
        return mean


@dataclass(frozen=True, eq=False)
class Posterior(Model):
    """The average of several draws, which can also say how sure it is."""

    samples: tuple[Factors, ...]
    noise: float  # the estimate of σ_R

    @classmethod
    def of_draws(cls, draws: tuple[Factors, ...], noise: float) -> "Posterior":
        return cls(draws[-1], draws[-1].items, draws, noise)

    @property
    def draws(self) -> tuple[Factors, ...]:
        return self.samples

    def predictive(self, listeners: Ints, items: Ints) -> tuple[Floats, Floats]:
        """A new value's mean, and its standard deviation: the draws' disagreement plus noise."""
        mean = self.predict(listeners, items)
        doubt = self._average((draw.predict(listeners, items) - mean) ** 2 for draw in self.draws)
        return mean, np.sqrt(doubt + self.noise**2)

    def interval(self, listeners: Ints, items: Ints, level: float = 0.9) -> tuple[Floats, Floats]:
        mean, spread = self.predictive(listeners, items)
        return mean - z_score(level) * spread, mean + z_score(level) * spread


def z_score(level: float) -> float:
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
    side = Side.zeros(size, k)
    scale = np.asarray(spread * np.sqrt(3) / 2**15, np.float32)
    np.multiply(coarse.reshape(size, k), scale, out=side.lanes[:, :k])
    return side
