"""Bayesian probabilistic matrix factorization (Salakhutdinov and Mnih, 2008).

Prediction:  the average of u·v over draws of U and V from their posterior
Model:       r_ui ~ N(u·v, σ_R²),  u ~ N(μ_U, Σ_U),  v ~ N(μ_V, Σ_V)
             with a Normal-Wishart prior on each (μ, Σ) and a Gamma prior on 1 / σ_R²
Update:      Gibbs sampling. Draw in turn, each given all the others: the listeners' prior,
             every listener, the items' prior, every item, and the noise.

Nothing is minimised and there is no λ: the data choose the priors and the noise.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from itertools import count
from typing import TYPE_CHECKING

import numpy as np

from mfdemo.engine import textbook
from mfdemo.engine.algorithms import als
from mfdemo.engine.model import Factors, Model, Posterior, Side
from mfdemo.engine.objective import Marker, Marks, Penalty, root_mean, squared_error
from mfdemo.engine.pairs import Pairs
from mfdemo.engine.record import Algorithm, Method, Models, first_factors
from mfdemo.engine.split import Split, Stream
from mfdemo.kernels.arrays import Floats, Ints
from mfdemo.kernels.cores import one_blas_thread
from mfdemo.kernels.lanes import in_lanes
from mfdemo.kernels.ridge import solve_rows
from mfdemo.kernels.rows import Rows
from mfdemo.kernels.scoring import squared_distance

if TYPE_CHECKING:
    from mfdemo.engine.settings import Settings

BURN_IN = 10
_WARM_SWEEPS, _WARM_LAMBDA = 3, 0.2
MOST_DRAWS, FEWEST_DRAWS, DRAW_BYTES = 100, 12, 32_000_000
_FOLDED_DRAWS, _SAMPLES_PER_DRAW = 12, 8
_PRIOR_STRENGTH = 2.0  # β₀ in the paper: how many rows' worth of belief that μ is 0
_PRIOR_SCATTER = 0.3  # W₀⁻¹ in the paper, in units of the values' standard deviation


def draws(split: Split, settings: Settings) -> Models:
    """The model after each Gibbs sweep: the average of the draws kept so far."""
    train, factors = split.train, first_factors(split, settings)
    spread, rng = train.spread, Stream.SOLVER.rng(settings.seed)
    yield 0, Posterior.of_draws((factors,), spread)
    factors = warm_start(train, factors, spread)
    noise = spread / 2
    room = draws_kept(factors.listeners.nbytes + factors.items.nbytes)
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
        _thin(kept, number, room)
        samples, noises = zip(*kept.values(), strict=True)
        yield number, Posterior.of_draws(samples, float(np.mean(noises)))


def draws_kept(bytes_each: int) -> int:
    return min(max(DRAW_BYTES // bytes_each, FEWEST_DRAWS), MOST_DRAWS)


def warm_start(train: Pairs, factors: Factors, spread: float) -> Factors:
    """A few ALS sweeps. From tiny random factors the sampler would need hundreds of draws."""
    lam = _WARM_LAMBDA * spread
    listeners, items = factors.listeners, factors.items
    for_listeners, for_items = (
        Penalty(lam * n, 0) for n in (train.listener_counts, train.item_counts)
    )
    for _ in range(_WARM_SWEEPS):
        listeners = als.solve_side(train.by_listener, items, for_listeners, factors)
        items = als.solve_side(train.by_item, listeners, for_items, factors)
    return replace(factors, listeners=listeners, items=items)


def draw_prior(vectors: Floats, spread: float, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Draw (μ, Σ) given one side's vectors. Σ comes back as a root C, with Σ = C·Cᵀ."""
    n, k = vectors.shape
    average = np.ones(n, vectors.dtype) @ vectors / n
    centred = vectors - average
    pull = _PRIOR_STRENGTH * n / (_PRIOR_STRENGTH + n)
    scatter = centred.T @ centred + pull * np.outer(average, average.astype(float))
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
    """`textbook.gibbs` for every row at once, by a route that the ALS solver can take.

    Guess a vector from the prior, add noise to the row's values, and correct the guess by
    ridge regression. The result is an exact draw. Writing the correction as C·z turns the
    prior into the plain penalty σ_R²‖z‖².
    """
    n, k = len(rows.counts), len(mean)
    root = root.astype(np.float32)
    guesses = _normals(n * k, rng).reshape(n, k) @ root.T + mean.astype(np.float32)
    owners = np.repeat(np.arange(n, dtype=np.int32), rows.counts)
    errors = rows.values - Factors(Side.of(guesses), frozen, k).predict(owners, rows.partners)
    errors += np.float32(noise) * _normals(len(errors), rng)
    z, _ = solve_rows(rows, errors, in_lanes(frozen.lanes[:, :k] @ root), k, np.full(n, noise**2))
    return Side.of(guesses + z[:, :k] @ root.T)


