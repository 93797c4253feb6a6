"""The least norm over half-spaces, by a dual method that can stop at a cutoff.

Row i asks for a margin of at least 1 where sense[i] = 1, of at most 1 where it is −1, and for
nothing where it is 0. A basis holds some constraints at equality. Its edge k changes the k-th of
them at unit rate, and no other. The multipliers stay feasible, so the value only rises.

For ½‖w‖² this is Goldfarb and Idnani's method. The edges past the held rows span their null space;
they are orthonormal, and orthogonal to the others, in the norm's inner product. One row is always
held, which pins b. For ‖w‖₁ it is the dual simplex method, and the rest of the basis holds
coefficients at 0.
"""

import math
from typing import NamedTuple

import numpy as np

from algorithms.branch.frame import WINDOW, Index, Indices, System
from algorithms.compiled import kernel
from svmproblems.validation import Array

# The rows of `vectors`. By coefficient: the point, and the sign of each that is free (ℓ1).
# By constraint: its multiplier with its limits, and the multipliers that prove the last value.
POINT, SIGN, DUAL, LOW, HIGH, PROOF, _RATE, _STEP = range(8)
SLACK = 1e-9
"""A row counts as violated beyond this."""
_PIVOT_TOLERANCE = 1e-12
_RAY = 1e9  # an unbounded step is cut short at this multiple of the cutoff


class Basis(NamedTuple):
    """The state of the method.

    Attributes:
        held: a row, or −1 − j for coefficient j. The last is the row that met the cutoff.
        counts: how many are held, and the first row of the window.
        value: one entry, a lower bound on the norm's term.
    """

    edges: Array
    vectors: Array
    held: Indices
    counts: Indices
    value: Array


def new_basis(system: System) -> Basis:
    n = len(system.penalty)
    held, counts = np.zeros(n + 1, np.int64), np.zeros(2, np.int64)
    basis = Basis(np.zeros((n, n)), np.zeros((8, n + 4)), held, counts, np.zeros(1))
    reset(system, basis)
    return basis


@kernel
def reset(system: System, basis: Basis) -> None:
    """Go to w = 0 and b = 0, with no row held."""
    edges, vectors, n = basis.edges, basis.vectors, len(system.penalty)
    for k in range(n):
        for j in range(n):
            edges[k, j] = j == k
        vectors[POINT, k] = vectors[SIGN, k] = vectors[DUAL, k] = 0.0
        vectors[LOW, k], vectors[HIGH, k] = -system.limits[k], system.limits[k]
        basis.held[k] = -1 - k
    basis.counts[0] = 0 if system.squared else n
    basis.value[0] = 0.0


@kernel
def copy(source: Basis, target: Basis) -> None:
    n = len(source.edges)
    for k in range(n):
        for j in range(n):
            target.edges[k, j] = source.edges[k, j]
        target.held[k] = source.held[k]
    for k in range(PROOF):
        for j in range(n):
            target.vectors[k, j] = source.vectors[k, j]
    target.counts[0], target.value[0] = source.counts[0], source.value[0]


@kernel
def norm(system: System, x: Array) -> float:
    """The norm's term of the objective."""
    total = 0.0
    for j in range(len(system.penalty)):
        term = abs(system.penalty[j] * x[j])
        total += term * term / 2 if system.squared else term
    return total


@kernel
def multiply(columns: Array, x: Array, out: Array, start: Index) -> None:
    """out = A[start : start + len(out)] @ x."""
    for i in range(len(out)):
        out[i] = 0.0
    for j in range(0, len(columns), 4):
        a, b = columns[j, start:], columns[j + 1, start:]
        c, d = columns[j + 2, start:], columns[j + 3, start:]
        p, q, r, s = x[j], x[j + 1], x[j + 2], x[j + 3]
        for i in range(len(out)):
            out[i] = out[i] + p * a[i] + q * b[i] + r * c[i] + s * d[i]


