"""A simplex method for the weighted hinge LP: min ‖w‖₁ + Σ c_i (u_i)+, with u = e − Aw − by.

The hinge LP, a step of ramp DCA and the fixed-pattern LP are this one problem with different c.
Its objective is a sum of kinks, one a row and one a coefficient. A vertex holds as many kinks at
zero as there are coefficients, and releasing one of them is an edge. Every vertex is feasible for
every c, so each solve goes on from the last, and a step passes all the kinks that it gains by
passing, as in Barrodale and Roberts' method for least absolute deviations.
"""

from typing import NamedTuple

import numpy as np

from algorithms.zero_one import pivots
from algorithms.zero_one.pivots import LEFT, RIGHT, SIDE, VALUE, Indices
from svmproblems import ZeroOneProblem, arithmetic
from svmproblems.validation import Array

# Each margin is lowered by a different share of this, so that no vertex is degenerate.
_PERTURBATION = 1e-8
_REBUILD_EVERY = 250
_WORK_A_CALL = 5e8


class Vertex(NamedTuple):
    """A saved position of the method."""

    side: Array
    held: Indices
    free: Indices


class HingeLP:
    """One problem's LP and the current vertex, which starts at w = 0, b = 0.

    It works on centred and scaled columns, with the scales moved into the penalty.

    Attributes:
        work: a count of the arithmetic done so far, roughly in multiplications.
    """

    def __init__(self, problem: ZeroOneProblem) -> None:
        m, d = problem.n_rows, problem.n_coefficients
        # Medians, because the 0/1 loss is meant for data with outliers.
        sample = problem.X[:: 1 + m // 4096]
        self._centre = np.quantile(sample, 0.5, axis=0, method="lower")
        centred = problem.X - self._centre
        spread, reach = np.median(np.abs(sample - self._centre), axis=0), np.abs(centred).max(0)
        self._scale = np.maximum(np.where(spread > 1e-12 * reach, spread, reach), 1e-290)
        self._A = np.column_stack([centred / self._scale, np.ones(m)]) * problem.y[:, None]
        self._columns = np.ascontiguousarray(self._A.T)
        self._e = 1 - _PERTURBATION * np.random.default_rng(0).random(m)
        self._penalty = np.append(1 / self._scale, 0.0)
        self._m, self._d = m, d

        self._kinks = np.zeros((6, m + d))
        self._kinks[LEFT, m:], self._kinks[RIGHT, m:] = -self._penalty, self._penalty
        self._free = np.zeros(min(m, d) + 1, np.int64)
        self._edges = np.zeros((len(self._free), d))
        self._scratch, self._ahead = np.zeros((3, d)), np.zeros(m + d, np.int64)
        self._pivots_a_call = int(np.clip(_WORK_A_CALL / self._pivot_work(min(m, d)), 1, 250))
        self.work, self._n_free, self._stale = 0.0, 0, 0
        self.origin = Vertex(
            np.append(-np.ones(m), np.zeros(d)), m + np.arange(d, dtype=np.int64), self._free[:0]
        )
        self.restore(self.origin)

    @property
    def u(self) -> Array:
        """The margin violations at the vertex, to within the perturbation."""
        return -self._kinks[VALUE, : self._m]

    @property
    def norm(self) -> float:
        """‖w‖₁ at the vertex."""
        return float(self._penalty @ np.abs(self._kinks[VALUE, self._m :]))

    def solve(self, c: Array) -> bool:
        """Move to an optimal vertex for the weights c. False if rounding kept it from one."""
        for _ in range(1 + (2000 + 200 * len(self._free)) // self._pivots_a_call):
            self._n_free, done = pivots.descend(
                self._A,
                self._columns,
                c,
                self._kinks,
                self._held,
                self._free,
                self._n_free,
                self._edges,
                self._scratch,
                self._ahead,
                self._pivots_a_call,
            )
            self.work += (done + 2) * self._pivot_work(self._n_free)
            self._stale += done
            if self._stale >= _REBUILD_EVERY:
                self.restore(self.save())
            if done < self._pivots_a_call:
                return True
        return False

    def save(self) -> Vertex:
        free = self._free[: self._n_free]
        return Vertex(self._kinks[SIDE].copy(), self._held.copy(), free.copy())

    def restore(self, vertex: Vertex) -> None:
        """Go to a vertex, and compute its edges and values afresh."""
        m, (side, held, free) = self._m, vertex
        on_rows = held < m
        active = self._A[held[on_rows]]
        try:
            inverse = np.linalg.inv(active[:, free])
        except np.linalg.LinAlgError:  # rounding let a dependent row in
            self.restore(self.origin)
            return
        self._held, self._n_free, self._stale = held.copy(), len(free), 0
        self._free[: len(free)] = free
        edges = self._edges[: len(free)]
        edges[:, on_rows] = inverse
        edges[:, ~on_rows] = -inverse @ active[:, held[~on_rows] - m]
        x = np.zeros(self._d)
        x[free] = inverse @ self._e[held[on_rows]]
        value = np.concatenate([self._A @ x - self._e, x])
        value[held] = 0.0
        self._kinks[VALUE] = value
        self._kinks[SIDE] = np.where(np.abs(value) > 1e-3 * _PERTURBATION, np.sign(value), side)
        self.work += 4 * self._pivot_work(len(free))

    def solution(self) -> tuple[Array, Array]:
        """(w, b) in the problem's units, unperturbed, and the rows' multipliers for the last c."""
        m, free = self._m, self._free[: self._n_free]
        rows = self._held[self._held < m]
        basis = self._A[np.ix_(rows, free)]
        x = np.zeros(self._d)
        x[free] = np.linalg.solve(basis, np.ones(len(rows)))
        x[np.abs(x) * np.abs(self._columns).max(axis=1) < 1e-12] = 0.0
        rho = np.where(self._kinks[SIDE, :m] < 0, -self._kinks[LEFT, :m], 0.0)
        slopes = self._kinks[SIDE, m:] * self._penalty - rho @ self._A
        rho[rows] = np.maximum(np.linalg.solve(basis.T, slopes[free]), 0.0)
        w = x[:-1] / self._scale
        return arithmetic.with_intercept(w, self._centre, x[-1]), rho

    def basis(self) -> tuple[Indices, Indices, Array]:
        """The rows on the margin, the free coefficients, and their signs (0 for b)."""
        free = self._free[: self._n_free]
        signs = self._kinks[SIDE, self._m + free] * (free < self._d - 1)
        return self._held[self._held < self._m], free.copy(), signs

    def _pivot_work(self, n_free: int) -> float:
        # The constants stand for the line search, and for the interpreter.
        return (self._m + 3 * self._d) * (n_free + 25) + 10_000
