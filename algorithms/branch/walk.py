"""The compiled moves of `annealing.Annealing`: a Metropolis walk over the sets of kept rows.

Every state is the hard-margin solution of the rows that it keeps.
"""

import math
from typing import NamedTuple

import numpy as np

from algorithms.branch import active_set
from algorithms.branch.active_set import POINT, PROOF, SLACK, Basis
from algorithms.branch.frame import Index, Indices, System
from algorithms.compiled import kernel
from svmproblems.validation import Array

# The rows of `Walk.rows`.
KEPT, MARGIN, TRIAL, _RATE = range(4)
# The entries of `Walk.objectives`.
CURRENT, BEST = range(2)
BINS = 64
_REFRESH = 200  # moves, after which the edges are built anew
_MOST_EVICTIONS = 3


class Walk(NamedTuple):
    """The state, a trial basis, the best point, and scratch."""

    basis: Basis
    trial: Basis
    rows: Array
    objectives: Array
    best: Array
    direction: Array
    probe: Array
    bins: Array
    seed: Indices


@kernel
def _random(seed: Indices) -> float:
    """Uniform on (0, 1), by Lehmer's generator."""
    seed[0] = seed[0] * 48271 % 2147483647
    return seed[0] / 2147483647


@kernel
def recount(system: System, x: Array) -> float:
    """The objective at x. Its margins are left in the system."""
    margins = system.margins
    active_set.multiply(system.columns, x, margins, np.int64(0))
    system.work[0] += len(margins) * (len(system.columns) + 10)
    total = active_set.norm(system, x)
    for i in range(len(margins)):
        total += 0.0 if margins[i] >= 1 - 10 * SLACK else system.costs[i]
    return total


@kernel
def _judge(system: System, walk: Walk, allowed: float) -> None:
    """Take the trial on if its objective is low enough."""
    x = walk.trial.vectors[POINT]
    objective = recount(system, x)
    if not objective < allowed:
        return
    active_set.copy(walk.trial, walk.basis)
    walk.objectives[CURRENT] = objective
    for i in range(len(system.costs)):
        walk.rows[MARGIN, i] = system.margins[i]
        walk.rows[KEPT, i] = system.margins[i] >= 1 - 10 * SLACK
    if objective < walk.objectives[BEST] * (1 - 1e-12):
        walk.objectives[BEST] = objective
        for j in range(len(walk.best)):
            walk.best[j] = x[j]


@kernel
def settle(system: System, walk: Walk, ceiling: float) -> None:
    """Go to the solution of the rows in TRIAL, from fresh edges, unless its norm is too large."""
    active_set.reset(system, walk.trial)
    if active_set.solve(system, walk.trial, walk.rows[TRIAL], ceiling):
        _judge(system, walk, math.inf)


