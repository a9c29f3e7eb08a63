"""Probabilistic matrix factorization (Mnih and Salakhutdinov, 2007).

Model:  r_ui ~ N(u·v, σ_R²),  u ~ N(0, σ_U²·I),  v ~ N(0, σ_V²·I)

The most probable factors minimise J, with λ_u = σ_R² / σ_U² and λ_i = σ_R² / σ_V².
So ALS or SGD does the fitting.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from mfdemo.engine.algorithms import als, sgd
from mfdemo.engine.record import Algorithm

if TYPE_CHECKING:
    from mfdemo.engine.settings import Settings

SOLVERS = {"als": als.METHOD, "sgd": sgd.METHOD}


def with_lambda(settings: Settings, lam: float) -> Settings:
    sigma = min(max(settings.sigma_r / max(lam, 1e-30) ** 0.5, 1e-6), 1e6)
    return settings.but(sigma_u=sigma, sigma_v=sigma)


RECORD = Algorithm(
    "pmf",
    "PMF",
    4,
    "PMF derives λ from beliefs about sizes.",
    lambda settings: SOLVERS[settings.solver],
    folded=True,
    settings=("biases", "sigma_u", "sigma_v", "sigma_r", "solver"),
    controls=("sigma_u", "sigma_v", "sigma_r", "solver"),
    lambdas=lambda s: ((s.sigma_r / s.sigma_u) ** 2, (s.sigma_r / s.sigma_v) ** 2),
    with_lambda=with_lambda,
)
