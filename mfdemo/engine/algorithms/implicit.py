"""Implicit ALS (Hu, Koren and Volinsky, 2008): not how much someone plays an item, but whether.

Prediction:  u·v, near 1 for a match and near 0 for none. It ranks; it is not a probability.
Objective:   J = Σ c_ui (p_ui − u·v)² + λ (Σ‖u‖² + Σ‖v‖²), over every cell of the table.
             A played cell has p = 1 and the confidence c = 1 + α·r_ui. A blank has p = 0, c = 1.
Update:      (VᵀC_uV + λ·I) u = VᵀC_u p_u   for each item, then likewise for each listener.
"""

from __future__ import annotations

from itertools import count
from typing import TYPE_CHECKING

import numpy as np

from mfdemo.engine import textbook
from mfdemo.engine.metrics import NDCG
from mfdemo.engine.model import START_SIZE, Factors, Model, Side
from mfdemo.engine.objective import Marker, Marks
from mfdemo.engine.pairs import Pairs
from mfdemo.engine.record import Algorithm, Method, Models
from mfdemo.engine.spec import FINE, ladder
from mfdemo.engine.split import Part, Split, Stream
from mfdemo.kernels.arrays import Floats, Ints
from mfdemo.kernels.cores import one_blas_thread
from mfdemo.kernels.lanes import in_lanes
from mfdemo.kernels.ridge import solve_rows
from mfdemo.kernels.rows import Rows

if TYPE_CHECKING:
    from mfdemo.engine.settings import Settings

_OVERSHOOT = 0.5
_LEAST_CONFIDENCE = 1e-3
# As shares of VᵀV's trace: the least λ that outweighs float32's rounding, and the least of all.
_FLOAT32_LAMBDA, _LEAST_LAMBDA = 1e-5, 1e-10


def sweeps(split: Split, settings: Settings, stream: Stream = Stream.START) -> Models:
    train, k, rng = split.train, settings.k, stream.rng(settings.seed)
    # A positive start leans towards popularity, which the first sweeps would have to find anyway.
    U, V = (rng.random((n, k), np.float32) * np.float32(START_SIZE) for n in train.shape)
    if settings.start:
        U, V = settings.start.U.astype(np.float32), settings.start.V.astype(np.float32)
    for sweep in count():
        yield sweep, Model.of(Factors(Side.of(U), Side.of(V), k))
        solved = solve_side(train.by_item, U, train, settings)
        # ALS creeps in a steady direction here. Going past each answer saves sweeps, and J,
        # being a parabola in V, still falls.
        V = solved + _OVERSHOOT * (solved - V) if sweep > 1 else solved
        U = solve_side(train.by_listener, V, train, settings)


def strength(values: Floats, train: Pairs) -> Floats:
    """r_ui, counted from the lowest rating if that is negative, since c must be at least 1."""
    return values - np.float32(min(train.lowest, 0))


def solve_side(rows: Rows, V: Floats, train: Pairs, settings: Settings) -> Floats:
    """`textbook.implicit` for every row at once, as a ridge regression on the played cells alone.

    With W chosen so that Wᵀ(VᵀV + λI)W = I, and u = W·z, the blank cells and the penalty
    together become the plain penalty ‖z‖².
    """
    k, extra = V.shape[1], np.float32(settings.alpha) * strength(rows.values, train)
    scales = np.sqrt(np.maximum(extra, np.float32(_LEAST_CONFIDENCE)))
    with one_blas_thread:
        gram = (V.T @ V).astype(np.float64)
        if settings.lam < _FLOAT32_LAMBDA * np.trace(gram):
            gram = V.T.astype(np.float64) @ V
        lam = max(settings.lam, _LEAST_LAMBDA * np.trace(gram), 1e-30)
        W = np.linalg.inv(np.linalg.cholesky(gram + lam * np.eye(k))).T.astype(np.float32)
        penalties = np.ones(len(rows.counts))
        z, _ = solve_rows(rows, scales + 1 / scales, in_lanes(V @ W), k, penalties, scales=scales)
        return z[:, :k] @ W.T


def marker(split: Split, settings: Settings) -> Marker:
    train = split.train
    confidence = 1 + settings.alpha * strength(train.values, train).astype(float)

    def mark(model: Model) -> Marks:
        U, V = model.factors.U, model.factors.V
        with one_blas_thread:
            UtU, VtV = (U.T @ U).astype(float), (V.T @ V).astype(float)
        # Every cell as if it were blank, then the played ones put right.
        played = model.predict(train.listeners, train.items)
        fit = (UtU * VtV).sum() + (confidence * (1 - played) ** 2 - played**2).sum()
        penalty = settings.lam * (np.trace(UtU) + np.trace(VtV))
        qualities = (NDCG.of_model(model, split, part) for part in (Part.TRAIN, Part.HOLDOUT))
        return Marks._make([*qualities, float(fit), float(penalty)])

    return mark


def fold_in(model: Model, rows: Rows, split: Split, settings: Settings) -> Model:
    factors = model.factors
    newcomers = solve_side(rows, factors.V, split.train, settings)
    return Model.of(Factors(Side.of(newcomers), factors.items, factors.k))


def explain(
    model: Model, heard: Rows, listener: int, items: Ints, split: Split, settings: Settings
) -> Floats:
    """u = A⁻¹ Σ_j v_j c_j, so u·v_i has one term for each play j."""
    V, (played, values) = model.factors.V.astype(float), heard.of(listener)
    r = np.full(len(V), np.nan)
    r[played] = strength(values, split.train)
    A = textbook.implicit(r, V, settings.lam, settings.alpha).A
    return V[items] @ np.linalg.lstsq(A, V[played].T * (1 + settings.alpha * r[played]))[0]


def first_guess(train: Pairs) -> dict[str, float]:
    """A typical play should count for about seven blanks."""
    return {"alpha": 6 / max(train.mean - min(train.lowest, 0), 1e-6), "iterations": 8}


def usual_lambda(train: Pairs, settings: Settings) -> float:
    confidence = 1 + settings.alpha * (train.mean - min(train.lowest, 0))
    return 6 * confidence * min(len(train) / 50_000, 1) ** 0.5


METHOD = Method(
    sweeps,
    marker,
    fold_in,
    textbook.implicit,
    explain,
    rest="the random start",
    metric=NDCG,
    first_guess=first_guess,
    usual_lambda=usual_lambda,
    tuned=("alpha",),
    bears_no_lambda=True,
    why_no={"eta": "Implicit ALS solves each step exactly, so it has no learning rate."},
    brief="ALS solves exactly",
)
RECORD = Algorithm(
    "implicit",
    "Implicit",
    3,
    "Implicit ALS learns whether someone plays an item at all; the others learn how much.",
    lambda _: METHOD,
    settings=("lam", "alpha"),
    defaults={"k": 64, "lam": 30.0, "iterations": 10},
    ladders={"lam": (0.0, 0.01, 0.1, 0.3, *ladder(1, 1000, FINE))},
    controls=("lam", "alpha"),
    lambdas=lambda settings: (settings.lam, settings.lam),
)