@kernel
def _slide(system: System, walk: Walk, temperature: float) -> bool:
    """Put in TRIAL the rows kept at a good place on a random line. False if they are the same."""
    basis, rows, seed, direction, bins = walk.basis, walk.rows, walk.seed, walk.direction, walk.bins
    x, n, m = basis.vectors[POINT], len(system.penalty), len(system.costs)
    # An edge keeps the other held rows on the margin. x itself widens or narrows the margin.
    kind, stretch = _random(seed), 0.0
    among = basis.counts[0] if kind < 0.8 and basis.counts[0] > 1 else n
    first, second, share = int(_random(seed) * among), int(_random(seed) * n), 0.0
    if _random(seed) < 0.3:
        share = 2 * _random(seed) - 1
    if _random(seed) < 0.3:
        stretch = 2 * _random(seed) - 1
    for j in range(n):
        direction[j] = basis.edges[first, j] + share * basis.edges[second, j] + stretch * x[j]
    rate, margin = rows[_RATE], rows[MARGIN]
    active_set.multiply(system.columns, direction, rate, np.int64(0))
    system.work[0] += m * (len(system.columns) + 40) + BINS * (100 + 10 * n)
    speed, distance = 0.0, 0.0
    for i in range(min(m, 64)):
        speed, distance = speed + abs(rate[i]), distance + abs(1 - margin[i])
    width = distance / speed * 0.02 ** _random(seed) * 2 / BINS

    # bins[k] is the change in cost from place k − 1 to place k. The point is at BINS / 2.
    for k in range(BINS + 1):
        bins[k] = 0.0
    for i in range(m):
        crossing = (1 - 10 * SLACK - margin[i]) / (rate[i] * width) + BINS // 2
        if 0 < crossing < BINS:
            bins[int(crossing) + 1] -= math.copysign(system.costs[i], rate[i])
    place, least, lost = 0.0, math.inf, 0.0
    for k in range(BINS + 1):
        lost += bins[k]
        if k != BINS // 2 and (bins[k] != 0 or (k < BINS and bins[k + 1] != 0)):
            t = (k - BINS // 2) * width
            for j in range(n):
                walk.probe[j] = x[j] + t * direction[j]
            score = lost + active_set.norm(system, walk.probe) + 2 * temperature * _random(seed)
            if score < least:
                place, least = t, score
    changed = False
    for i in range(m):
        rows[TRIAL, i] = margin[i] + place * rate[i] >= 1 - 10 * SLACK
        changed |= rows[TRIAL, i] != rows[KEPT, i]
    return changed


@kernel
def _lost_nearby(walk: Walk) -> np.int64:
    """A random lost row, more often one near the margin, or −1."""
    row, least = -1, math.inf
    for i in range(walk.rows.shape[1]):
        if walk.rows[KEPT, i] == 0:
            score = (1 - walk.rows[MARGIN, i]) * _random(walk.seed)
            if score < least:
                row, least = i, score
    return np.int64(row)


@kernel
def _evict(system: System, walk: Walk, field: Index, spared: Index) -> float:
    """Give up a random row of the trial's basis, more often one with a large multiplier."""
    trial, n, row, most = walk.trial, len(system.penalty), -1, 0.0
    for k in range(trial.counts[0] + (field == PROOF)):
        slot = k if k < trial.counts[0] else n
        i = trial.held[slot]
        if i >= 0 and i != spared:
            score = trial.vectors[field, slot] / system.costs[i] * _random(walk.seed) ** 2
            if score > most:
                row, most = i, score
    if row < 0:
        return math.inf
    walk.rows[TRIAL, row] = 0.0
    return system.costs[row]


@kernel
def advance(system: System, walk: Walk, moves: int, temperature: float, sliding: float) -> None:
    """Try so many moves. `sliding` is the share that are line searches."""
    rows, trial, costs = walk.rows, walk.trial, system.costs
    for _ in range(moves):
        system.work[0] += 20 * len(costs) + 4 * len(system.penalty) ** 2 + 1000
        allowed = walk.objectives[CURRENT] - temperature * math.log(_random(walk.seed))
        for i in range(len(costs)):
            rows[TRIAL, i] = rows[KEPT, i]
        if _random(walk.seed) * _REFRESH < 1:
            settle(system, walk, 2 * allowed)
            continue
        active_set.copy(walk.basis, trial)
        forced, evictions = np.int64(-1), 0
        if _random(walk.seed) < sliding:
            if not _slide(system, walk, temperature):
                continue
        elif _random(walk.seed) < 0.25:
            _evict(system, walk, np.int64(active_set.DUAL), forced)
        else:
            forced = _lost_nearby(walk)
            if forced >= 0:
                rows[TRIAL, forced], evictions = 1.0, _MOST_EVICTIONS
        room = allowed
        for i in range(len(costs)):
            room -= (1 - rows[TRIAL, i]) * costs[i]
        if forced < 0:  # a wider margin may win rows back
            room = max(room, walk.basis.value[0]) + temperature
        while room > 0:
            active_set.release(system, trial, rows[TRIAL])
            if active_set.solve(system, trial, rows[TRIAL], room):
                _judge(system, walk, allowed)
                break
            if evictions == 0:
                break
            evictions -= 1
            price = _evict(system, walk, np.int64(PROOF), forced)
            room = max(room - price, walk.basis.value[0] + temperature)
