"""Bayesian probabilistic matrix factorization (Salakhutdinov and Mnih, 2008).

Prediction:  the average of u·v over draws of U and V from their posterior
Model:       r_ui ~ N(u·v, σ_R²),  u ~ N(μ_U, Σ_U),  v ~ N(μ_V, Σ_V)
             with a Normal-Wishart prior on each (μ, Σ) and a Gamma prior on 1 / σ_R²
Update:      Gibbs sampling. Draw in turn, each given all the others: the listeners' prior,
             every listener, the items' prior, every item, and the noise.

Nothing is minimised and there is no λ: the data choose the priors and the noise.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count, islice

import numpy as np

from mfdemo.engine import als
from mfdemo.engine.arrays import Floats
from mfdemo.engine.fast.cores import one_blas_thread
from mfdemo.engine.fast.lanes import in_lanes
from mfdemo.engine.fast.ridge import solve_rows
from mfdemo.engine.model import Factors, Model, Side
from mfdemo.engine.objective import Penalty, squared_error
from mfdemo.engine.pairs import Pairs, Rows

BURN_IN = 10
_WARM_SWEEPS, _WARM_LAMBDA = 3, 0.2
MOST_DRAWS, FEWEST_DRAWS, DRAW_BYTES = 100, 12, 32_000_000
_PRIOR_STRENGTH = 2.0  # β₀ in the paper: how many rows' worth of belief that μ is 0
_PRIOR_SCATTER = 0.3  # W₀⁻¹ in the paper, in units of the values' standard deviation


def draws(train: Pairs, factors: Factors, rng: np.random.Generator) -> Iterator[Model]:
    """The model after each Gibbs sweep: the average of the draws kept so far."""
    spread = spread_of(train)
    factors = warm_start(train, factors, spread)
    noise = spread / 2
    room = DRAW_BYTES // (factors.listeners.nbytes + factors.items.nbytes)
    kept: dict[int, tuple[Factors, float]] = {}
    for number in count(1):
        with one_blas_thread:
            prior = draw_prior(factors.U, spread, rng)
            listeners = draw_side(train.by_listener, factors.items, *prior, noise, rng)
            prior = draw_prior(factors.V, spread, rng)
            items = draw_side(train.by_item, listeners, *prior, noise, rng)
        factors = replace(factors, listeners=listeners, items=items)
        noise = draw_noise(squared_error(factors, train), len(train), spread, rng)

        kept[number] = factors, noise
        _thin(kept, number, min(max(room, FEWEST_DRAWS), MOST_DRAWS))
        samples, noises = zip(*kept.values(), strict=True)
        yield Model(samples, noise=float(np.mean(noises)))


def warm_start(train: Pairs, factors: Factors, spread: float) -> Factors:
    """A few ALS sweeps. From tiny random factors the sampler would need hundreds of draws."""
    lam = _WARM_LAMBDA * spread
    penalties = Penalty(lam * train.listener_counts, 0), Penalty(lam * train.item_counts, 0)
    return next(
        islice(als.half_sweeps(train, factors, *penalties), 2 * _WARM_SWEEPS - 1, None)
    ).factors


def spread_of(train: Pairs) -> float:
    """The size of the values' variation, which sets the units of the priors."""
    return float(train.values.std()) or 1e-3


def draw_prior(vectors: Floats, spread: float, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Draw (μ, Σ) given one side's vectors. Σ comes back as a root C, with Σ = C·Cᵀ."""
    n, k = vectors.shape
    average = vectors.mean(axis=0, dtype=np.float64)
    centred = vectors - average
    pull = _PRIOR_STRENGTH * n / (_PRIOR_STRENGTH + n)
    scatter = centred.T @ centred + pull * np.outer(average, average)
    scatter += _PRIOR_SCATTER * spread * np.eye(k)
    # Bartlett's decomposition: B·Bᵀ is a standard Wishart draw with k + n degrees of freedom.
    bartlett = np.tril(rng.standard_normal((k, k)), -1)
    bartlett += np.diag(np.sqrt(rng.chisquare(k + n - np.arange(k))))
    root = np.linalg.cholesky(scatter) @ np.linalg.inv(bartlett).T
    strength = _PRIOR_STRENGTH + n
    return n * average / strength + root @ rng.standard_normal(k) / np.sqrt(strength), root


def draw_side(
    rows: Rows, frozen: Side, mean: Floats, root: Floats, noise: float, rng: np.random.Generator
) -> Side:
    """Draw each row's vector from its posterior, with the ALS solver.

    Guess a vector from the prior, add noise to the row's values, and correct the guess by
    ridge regression. The result is an exact draw. Writing the correction as C·z turns the
    prior into the plain penalty σ_R²‖z‖².
    """
    n, k = len(rows.counts), len(mean)
    root = root.astype(np.float32)
    guesses = mean + rng.standard_normal((n, k), dtype=np.float32) @ root.T
    guessed = Factors(Side.of(guesses), frozen, k)
    errors = rows.values - guessed.predict(rows.owners, rows.partners)
    errors += np.float32(noise) * rng.standard_normal(len(errors), dtype=np.float32)
    z, _ = solve_rows(rows, errors, in_lanes(frozen.lanes[:, :k] @ root), k, np.full(n, noise**2))
    return Side.of(guesses + z[:, :k] @ root.T)


def draw_noise(squares: float, pairs: int, spread: float, rng: np.random.Generator) -> float:
    """Draw σ_R given the errors. The prior is worth one error of the values' own spread."""
    return float(np.sqrt((spread**2 + squares) / rng.chisquare(1 + pairs)))


def _thin(kept: dict[int, tuple[Factors, float]], newest: int, room: int) -> None:
    """Drop the warm-up, then the draw whose neighbours are closest, so memory stays bounded."""
    kept.pop(min(newest // 2, BURN_IN), None)
    if len(kept) > room:
        numbers = np.array(list(kept))
        del kept[numbers[1 + np.argmin(numbers[2:] - numbers[:-2])]]
