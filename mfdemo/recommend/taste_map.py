"""Items in two dimensions, and their neighbours."""

import numpy as np

from mfdemo.engine.model import Model
from mfdemo.kernels.arrays import Floats, Ints

MOST_SHOWN = 1500
_WELL_KNOWN = 300


def item_vectors(model: Model) -> Floats:
    return model.mean_of(lambda draw: draw.V)


def directions(vectors: Floats) -> Floats:
    """Unit vectors without the direction that all items share, which is popularity, not taste."""
    centred = vectors.astype(np.float64) - vectors.mean(axis=0)
    shared = vectors.mean(axis=0) / max(float(np.linalg.norm(vectors.mean(axis=0))), 1e-12)
    if vectors.shape[1] > 2 and np.linalg.norm(vectors.mean(axis=0)) > centred.std():
        centred -= np.outer(centred @ shared, shared)
    if vectors.shape[1] < 3:  # on a line or a plane, length is all that spreads the items out
        return np.pad(centred, ((0, 0), (0, 2 - vectors.shape[1]))) / max(2 * centred.std(), 1e-12)
    return centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-12)


def main_axes(vectors: Floats, counts: Ints) -> Floats:
    """Coordinates on the two principal axes. Each points towards the best-known item."""
    units = directions(vectors)
    units = units - np.average(units, axis=0, weights=counts)
    _, axes = np.linalg.eigh((units.T * counts) @ units)
    points = units @ axes[:, :-3:-1]
    return points * np.where(points[counts.argmax()] < 0, -1, 1)


def aligned(vectors: Floats, reference: Floats, counts: Ints) -> Floats:
    """The flat view of `vectors` that looks most like `reference` (orthogonal Procrustes).

    Factors can rotate without changing a prediction. Aligning each step keeps the map still.
    """
    units = directions(vectors)
    units = units - np.average(units, axis=0, weights=counts)
    left, _, right = np.linalg.svd((units.T * counts) @ reference, full_matrices=False)
    return units @ left @ right


def best_known(counts: Ints, n: int = MOST_SHOWN) -> Ints:
    return np.argsort(-counts, kind="stable")[:n]


def axis_ends(points: Floats, counts: Ints, n: int = 4) -> list[tuple[Ints, Ints]]:
    """For each axis, well-known items at its low end and at its high end."""
    known = best_known(counts, _WELL_KNOWN)
    n = min(n, len(known) // 2)
    ranked = (known[np.argsort(points[known, axis])] for axis in range(2))
    return [(order[:n], order[::-1][:n]) for order in ranked]


def similar(
    vectors: Floats, item: int, counts: Ints, n: int = 8, among: int = MOST_SHOWN
) -> tuple[Ints, Floats]:
    """The closest of the best-known items by the cosine of their directions, and those cosines."""
    units = directions(vectors)
    units /= np.maximum(np.linalg.norm(units, axis=1, keepdims=True), 1e-12)
    others = best_known(counts, among)
    others = others[others != item]
    cosines = units[others] @ units[item]
    closest = np.argsort(-cosines, kind="stable")[:n]
    return others[closest], cosines[closest]
