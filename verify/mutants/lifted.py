"""(18) as matrices that can be tampered with, and its solution whatever they hold."""

import functools
import math
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import scipy.linalg
import scipy.sparse

from cvxmodels import backends
from svmproblems import S3VMProblem, Status, Subproblem
from svmproblems.validation import Array
from verify.matrices import paper_matrix

LARGEST_ORDER = 2500
_MOST_ENTRIES = 2e7


def fits(problem: S3VMProblem) -> bool:
    """Whether the dense matrices are small enough to form and to factor in a moment."""
    d = problem.n_coefficients
    return d <= LARGEST_ORDER and problem.n_rows * d <= _MOST_ENTRIES


@dataclass(frozen=True, eq=False, kw_only=True)
class Lifted:
    """min ½ w'Gw + Σ slope |w| − w̄'w + C1 Σ (1 − DAw)+ − η̄'(1 − Bw)+ − γ̄'(1 + Bw)+.

    Attributes:
        problem: the true problem, which tampering leaves alone.
        y: the diagonal of D.
        at: for an answer to the whole S3VM, the point at which this was linearised.
    """

    problem: S3VMProblem
    G: Array
    A: Array
    y: Array
    B: Array
    slope: Array
    w_bar: Array
    eta_bar: Array
    gamma_bar: Array
    at: Array | None = None
    _factors: dict[tuple[float, float], Any] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(cls, sub: Subproblem, at: Array | None = None) -> Self:
        return cls(
            problem=sub.problem,
            G=paper_matrix(sub, "G"),
            A=paper_matrix(sub, "A"),
            y=sub.problem.y,
            B=paper_matrix(sub, "B"),
            slope=sub.step.slope,
            w_bar=sub.w_bar,
            eta_bar=sub.eta_bar,
            gamma_bar=sub.gamma_bar,
            at=at,
        )

    @functools.cached_property
    def DA(self) -> Array:
        return self.y[:, None] * self.A

    @functools.cached_property
    def hinges(self) -> tuple[Array, Array]:
        """The signed rows that cost anything, and their costs."""
        cost = np.concatenate(
            [np.full(len(self.y), self.problem.c1), -self.eta_bar, -self.gamma_bar]
        )
        return np.vstack([self.DA, self.B, -self.B])[cost > 0], cost[cost > 0]

    def objective(self, w: Array) -> float:
        rows, cost = self.hinges
        penalty = self.slope @ np.abs(w) - self.w_bar @ w
        return float(w @ self.G @ w / 2 + penalty + cost @ np.maximum(1 - rows @ w, 0))

    def solve_normal(self, sigma: float, right: Array, copies_of_b: float = 2.0) -> Array:
        """The linear system of (24) and (29)."""
        if (key := (sigma, copies_of_b)) not in self._factors:
            normal = self.A.T @ self.A + copies_of_b * self.B.T @ self.B + np.eye(len(right))
            self._factors[key] = scipy.linalg.lu_factor(self.G + sigma * normal)
        return np.asarray(scipy.linalg.lu_solve(self._factors[key], right, check_finite=False))

    def solve(
        self,
        solver: str = "CLARABEL",
        time_limit: float | None = None,
        *,
        box: tuple[Array, Array] | None = None,
        budget: tuple[Array, float] | None = None,
    ) -> tuple[Array, float]:
        """A minimiser, NaN if none was found, and the price of the budget if there is one.

        Args:
            box: the least and the greatest value of each coefficient.
            budget: weights, and a bound on the weighted sum of |w_j|.
        """
        import cvxpy as cp

        rows, cost = self.hinges
        w, size, slack = cp.Variable(len(self.G)), cp.Variable(len(self.G)), cp.Variable(len(cost))
        curvature = cp.quad_form(w, cp.psd_wrap(scipy.sparse.csc_array((self.G + self.G.T) / 2)))
        value = curvature / 2 + self.slope @ size - self.w_bar @ w + cost @ slack
        constraints = [slack >= 0, slack >= 1 - rows @ w]
        # The size of a coefficient that costs nothing would be free to run away.
        free = (self.slope if budget is None else budget[0]) == 0
        constraints += [size[free] == 0] if free.any() else []
        constraints += [] if free.all() else [size[~free] >= w[~free], size[~free] >= -w[~free]]
        if box is not None:
            constraints += [w >= box[0], w <= box[1]]
        if budget is not None:
            constraints.append(budget[0] @ size <= budget[1])
        outcome = backends.solve(cp.Problem(cp.Minimize(value), constraints), solver, time_limit)
        if outcome.status not in (Status.CONVERGED, Status.INACCURATE) or not outcome.has_point:
            return np.full(len(self.G), math.nan), math.nan
        return np.array(w.value), 0.0 if budget is None else float(constraints[-1].dual_value)
