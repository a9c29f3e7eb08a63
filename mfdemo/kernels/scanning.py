"""Scoring every item for many listeners, without ever storing the scores.

Each lane holds a listener, and the items stream past, the most promising first. With ū the
average listener, no item can score more than

    ū·v + b_i + ‖u − ū‖·‖v‖

so a team of listeners stops as soon as no item that is left could get onto any of their lists.
The lists are exact.
"""

from typing import NamedTuple

import numpy as np

from mfdemo.kernels.arrays import Floats, Ints
from mfdemo.kernels.compiling import inlined, kernel, span, unsigned
from mfdemo.kernels.cores import for_each, threads_for
from mfdemo.kernels.lanes import (
    SINGLE_LANES,
    aligned,
    at_least,
    load,
    lowest_bit,
    multiply_add,
    prefetch,
    spread,
    store,
)
from mfdemo.kernels.podium import offer, score_of
from mfdemo.kernels.rows import Rows

TEAM = 2 * SINGLE_LANES  # listeners who are scored together
_STRIDE = 4  # items that are scored together: eight sums keep a processor's multipliers busy
_AHEAD = 16  # items
_SAMPLE = 256  # listeners, from whom ū is taken
_SLACK = 1e-4  # as a share of a score's terms: more than float32 can lose over a sum
_TINY = 1e-30  # below this, float32 loses whole terms
# The rows of a team's workspace, after one row of scores for each item of a stride.
_BAR, _DISTANCE = _STRIDE, _STRIDE + 1


class Catalogue(NamedTuple):
    V: Floats
    biases: Floats
    centre: Floats  # ū
    order: Ints
    most_base: Floats  # the largest ū·v + b_i from each place in the order onwards
    most_length: Floats  # likewise, of ‖v‖