@kernel
def _most_violated(system: System, basis: Basis, sense: Array) -> int:
    """The worst row of the first window that has a violated one, or −1."""
    m, start = len(sense), basis.counts[1]
    for _ in range(0, m, WINDOW):
        margins, senses = system.margins[start : start + WINDOW], sense[start : start + WINDOW]
        multiply(system.columns, basis.vectors[POINT], margins, start)
        system.work[0] += len(margins) * (len(system.columns) + 6)
        row, worst = -1, SLACK
        for i in range(len(margins)):
            violation = senses[i] * (1 - margins[i])
            if violation > worst:
                row, worst = i, violation
        if row >= 0:
            basis.counts[1] = start
            return start + row
        start = start + WINDOW if start + WINDOW < m else 0
    return -1


@kernel
def _hold(basis: Basis, k: int, row: int, side: float, multiplier: float) -> None:
    basis.held[k], basis.vectors[DUAL, k] = row, multiplier
    basis.vectors[LOW, k] = 0.0 if side > 0 else -math.inf
    basis.vectors[HIGH, k] = math.inf if side > 0 else 0.0


@kernel
def _anchor(system: System, basis: Basis, row: int, side: float) -> None:
    """ℓ2: hold one row alone, by b."""
    reset(system, basis)
    edges, a, d = basis.edges, system.A[row], len(system.penalty) - 1
    for j in range(d):
        edges[j, j] = 0.0
        edges[j + 1, j] = 1 / system.penalty[j]
        edges[j + 1, d] = -a[j] * a[d] / system.penalty[j]
    edges[0, d] = basis.vectors[POINT, d] = a[d]
    _hold(basis, basis.counts[0], row, side, 0.0)
    basis.counts[0] = 1


@kernel
def _grow(basis: Basis, curvature: float) -> None:
    """ℓ2: reflect the null space so that the step is its first edge, and make that a held one."""
    edges, rate, step = basis.edges, basis.vectors[_RATE], basis.vectors[_STEP]
    q, n = basis.counts[0], len(basis.edges)
    first = q
    for k in range(q, n):  # pivoting keeps columns of very different scales apart
        if abs(rate[k]) > abs(rate[first]):
            first = k
    rate[q], rate[first] = rate[first], rate[q]
    length = math.copysign(math.sqrt(curvature), rate[q])
    for j in range(n):
        pivot, edges[first, j] = edges[first, j], edges[q, j]
        edges[q, j] = step[j] / curvature
        step[j] += length * pivot
    shrink = 1 / (curvature + length * rate[q])
    for k in range(q + 1, n):
        share = rate[k] * shrink
        for j in range(n):
            edges[k, j] -= share * step[j]
    for j in range(n):
        step[j] = edges[q, j]
    for k in range(q):
        share = rate[k]
        for j in range(n):
            edges[k, j] -= share * step[j]
    basis.counts[0] = q + 1


@kernel
def _shrink(system: System, basis: Basis, k: int) -> None:
    """ℓ2: let held row k go. Its edge joins the null space."""
    edges, vectors, step, penalty = basis.edges, basis.vectors, basis.vectors[_STEP], system.penalty
    q, n = basis.counts[0] - 1, len(penalty)
    scale = 1 / math.sqrt(2 * norm(system, edges[k]))
    for j in range(n):
        unit, edges[k, j] = edges[k, j] * scale, edges[q, j]
        edges[q, j], step[j] = unit, unit * penalty[j] * penalty[j]
    for field in (DUAL, LOW, HIGH):
        vectors[field, k] = vectors[field, q]
    basis.held[k], basis.counts[0] = basis.held[q], q
    for other in range(q):
        share = 0.0
        for j in range(n):
            share += edges[other, j] * step[j]
        for j in range(n):
            edges[other, j] -= share * edges[q, j]


