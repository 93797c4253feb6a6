"""Iterations (19) to (24) of the L0/1-SSVM's ADMM, compiled. Lay `iterate` beside the paper.

Yang and Gao, "Optimality conditions and algorithms for sparse support vector machines with l1
regular terms" (in Chinese), 2024, doi:10.48014/fcpm.20240411001. docs/zero-one.md has the errata.

The ℓ2 model (9) has the same iteration with no copy of w: z and v are empty, so (20) and (24) do
nothing, and (21) has I/σ for I. See Wang, Shao, Zhou, Zhang and Xiu (2022).
"""

import math
from typing import Any, NamedTuple

import numpy as np

from algorithms import cholesky
from algorithms.blas import add_outer, axpy, dot, extend_cholesky
from algorithms.compiled import kernel
from algorithms.prox import soft
from svmproblems.validation import Array

_HORIZON = 40  # iterations at the current pace for which a watch list is drawn up


class WorkingSet(NamedTuple):
    """What `iterate` keeps beside the state: T's rows of A both ways, a Cholesky factor R, and
    the rows to watch, with the point at which they were chosen and the last step's length."""

    on_T: Array
    T: Any
    rows: Array
    columns: Array
    R: Array
    every_row: Any
    watched: Any
    lengths: Array
    anchor: Array
    previous: Array
    pace: Array


def working_set(A: Array) -> WorkingSet:
    (m, n), side = A.shape, min(A.shape)
    return WorkingSet(
        on_T=np.empty(m),
        T=np.empty(m, np.int64),
        rows=np.empty((side, n)),
        columns=np.empty((n, m)),
        R=np.empty((side, side)),
        every_row=np.arange(m),
        watched=np.empty(m, np.int64),
        lengths=np.sqrt(1 + np.einsum("ij,ij->i", A, A)),
        anchor=np.zeros(n + 1),
        previous=np.zeros(n + 1),
        pace=np.zeros(1),
    )


@kernel
def iterate(
    A: Array,
    y: Array,
    threshold: Array,
    ridge: float,
    sigma: float,
    eta: float,
    b_over_all: bool,
    u: Array,
    z: Array,
    w: Array,
    b: float,
    lam: Array,
    v: Array,
    iterations: int,
    space: WorkingSet,
) -> tuple[float, int]:
    """Update u, z, w, lam and v in place. Return b, and how often a row entered or left u > 0.

    `threshold` is √(2C/σ) by row, and `ridge` the multiple of I in (21). b is NaN if that matrix
    overflowed or is singular. Rows that cannot reach T are skipped until the last iteration, which
    changes no number: no other update reads them.
    """
    n = A.shape[1]
    on_T, T, rows = space.on_T, space.T, space.every_row
    switches, size, radius = 0, -1, -1.0
    for done in range(iterations):
        last = done == iterations - 1
        survey = b_over_all or last or not _distance(w, b, space.anchor) < radius
        if survey:
            rows = space.every_row
            _remember(w, b, space.anchor)
        _remember(w, b, space.previous)

        last_size, size, same = size, 0, True
        for i in rows:  # (19)
            Aw = dot(A[i], w)
            h = 1 - Aw - b * y[i] - lam[i] / sigma
            switches += ((h > threshold[i]) != (u[i] > 0)) & (threshold[i] > 0)
            if 0 < h <= threshold[i]:
                same &= size < last_size and T[size] == i
                u[i], T[size], on_T[size], size = 0.0, i, h + Aw, size + 1
            else:
                u[i] = h
        if survey and not (b_over_all or last):
            radius = _HORIZON * space.pace[0]
            rows = space.watched[: _watch(u, lam, threshold, 1.01 * radius, space)]

        for j in range(len(z)):  # (20)
            z[j] = soft(w[j] - v[j], 1 / sigma)

        if (size != last_size or not same) and not _factorise(A, T[:size], ridge, space):
            return math.nan, switches
        for j in range(n):  # (21)
            w[j] = z[j] + v[j] if len(z) else 0.0
        _pull(A, T[:size], space.R, on_T, w)

        averaged, total = rows if b_over_all else T[:size], 0.0
        for i in averaged:  # (22)
            total += y[i] * (1 - u[i] - dot(A[i], w) - lam[i] / sigma)
        b = total / len(averaged) if len(averaged) else b

        k = 0
        for i in rows:  # (23)
            if k < size and T[k] == i:
                lam[i], k = lam[i] + eta * sigma * (u[i] + dot(A[i], w) + b * y[i] - 1), k + 1
            else:
                lam[i] = 0.0

        for j in range(len(z)):  # (24)
            v[j] += eta * (z[j] - w[j])
        space.pace[0] = _distance(w, b, space.previous)
    return b, switches


@kernel
def _watch(u: Array, lam: Array, threshold: Array, radius: float, space: WorkingSet) -> int:
    """List and count the rows that can reach T while (w, b) moves by less than `radius`."""
    count = 0
    for i in range(len(u)):
        space.watched[count] = i
        count += (max(-u[i], u[i] - threshold[i]) <= radius * space.lengths[i]) | (lam[i] != 0)
    return count


@kernel
def _remember(w: Array, b: float, point: Array) -> None:
    for j in range(len(w)):
        point[j] = w[j]
    point[-1] = b


@kernel
def _distance(w: Array, b: float, point: Array) -> float:
    """From (w, b) to a remembered point, plus what rounding can add to a margin."""
    squares, size = (b - point[-1]) ** 2, 1 + abs(b)
    for j in range(len(w)):
        squares, size = squares + (w[j] - point[j]) ** 2, size + abs(w[j])
    return math.sqrt(squares) + 1e-12 * size


@kernel
def _factorise(A: Array, T: Any, ridge: float, space: WorkingSet) -> bool:
    """Set R to the Cholesky factor of ridge I + A_T'A_T, or with A_T A_T' if that is smaller."""
    n, R = A.shape[1], space.R
    none = n - n  # a literal 0 would compile the BLAS kernels a second time
    if len(T) < n:
        B, side, depth = space.rows, len(T), n
        for k in range(len(T)):
            for j in range(n):
                B[k, j] = A[T[k], j]
    else:
        B, side, depth = space.columns, n, len(T)
        for k in range(len(T)):
            for j in range(n):
                B[j, k] = A[T[k], j]
    if side == 0:
        return True
    for i in range(side):
        for j in range(side):
            R[i, j] = ridge * (i == j)
    add_outer(R, none, side, 1.0, B, depth)
    for i in range(side):
        if not math.isfinite(R[i, i]):
            return False
    return extend_cholesky(R, none, side)


@kernel
def _pull(A: Array, T: Any, R: Array, target: Array, w: Array) -> None:
    """Replace w, which holds q, by the minimiser of ‖A_T w − target‖² + ridge ‖w − q‖².

    q must be 0 unless the ridge is 1.
    """
    if len(T) < len(w):  # Woodbury: w = q + A_T'(ridge I + A_T A_T')⁻¹ (target − A_T q)
        for k in range(len(T)):
            target[k] -= dot(A[T[k]], w)
        cholesky.solve(R, len(T), target)
    for k in range(len(T)):
        axpy(target[k], A[T[k]], w)
    if len(T) >= len(w):
        cholesky.solve(R, len(w), w)