def catalogue(V: Floats, biases: Floats, k: int, U: Floats) -> Catalogue:
    sample = U[:: len(U) // _SAMPLE + 1, :k].astype(float)
    centre = sample.mean(axis=0)
    base, lengths = np.empty(len(V)), np.empty(len(V))
    _measure(V, biases, centre, base, lengths)
    usual_distance = np.sqrt(((sample - centre) ** 2).sum() / len(sample))
    order = np.argsort(-(base + usual_distance * lengths)).astype(np.int32)
    base += _SLACK * (np.abs(biases) + 2 * np.linalg.norm(centre) * lengths) + _TINY
    with np.errstate(over="ignore"):
        most_base, most_length = (
            np.maximum.accumulate(column[order[::-1]])[::-1].astype(np.float32)
            for column in (base, lengths * (1 + 2 * _SLACK) + _TINY)
        )
    return Catalogue(V, biases, centre, order, most_base, most_length)


def fill(podiums: Ints, U: Floats, items: Catalogue, left_out: Rows, listeners: Ints) -> None:
    """Fill each listener's podium with their best items, apart from those in `left_out`."""
    k, teams = len(items.centre), -(-len(listeners) // TEAM)
    work = len(listeners) * len(items.order) * (k + 16) / 16
    parts = min(teams, 1 if threads_for(work) == 1 else 4 * threads_for(work))

    def scan(part: int) -> None:
        own = slice(teams * part // parts * TEAM, teams * (part + 1) // parts * TEAM)
        room = aligned(k, TEAM), aligned(_DISTANCE + 1, TEAM), np.zeros(len(items.order), np.uint32)
        _scan(podiums[own], U, items, left_out.starts, left_out.partners, listeners[own], *room)

    for_each(scan, range(parts), work)


@kernel
def _measure(V: Floats, biases: Floats, centre: Floats, base: Floats, lengths: Floats) -> None:
    for item in range(len(V)):
        score, squares = np.float64(biases[item]), 0.0
        for j in range(len(centre)):
            score += centre[j] * V[item, j]
            squares += np.float64(V[item, j]) ** 2
        base[item], lengths[item] = score, np.sqrt(squares)


@kernel
def _scan(
    podiums: Ints, U: Floats, items: Catalogue, starts: Ints, partners: Ints, listeners: Ints,
    team: Floats, room: Floats, barred: Ints,
) -> None:  # fmt: skip
    """`barred` has a bit for each item and lane, which is set if that listener may not get it."""
    for first in range(0, len(listeners), TEAM):
        size = min(TEAM, len(listeners) - first)
        for lane in range(size):
            listener, squares = listeners[first + lane], 0.0
            for j in range(len(team)):
                team[j, lane] = U[listener, j]
                squares += (U[listener, j] - items.centre[j]) ** 2
            room[_BAR, lane], room[_DISTANCE, lane] = -np.inf, np.sqrt(squares) + _TINY
            for at in span(starts[listener], starts[listener + 1]):
                barred[unsigned(partners[at])] |= 1 << lane

        _scan_team(podiums, first, (1 << size) - 1, items, team, room, barred)

        for listener in listeners[first : first + size]:
            for at in span(starts[listener], starts[listener + 1]):
                barred[unsigned(partners[at])] = 0


@inlined
def _scan_team(
    podiums: Ints, first: int, present: int, items: Catalogue,
    team: Floats, room: Floats, barred: Ints,
) -> None:  # fmt: skip
    order, last, width = items.order, len(items.order) - 1, items.V.shape[1]
    for place in range(0, len(order), _STRIDE):
        base, length = spread(items.most_base[place]), spread(items.most_length[place])
        low = multiply_add(load(room, _DISTANCE, 0), length, base)
        high = multiply_add(load(room, _DISTANCE, SINGLE_LANES), length, base)
        if not _reaching(low, high, room) & present:
            return
        for later in range(place + _AHEAD, min(place + _AHEAD + _STRIDE, len(order))):
            for j in range(0, width, SINGLE_LANES):
                prefetch(items.V, order[later] * width + j)

        a, b = unsigned(order[place]), unsigned(order[min(place + 1, last)])
        c, d = unsigned(order[min(place + 2, last)]), unsigned(order[min(place + 3, last)])
        if not _score(items, a, b, c, d, team, room) & present:
            continue
        for step in range(min(_STRIDE, len(order) - place)):
            item = order[place + step]
            hopeful = _reaching(load(room, step, 0), load(room, step, SINGLE_LANES), room)
            hopeful &= present & ~barred[item]
            while hopeful:
                lane = lowest_bit(hopeful)
                hopeful &= hopeful - 1
                offer(podiums, first + lane, item, room[step, lane])
                room[_BAR, lane] = score_of(podiums[first + lane, 0])


@inlined
def _reaching(low: Floats, high: Floats, room: Floats) -> int:
    """A bit for each listener whose score here is at least the worst on their podium."""
    upper = at_least(high, load(room, _BAR, SINGLE_LANES))
    return at_least(low, load(room, _BAR, 0)) | upper << SINGLE_LANES


@inlined
def _score(items: Catalogue, a: int, b: int, c: int, d: int, team: Floats, room: Floats) -> int:
    """Write four items' scores into `room`. Returns a bit for each listener who may want one."""
    V, biases = items.V, items.biases
    a0 = a1 = spread(biases[a])
    b0 = b1 = spread(biases[b])
    c0 = c1 = spread(biases[c])
    d0 = d1 = spread(biases[d])
    for j in span(0, len(team)):
        low, high = load(team, j, 0), load(team, j, SINGLE_LANES)
        v_a, v_b, v_c, v_d = spread(V[a, j]), spread(V[b, j]), spread(V[c, j]), spread(V[d, j])
        a0, a1 = multiply_add(low, v_a, a0), multiply_add(high, v_a, a1)
        b0, b1 = multiply_add(low, v_b, b0), multiply_add(high, v_b, b1)
        c0, c1 = multiply_add(low, v_c, c0), multiply_add(high, v_c, c1)
        d0, d1 = multiply_add(low, v_d, d0), multiply_add(high, v_d, d1)
    wanted = _keep(room, 0, a0, a1) | _keep(room, 1, b0, b1)
    return wanted | _keep(room, 2, c0, c1) | _keep(room, 3, d0, d1)


@inlined
def _keep(room: Floats, step: int, low: Floats, high: Floats) -> int:
    store(room, step, 0, low)
    store(room, step, SINGLE_LANES, high)
    return _reaching(low, high, room)