@kernel
def _exchange(basis: Basis, k: int, shortfall: float) -> None:
    """ℓ1: move along edge k onto the entering constraint. One step of Gauss-Jordan elimination."""
    edges, vectors, n = basis.edges, basis.vectors, len(basis.edges)
    rate, step, scale = vectors[_RATE], vectors[_STEP], 1 / vectors[_RATE, k]
    for j in range(n):
        step[j] = edges[k, j] * scale
        vectors[POINT, j] += shortfall * step[j]
    for other in range(n):
        share = rate[other]
        if share != 0:
            for j in range(n):
                edges[other, j] -= share * step[j]
    for j in range(n):
        edges[k, j] = step[j]
    freed = -1 - basis.held[k]
    if 0 <= freed < n - 1:
        vectors[SIGN, freed] = -1.0 if vectors[DUAL, k] > 0 else 1.0


@kernel
def _ratio_test(system: System, basis: Basis, side: float) -> tuple[int, float]:
    """The multiplier that first meets its limit as the entering one grows, and when."""
    vectors, rate, q = basis.vectors, basis.vectors[_RATE], basis.counts[0]
    sizes, negligible = vectors[_STEP], 0.0
    for k in range(q):
        sizes[k] = abs(rate[k]) * (system.lengths[basis.held[k]] if basis.held[k] >= 0 else 1.0)
        negligible = max(negligible, _PIVOT_TOLERANCE * sizes[k])
    leaving, least, size = -1, math.inf, 0.0
    for k in range(q):
        limit = vectors[LOW if side * rate[k] > 0 else HIGH, k]
        t = max((vectors[DUAL, k] - limit) / (side * rate[k]), 0.0)
        if sizes[k] > negligible and (t < least or (t == least == 0 and sizes[k] > size)):
            leaving, least, size = k, t, sizes[k]
    return leaving, least


@kernel
def _enter_row(system: System, basis: Basis, row: int, side: float, cutoff: float) -> bool:
    """Raise a violated row's multiplier until it is held. False, with a proof, at the cutoff."""
    edges, vectors, a, n = basis.edges, basis.vectors, system.A[row], len(system.penalty)
    x, rate, step, multiplier = vectors[POINT], vectors[_RATE], vectors[_STEP], 0.0
    while basis.counts[0] > 0:
        system.work[0] += 8 * n * n + 600
        q, shortfall, curvature = basis.counts[0], 1.0, 0.0
        for k in range(n):
            total = 0.0
            for j in range(n):
                total += edges[k, j] * a[j]
            rate[k] = total
            shortfall -= a[k] * x[k]
        for k in range(q, n):
            curvature += rate[k] * rate[k]
        gap = max(side * shortfall, 1e-300)
        leaving, partial = _ratio_test(system, basis, side)
        full = gap / curvature
        t = min(partial, full, _RAY * cutoff / gap)
        value = basis.value[0] + t * (gap - t * curvature / 2)
        multiplier += side * t
        if not value < cutoff:
            for k in range(q):
                vectors[PROOF, k] = vectors[DUAL, k] - side * t * rate[k]
            basis.held[n], vectors[PROOF, n] = row, multiplier
            return False
        basis.value[0] = value
        for k in range(q):
            vectors[DUAL, k] -= side * t * rate[k]
        if not system.squared:
            _exchange(basis, leaving, shortfall)
            _hold(basis, leaving, row, side, multiplier)
            return True
        for j in range(n):
            step[j] = 0.0
        for k in range(q, n):
            share = rate[k]
            for j in range(n):
                step[j] += share * edges[k, j]
        for j in range(n):
            x[j] += side * t * step[j]
        if full <= partial:
            _grow(basis, curvature)
            _hold(basis, q, row, side, multiplier)
            return True
        if q == 1:
            break
        _shrink(system, basis, leaving)
    _anchor(system, basis, row, side)
    return True


