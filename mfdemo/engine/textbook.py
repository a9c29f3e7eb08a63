"""Each update in plain NumPy, in the notation of docs/mathematics.md.

The tests hold the fast kernels to these, and the page runs them on its toy table.
`r` is one listener's row of the table, with NaN for a blank. For an item, swap the two sides.
`lam_u` is that row's whole penalty: under the per-play penalty, λ times its n_u pairs.
"""

from typing import NamedTuple

import numpy as np

from mfdemo.kernels.arrays import Floats


class System(NamedTuple):
    """The equations A·u = b, and the vector that came of them."""

    A: Floats
    b: Floats
    u: Floats


def als(r: Floats, V: Floats, lam_u: float | Floats) -> System:
    """The best vector for one listener."""
    seen = ~np.isnan(r)
    V_u, r_u = V[seen], r[seen]
    identity = np.eye(V.shape[1])
    A = V_u.T @ V_u + lam_u * identity
    b = V_u.T @ r_u
    # At λ = 0 many u may fit: take the shortest.
    u = np.linalg.lstsq(A, b)[0]
    return System(A, b, u)


def sgd(
    r_ui: float, u: Floats, v: Floats, eta: float, lam_u: float, n_u: int, lam_i: float, n_i: int
) -> tuple[Floats, Floats]:
    """New u and v, after a visit to one pair."""
    # A row's n visits share its penalty. The cap
    # keeps a huge λ from flipping a vector.
    share_u = min(lam_u / n_u, 1 / eta)
    share_i = min(lam_i / n_i, 1 / eta)
    e = r_ui - u @ v
    new_u = u + eta * (e * v - share_u * u)
    new_v = v + eta * (e * u - share_i * v)
    return new_u, new_v


def gibbs(r: Floats, V: Floats, mu: Floats, Sigma: Floats, sigma_R: float, z: Floats) -> System:
    """One draw of u. z is standard normal."""
    seen = ~np.isnan(r)
    V_u, r_u = V[seen], r[seen]
    prior = np.linalg.inv(Sigma)
    A = V_u.T @ V_u / sigma_R**2 + prior
    b = V_u.T @ r_u / sigma_R**2 + prior @ mu
    cov = np.linalg.inv(A)
    u = cov @ b + np.linalg.cholesky(cov) @ z
    return System(A, b, u)


def implicit(r: Floats, V: Floats, lam: float, alpha: float) -> System:
    """The best vector for "played or not"."""
    p = ~np.isnan(r)
    c = 1 + alpha * np.where(p, r, 0)
    identity = np.eye(V.shape[1])
    A = (V.T * c) @ V + lam * identity
    b = V.T @ (c * p)
    u = np.linalg.lstsq(A, b)[0]
    return System(A, b, u)
