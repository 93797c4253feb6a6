"""The fixed-pattern LP in rational arithmetic, for data on which doubles settle nothing.

The method minimises ‖w‖₁ + M Σ (u_i)+ over the kept rows. No multiplier of the LP exceeds ‖w‖₁, so
with a larger M the two have the same solutions, and every vertex can be a start. A vertex holds
some rows on the margin and frees as many coefficients, of which b is always the first.
"""

from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat
from numpy.typing import ArrayLike

from svmproblems import rational
from svmproblems.rational import Rationals, exact
from svmproblems.validation import Array

# Each margin is raised by a different share of this, so that every pivot gains and none cycles.
_PERTURBATION = 2.0**-100


class RationalSimplex:
    """The rows y_i (1, x_i), and the vertex x = (b, w) with its multipliers `rho`."""

    def __init__(self, X: Array, y: Array, support: list[int], size: float) -> None:
        """Hold the first rows that are independent on the features of `support`."""
        self.A, self.M = exact(np.column_stack([y, X * y[:, None]])), 2 * exact(size).item()
        self.by_rows = _matrix(self.A)
        self.by_columns = self.by_rows.transpose()
        self.e = 1 + exact(_PERTURBATION * np.random.default_rng(0).random(len(y)))
        self.spread = np.append(0, np.ptp(exact([X.min(axis=0), X.max(axis=0)]), axis=0))
        free = np.array([-1, *support]) + 1
        self.held = _independent_columns(self.A[: 2 * len(free), free].T)
        self.free = free[_independent_columns(self.A[self.held][:, free])].tolist()

    def pivot(self) -> bool:
        """Compute the vertex, and move to a better one. False if there is none."""
        A, M, held, free = self.A, self.M, self.held, self.free
        basis = A[held][:, free]
        self.x = x = np.full(A.shape[1], fmpq(0))
        x[free] = _solve(basis, self.e[held])
        u = self.e - _times(self.by_rows, x)
        self.rho = rho = M * exact(1 * (u > 0))
        signs = exact([0, *(1 if x[j] > 0 else -1 for j in free[1:])])
        rho[held] = _solve(basis.T, signs - _times(self.by_columns, rho)[free])
        pull = _times(self.by_columns, rho)

        # The edges that descend, each with its slope for a like change in the margins.
        edges = [(min(rho[i], M - rho[i]), i, -1) for i in held if not 0 <= rho[i] <= M]
        edges += [((1 - abs(pull[j])) / self.spread[j], -1, j) for j in _where(np.abs(pull) > 1)]
        if not edges:
            return False
        _, row, column = min(edges)
        direction = np.full(len(x), fmpq(0))
        if column < 0:
            slope, sign = (rho[row], 1) if rho[row] < 0 else (M - rho[row], -1)
            direction[free] = _solve(basis, exact(sign * np.equal(held, row)))
            held.remove(row)
        else:
            slope, direction[column] = 1 - abs(pull[column]), fmpq(1 if pull[column] > 0 else -1)
            direction[free] = _solve(basis, -direction[column] * A[held, column])
            free.append(column)

        # Pass kinks while the objective falls, and stop at the one where it no longer does.
        rate = _times(self.by_rows, direction)
        kinks = [(u[i] / rate[i], M * abs(rate[i]), i, -1) for i in _where(u * rate > 0)]
        kinks += [
            (-x[j] / direction[j], 2 * abs(direction[j]), -1, j)
            for j in free[1:]
            if x[j] * direction[j] < 0
        ]
        for _, rise, row, column in sorted(kinks):  # noqa: B007
            if (slope := slope + rise) >= 0:
                break
        if column < 0:
            held.append(row)
        else:
            free.remove(column)
        return True


def _where(mask: ArrayLike) -> list[int]:
    return list(map(int, np.flatnonzero(mask)))


def _solve(basis: Rationals, right: Rationals) -> Rationals:
    solution = rational.solve(basis, right)
    assert solution is not None  # no pivot makes a basis singular
    return solution


def _matrix(values: Rationals) -> Any:
    return fmpq_mat(values.tolist())


def _times(matrix: Any, vector: Rationals) -> Rationals:
    return np.fromiter((matrix * _matrix(vector[:, None])).entries(), object)


def _independent_columns(values: Rationals) -> list[int]:
    """The first columns that span them all."""
    echelon, rank = _matrix(values).rref()
    return [next(j for j, entry in enumerate(row) if entry) for row in echelon.tolist()[:rank]]