def _normals(n: int, rng: np.random.Generator) -> Floats:
    """Standard normal draws by Box and Muller's rule, which is faster than NumPy's own."""
    bits = rng.bit_generator.random_raw((n + 1) // 2).view(np.uint32).reshape(2, -1)
    both = bits.astype(np.float32)
    both += 0.5
    both *= 2.0**-32  # uniform, and never 0
    radius, angle = np.sqrt(-2 * np.log(both[0])), 2 * np.pi * both[1]
    np.cos(angle, out=both[0])
    np.sin(angle, out=both[1])
    both *= radius
    return both.ravel()[:n]


def draw_noise(squares: float, pairs: int, spread: float, rng: np.random.Generator) -> float:
    """Draw σ_R given the errors. The prior is worth one error of the values' own spread."""
    return float(np.sqrt((spread**2 + squares) / rng.chisquare(1 + pairs)))


def _thin(kept: dict[int, tuple[Factors, float]], newest: int, room: int) -> None:
    """Drop the warm-up, then the draw whose neighbours are closest, so memory stays bounded."""
    kept.pop(min(newest // 2, BURN_IN), None)
    if len(kept) > room:
        numbers = np.array(list(kept))
        del kept[numbers[1 + np.argmin(numbers[2:] - numbers[:-2])]]


def marker(split: Split, settings: Settings) -> Marker:
    on_train, on_holdout = _error_of_average(split.train), _error_of_average(split.holdout)

    def mark(model: Model) -> Marks:
        fit, holdout = on_train(model), root_mean(on_holdout(model), len(split.holdout))
        return Marks(root_mean(fit, len(split.train)), holdout, fit, 0.0)

    return mark


def _error_of_average(pairs: Pairs) -> Callable[[Model], float]:
    """Only a draw or two changes per step, so keep the sum of predictions and correct it."""
    sums, counted = np.zeros(len(pairs)), list[Factors]()

    def error(model: Model) -> float:
        before, now = set(counted), set(model.draws)
        for draw in counted:
            if draw not in now:
                sums[:] -= draw.predict(pairs.listeners, pairs.items)
        for draw in model.draws:
            if draw not in before:
                sums[:] += draw.predict(pairs.listeners, pairs.items)
        counted[:] = model.draws
        return squared_distance(pairs.values, sums / len(counted))

    return error


def fold_in(model: Model, rows: Rows, split: Split, settings: Settings) -> Model:
    """Draw one newcomer several times against each of a few of the kept draws."""
    assert isinstance(model, Posterior)
    rng, n, spread = Stream.SOLVER.rng(settings.seed), _SAMPLES_PER_DRAW, split.train.spread
    starts = np.arange(n + 1) * len(rows.values)
    copies = Rows(starts, np.tile(rows.partners, n), np.tile(rows.values, n))
    samples = []
    for draw in _a_few(model):
        yous = draw_side(copies, draw.items, *draw_prior(draw.U, spread, rng), model.noise, rng)
        samples += [replace(draw, listeners=Side.of(you[None])) for you in yous.lanes]
    return Posterior.of_draws(tuple(samples), model.noise)


def explain(
    model: Model, heard: Rows, listener: int, items: Ints, split: Split, settings: Settings
) -> Floats:
    """In each draw, a listener's mean is the prior's, plus a term for each of their plays."""
    assert isinstance(model, Posterior)
    (played, values), rng, parts = heard.of(listener), Stream.SOLVER.rng(settings.seed), []
    for draw in _a_few(model):
        mu, root = draw_prior(draw.U, split.train.spread, rng)
        V_u = draw.V[played].astype(float)
        A = textbook.gibbs(values, V_u, mu, root @ root.T, model.noise, np.zeros(len(mu))).A
        terms = np.linalg.solve(A, V_u.T * (values - V_u @ mu)) / model.noise**2
        parts.append(draw.V[items] @ terms)
    return np.mean(parts, axis=0)


def _a_few(model: Model) -> tuple[Factors, ...]:
    return model.draws[:: -(-len(model.draws) // _FOLDED_DRAWS)]


_NO_KNOBS = "Bayesian PMF has no λ or η to tune: it learns its priors, and takes no gradient steps."
METHOD = Method(
    draws,
    marker,
    fold_in,
    textbook.gibbs,
    explain,
    rest="what a typical listener would give it, and the scatter of the draws",
    first_guess=lambda _: {"iterations": 60},
    why_no={"lam": _NO_KNOBS, "eta": _NO_KNOBS},
    brief="BPMF samples",
    step_word="Draw",
    draws_kept=draws_kept,
)
_ABOUT = "Bayesian PMF learns those beliefs and averages many models."
RECORD = Algorithm("bpmf", "Bayesian PMF", 5, _ABOUT, lambda _: METHOD, folded=True, settings=())
