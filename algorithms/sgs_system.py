"""The linear system of (24) and (29): [G + σ (A'A + 2B'B + I)] w = r + Σ ρ_i g_i.

With few coefficients the matrix is formed and factored. With many, it is never formed: in a
rotated basis it is diagonal but for one term a row, and for the full surface two a feature, and
Woodbury's identity leaves a system of that size.
"""

from typing import NamedTuple

import numpy as np
import scipy.linalg

from algorithms import blas, cholesky, lift
from algorithms.compiled import Flag, kernel
from algorithms.lift import Lift
from svmproblems import S3VMProblem
from svmproblems.validation import Array

_ROW_BLOCK = 4096
_NONE = np.empty((0, 0))


class SGSSystem(NamedTuple):
    """R is the Cholesky factor. The fields after r are empty unless Woodbury's identity is used."""

    rows: Lift
    R: Array
    r: Array
    basis: Array = np.empty((0, 0, 0))  # one rotation of [Q b], or else one for each feature
    metric: Array = np.empty(0)  # each coefficient's weight in the norm that the rotation keeps
    Y: Array = _NONE  # the terms of low rank, scaled so that the matrix is I + Y'Y
    scale: Array = np.empty(0)  # to the units of Y, for a coefficient
    weight: Array = np.empty(0)  # the same for a row of Y
    squares: Array = np.empty((0, 0, 0))
    Yr: Array = np.empty(0)
    kappa: Array = np.empty(0)


class Systems:
    """The parts that do not depend on σ, and the factor for the latest σ."""

    def __init__(self, problem: S3VMProblem, rows: Lift) -> None:
        d, n, m = problem.n_coefficients, problem.n_rows, problem.n_features
        self.rows = rows
        self.copies = np.where(np.arange(n) < problem.n_labeled, 1.0, 2.0)
        self.coupled = m if problem.surface == "full" else 0
        self.woodbury = d > max(n + 2 * self.coupled, 150)
        order = n + 2 * self.coupled if self.woodbury else d
        problem.require_memory(8 * order * (4 * d + 2 * order) + 300 * n, "sGS-ADMM")
        self._latest: tuple[float, SGSSystem] | None = None
        if not self.woodbury:
            self._form()
        elif self.coupled:
            self._rotate_together()
        else:
            self._rotate_each()

    def at(self, sigma: float) -> SGSSystem:
        if self._latest is None or self._latest[0] != sigma:
            self._latest = sigma, self._low_rank(sigma) if self.woodbury else self._dense(sigma)
        return self._latest[1]

    def _form(self) -> None:
        rows = self.rows
        self.G, self.K = lift.gram(rows).toarray(), np.eye(len(rows.p))
        for start in range(0, len(self.copies), _ROW_BLOCK):
            part = slice(start, start + _ROW_BLOCK)
            block = lift.columns(rows, rows.Z[:, part]) * np.sqrt(self.copies[part])
            self.K += block @ block.T

    def _dense(self, sigma: float) -> SGSSystem:
        return SGSSystem(self.rows, _factor(self.G + sigma * self.K), np.empty(len(self.K)))

    def _rotate_each(self) -> None:
        """With Q diagonal or zero, G is a small block a feature: use each block's eigenvectors."""
        rows, slots = self.rows, self.rows.slots
        spread, V = np.linalg.eigh(rows.moments)
        self.basis = np.broadcast_to(V, (len(slots), *V.shape[1:])).copy()
        self.metric, self.curvature = np.ones(len(rows.p)), np.zeros(len(rows.p))
        self.curvature[slots] = np.maximum(spread, 0)
        self.U = lift.columns(rows, rows.Z).T
        self.U[:, slots] = np.einsum("ira,rab->irb", self.U[:, slots], self.basis)

    def _rotate_together(self) -> None:
        """Use the eigenvectors of the rows' covariance."""
        rows, X = self.rows, self.rows.Z[:-1]
        m, mean = len(X), X.mean(axis=1)
        spread, V = np.linalg.eigh(np.atleast_2d(np.cov(X, bias=True)))
        self.basis, self.metric = np.eye(m + 1)[None], rows.scale
        self.basis[0, :m, :m], spread = V, np.maximum(spread, 0)
        p, q, half = rows.p[: -m - 1], rows.q[: -m - 1], rows.scale[: -m - 1]
        self.curvature = np.concatenate([half * (spread[p] + spread[q]), np.zeros(m + 1)])
        data = lift.columns(rows, np.vstack([V.T @ X, rows.Z[-1]])).T
        # ‖w‖² counts Q's diagonal twice as much as a rotation-invariant norm would.
        diagonal = 2 * lift.columns(rows, np.vstack([V.T, np.zeros(m)])).T
        # ‖Q x̄ + b‖², one rotated entry at a time.
        at_mean = np.zeros((m, len(rows.p)))
        at_mean[np.arange(m)[:, None], rows.slots] = np.append(mean @ V, 1.0)
        self.U = np.vstack([data, diagonal, at_mean])

    def _low_rank(self, sigma: float) -> SGSSystem:
        m = self.coupled
        scale = 1 / np.sqrt(self.curvature + sigma * self.metric)
        weight = np.sqrt(np.concatenate([sigma * self.copies, np.full(m, sigma / 2), np.ones(m)]))
        Y = np.ascontiguousarray(weight[:, None] * self.U * scale)
        R = _factor(Y @ Y.T + np.eye(len(Y)))
        r = np.empty(len(scale))
        scratch = np.empty((2, *self.basis.shape[1:])), *np.empty((2, len(Y)))
        return SGSSystem(self.rows, R, r, self.basis, self.metric, Y, scale, weight, *scratch)


