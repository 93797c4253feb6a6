"""A node's conflicts: sets of rows that no point with a small norm keeps together."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from algorithms.branch.active_set import PROOF, Basis
from algorithms.branch.frame import Indices, System
from algorithms.compiled import kernel
from svmproblems.validation import Array

_EPSILON = 2.0**-52
_TOTAL = 2.0**60  # what the multipliers' sizes add up to


class Conflicts(NamedTuple):
    """A list of conflicts. The one past its end is the candidate.

    Attributes:
        length: one entry.
        starts: where each begins in `rows` and `multipliers`.
        norms: the least that the norm's term can be if a conflict's free rows are all kept.
        weights: the cost that it claims from each of them.
        sums: scratch.
    """

    length: Indices
    starts: Indices
    rows: NDArray[np.int32]
    multipliers: Indices
    norms: Array
    weights: Array
    sums: Array


def most_entries(system: System) -> int:
    """Each conflict but a node's last uses up the cost of a row."""
    m = len(system.costs)
    return (m + 2) * min(m + 1, len(system.penalty) + 1)


def new_conflicts(system: System) -> Conflicts:
    m, entries = len(system.costs), most_entries(system)
    return Conflicts(
        np.zeros(1, np.int64),
        np.zeros(m + 4, np.int64),
        np.zeros(entries, np.int32),
        np.zeros(entries, np.int64),
        np.zeros(m + 3),
        np.zeros(m + 3),
        np.zeros((2, len(system.penalty))),
    )


@kernel
def propose(system: System, basis: Basis, side: Array, conflicts: Conflicts) -> float:
    """Round a basis's proof to whole numbers, as the candidate. Return the norm that it proves."""
    n, q, number = len(system.penalty), basis.counts[0], conflicts.length[0]
    proof, rows, multipliers = basis.vectors[PROOF], conflicts.rows, conflicts.multipliers
    start = end = largest = conflicts.starts[number]
    system.work[0] += 10 * n * q + 600
    total = abs(proof[n])
    for k in range(q):
        total += abs(proof[k]) if basis.held[k] >= 0 else 0.0
    imbalance = 0
    for k in range(q + 1):
        slot = k if k < q else n
        row, size = basis.held[slot], proof[slot] / total * _TOTAL
        if row >= 0 and 1 <= (-size if side[row] < 0 else size) <= 2 * _TOTAL:
            rows[end], multipliers[end] = row, int(size)
            imbalance += multipliers[end] * int(system.A[row, n - 1])
            if abs(multipliers[end]) > abs(multipliers[largest]):
                largest = end
            end += 1
    proved = 0.0
    if end > start and abs(imbalance) < abs(multipliers[largest]):
        multipliers[largest] -= imbalance * int(system.A[rows[largest], n - 1])
        proved = _norm(system, conflicts, start, end)
    conflicts.starts[number + 1], conflicts.norms[number] = end if proved > 0 else start, proved
    return proved


@kernel
def _norm(system: System, conflicts: Conflicts, start: int, end: int) -> float:
    """Σμ / ‖Σ μ y x‖ in the dual norm, less more than any checker needs for rounding."""
    value, size, d = conflicts.sums[0], conflicts.sums[1], len(system.penalty) - 1
    for j in range(d):
        value[j] = size[j] = 0.0
    gain = 0
    for at in range(start, end):
        gain += conflicts.multipliers[at]
        a, multiplier = system.A[conflicts.rows[at]], float(conflicts.multipliers[at])
        for j in range(d):
            value[j] += multiplier * a[j]
            size[j] += abs(multiplier * a[j])
    if gain <= 0:
        return 0.0
    dual, noise = 0.0, (2 * (end - start) + 8) * _EPSILON
    for j in range(d):
        entry = (abs(value[j]) + noise * size[j]) / system.penalty[j] / gain
        if not entry < math.inf:
            return 0.0
        dual = dual + entry * entry if system.squared else max(dual, entry)
    return 0.5 / dual if system.squared else 1 / dual


@kernel
def accept(conflicts: Conflicts, side: Array, left: Array, sense: Array, most: float) -> float:
    """Add the candidate, and charge its free rows with the least cost that any has left."""
    number = conflicts.length[0]
    start, end, weight = conflicts.starts[number], conflicts.starts[number + 1], most
    for at in range(start, end):
        if side[conflicts.rows[at]] == 0:
            weight = min(weight, left[conflicts.rows[at]])
    for at in range(start, end):
        row = conflicts.rows[at]
        if side[row] == 0:
            left[row] -= weight
            sense[row] = left[row] > 0
    conflicts.weights[number], conflicts.length[0] = weight, number + 1
    return weight


@kernel
def inherit(
    conflicts: Conflicts, side: Array, left: Array, sense: Array, need: float, most: float
) -> float:
    """Keep the conflicts that have survived the loss of a row. Return their weight."""
    count, paid, end = conflicts.length[0], 0.0, 0
    conflicts.length[0] = 0
    for old in range(count):
        start, end = end, conflicts.starts[old + 1]
        alive = conflicts.norms[old] >= need - paid
        for at in range(start, end):
            alive &= sense[conflicts.rows[at]] * conflicts.multipliers[at] > 0
        if alive:
            new = conflicts.length[0]
            to = conflicts.starts[new]
            for k in range(end - start):
                conflicts.rows[to + k] = conflicts.rows[start + k]
                conflicts.multipliers[to + k] = conflicts.multipliers[start + k]
            conflicts.starts[new + 1], conflicts.norms[new] = to + end - start, conflicts.norms[old]
            paid += accept(conflicts, side, left, sense, most)
    return paid


@kernel
def shares(conflicts: Conflicts, side: Array, out: Array) -> None:
    """For each free row, its share of the free rows' multipliers in its last conflict, or 1."""
    for i in range(len(out)):
        out[i] = 1.0
    for number in range(conflicts.length[0]):
        start, end, total = conflicts.starts[number], conflicts.starts[number + 1], 0.0
        for at in range(start, end):
            total += conflicts.multipliers[at] * (side[conflicts.rows[at]] == 0)
        for at in range(start, end):
            out[conflicts.rows[at]] = conflicts.multipliers[at] / total


@kernel
def bound(conflicts: Conflicts) -> float:
    """The least of norm and lost free rows: each conflict costs its weight, or forces its norm."""
    least, paid = math.inf, 0.0
    for number in range(conflicts.length[0]):
        least = min(least, paid + conflicts.norms[number])
        paid += conflicts.weights[number]
    return min(least, paid)
