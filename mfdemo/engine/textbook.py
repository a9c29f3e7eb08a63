"""Each update in plain NumPy, in the notation of docs/mathematics.md.

The tests hold the fast kernels to these, and the page runs them on its toy table.
`r` is one listener's row of the table, with NaN for a blank. For an item, swap the two sides.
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
    r_ui: float, u: Floats, v: Floats, eta: float, lam: Floats, n: Floats
) -> tuple[Floats, ...]:
    """New u and v, after a visit to one pair."""
    # n visits share a row's penalty. The cap
    # keeps a huge λ from flipping a vector.
    lam_u, lam_i = np.minimum(lam / n, 1 / eta)
    e = r_ui - u @ v
    new_u = u + eta * (e * v - lam_u * u)
    new_v = v + eta * (e * u - lam_i * v)
    return new_u, new_v


def gibbs(r: Floats, V: Floats, mu: Floats, Sigma: Floats, sigma_R: float, z: Floats) -> System:
    """One draw of u. z is standard normal."""
    seen = ~np.isnan(r)
    V_u, r_u = V[seen], r[seen]
    prior = np.linalg.inv(Sigma)
    A = V_u.T @ V_u / sigma_R**2 + prior
    b = V_u.T @ r_u / sigma_R**2 + prior @ mu
    covariance = np.linalg.inv(A)
    u = covariance @ b + np.linalg.cholesky(covariance) @ z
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