def _factor(matrix: Array) -> Array:
    """Raises LinAlgError where the columns' scales leave no digits."""
    return np.ascontiguousarray(scipy.linalg.cholesky(matrix, check_finite=False))


@kernel
def load(system: SGSSystem, r: Array) -> None:
    """Take in r, which (24) and (29) share within an iteration."""
    x, metric = system.r, system.metric
    if len(system.Y) == 0:
        for j in range(len(x)):
            x[j] = r[j]
        return
    for j in range(len(x)):
        x[j] = r[j] / metric[j]
    _turn(system, x, np.bool_(False))
    for j in range(len(x)):
        x[j] *= metric[j] * system.scale[j]
    for i in range(len(system.Y)):
        system.Yr[i] = blas.dot(system.Y[i], x)


@kernel
def solve(system: SGSSystem, rho: Array, w: Array, f: Array, only_f: Flag) -> None:
    """Write the solution's values g_i'w to f and, unless `only_f`, the solution to w."""
    rows, R, Y, kappa = system.rows, system.R, system.Y, system.kappa
    if len(Y) == 0:
        for j in range(len(w)):
            w[j] = -system.r[j]
        lift.subtract_adjoint(rows, rho, w)
        for j in range(len(w)):
            w[j] = -w[j]
        cholesky.solve(R, len(R), w)
        lift.values(rows, w, f)
        return

    for i in range(len(Y)):
        kappa[i] = (rho[i] / system.weight[i] if i < len(f) else 0.0) - system.Yr[i]
    cholesky.solve(R, len(R), kappa)
    for i in range(len(f)):
        f[i] = (rho[i] / system.weight[i] - kappa[i]) / system.weight[i]
    if only_f:
        return
    for j in range(len(w)):
        w[j] = system.r[j]
    for i in range(len(Y) - 1, -1, -1):  # backwards: the last rows are still in the cache
        blas.axpy(kappa[i], Y[i], w)
    for j in range(len(w)):
        w[j] *= system.scale[j]
    _turn(system, w, np.bool_(True))


@kernel
def _turn(system: SGSSystem, x: Array, back: Flag) -> None:
    """Rotate x into the basis, or back."""
    p, q, W, V = system.rows.p, system.rows.q, system.squares[0], system.basis[0]
    if len(system.basis) > 1:
        slots = system.rows.slots
        for r in range(len(slots)):
            V = system.basis[r]
            for a in range(len(V)):
                W[0, a], x[slots[r, a]] = x[slots[r, a]], 0.0
            for a in range(len(V)):
                for b in range(len(V)):
                    x[slots[r, b]] += W[0, a] * (V[b, a] if back else V[a, b])
        return
    # x is the triangle of a symmetric W, which becomes V'WV, or VWV' on the way back.
    for j in range(len(x)):
        W[p[j], q[j]] = W[q[j], p[j]] = x[j]
    blas.multiply(V, not back, W, np.bool_(False), system.squares[1])
    blas.multiply(system.squares[1], np.bool_(False), V, back, W)
    for j in range(len(x)):
        x[j] = W[p[j], q[j]]