@kernel
def _enter_coefficient(system: System, basis: Basis, j: int) -> None:
    """ℓ1: hold a free coefficient at 0, or turn its sign."""
    vectors, n, penalty = basis.vectors, len(system.penalty), system.limits[j]
    side, rate = vectors[SIGN, j], vectors[_RATE]
    system.work[0] += 4 * n * n + 400
    for k in range(n):
        rate[k] = basis.edges[k, j]
    leaving, partial = _ratio_test(system, basis, side)
    t = min(partial, 2 * penalty)
    basis.value[0] -= t * side * vectors[POINT, j]
    for k in range(n):
        vectors[DUAL, k] -= side * t * rate[k]
    if not t >= partial:
        vectors[SIGN, j] = -side
        return
    _exchange(basis, leaving, -vectors[POINT, j])
    for k in range(n):
        basis.edges[k, j] = k == leaving
    basis.held[leaving], vectors[DUAL, leaving] = -1 - j, side * (t - penalty)
    vectors[LOW, leaving], vectors[HIGH, leaving] = -penalty, penalty
    vectors[SIGN, j] = vectors[POINT, j] = 0.0


@kernel
def _against_sign(basis: Basis, x: Array, direction: float) -> int:
    """ℓ1: the free coefficient of direction * x that is farthest on its wrong side, or −1."""
    found, worst = -1, 1e-12
    for j in range(len(basis.edges)):
        violation = -direction * basis.vectors[SIGN, j] * x[j]
        if violation > worst:
            found, worst = j, violation
    return found


@kernel
def solve(system: System, basis: Basis, sense: Array, cutoff: float) -> bool:
    """Go on to the least norm. False if it reaches the cutoff, which must be finite and positive.

    Either way PROOF holds the multipliers. After False, `release` or `reset` comes next.
    """
    vectors, n = basis.vectors, len(system.penalty)
    for _ in range(200 + 50 * n):  # rounding can make it cycle; no caller trusts the point
        j = -1 if system.squared else _against_sign(basis, vectors[POINT], 1.0)
        if j >= 0:
            _enter_coefficient(system, basis, j)
            if basis.value[0] < cutoff:
                continue
            break
        row = _most_violated(system, basis, sense)
        if row < 0:
            break
        if not _enter_row(system, basis, row, sense[row], cutoff):
            return False
    for k in range(n):
        vectors[PROOF, k] = vectors[DUAL, k]
    vectors[PROOF, n] = 0.0
    return basis.value[0] < cutoff


@kernel
def release(system: System, basis: Basis, sense: Array) -> None:
    """Let go of the held rows whose sense is now 0, so that `solve` can go on."""
    if system.squared:
        _release_squared(system, basis, sense)
        return
    n = len(system.penalty)
    for _ in range(10 + 4 * n):
        k = 0
        while k < n and (basis.held[k] < 0 or sense[basis.held[k]] != 0):
            k += 1
        if k == n:
            return
        # Moved far away, the row would drag a coefficient across 0, and so leave the basis.
        away = -1.0 if basis.vectors[LOW, k] == 0 else 1.0
        j = _against_sign(basis, basis.edges[k], away)
        if j < 0:
            break
        _enter_coefficient(system, basis, j)
    reset(system, basis)


@kernel
def _release_squared(system: System, basis: Basis, sense: Array) -> None:
    """Drop those rows, and then any whose multiplier has the wrong sign."""
    edges, vectors, penalty, n = basis.edges, basis.vectors, system.penalty, len(system.penalty)
    x = vectors[POINT]
    while basis.counts[0] > 1:
        q = basis.counts[0]
        system.work[0] += 12 * n * q + 400
        for j in range(n):
            x[j] = 0.0
        for k in range(q):
            for j in range(n):
                x[j] += edges[k, j]
        leaving, worst = -1, 0.0
        for k in range(q):
            dual = 0.0
            for j in range(n):
                dual += edges[k, j] * penalty[j] * penalty[j] * x[j]
            vectors[DUAL, k], side = dual, sense[basis.held[k]]
            wrong = math.inf if side == 0 else -side * dual
            if wrong > worst:
                leaving, worst = k, wrong
        if leaving < 0:
            basis.value[0] = norm(system, x)
            return
        _shrink(system, basis, leaving)
    reset(system, basis)
