"""(18) as matrices that can be tampered with, and its solution whatever they hold."""

import functools
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import scipy.linalg

from svmproblems import S3VMProblem, Subproblem
from svmproblems.step import ConvexStep
from svmproblems.validation import Array
from verify.certificates.losses import LOSSES
from verify.certificates.s3vm import margins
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
    c1: Array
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
            c1=sub.problem.costs[: sub.problem.n_labeled],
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
    def step(self) -> ConvexStep:
        cost = np.concatenate([self.c1, -self.eta_bar, -self.gamma_bar])
        true = Subproblem.labeled_only(self.problem).step
        sign = np.append(self.y, true.sign[len(self.y) :])
        return replace(true, sign=sign, cost=cost, slope=self.slope, w_bar=self.w_bar)

    def objective(self, w: Array) -> float:
        return sum(self.terms(w).values())

    def terms(self, w: Array) -> dict[str, float]:
        shortfall = 1 - margins(self.step, np.append(self.A @ w, self.B @ w))
        losses = self.step.cost * LOSSES(self.step.loss).value(shortfall, 0 * shortfall)
        return {
            "G": float(w @ self.G @ w / 2),
            "λ1": float(self.slope @ np.abs(w)),
            "w_bar": float(-self.w_bar @ w),
            "C1": float(losses[: len(self.y)].sum()),
            "C2": float(losses[len(self.y) :].sum()),
        }

    def solve_normal(self, sigma: float, right: Array, copies_of_b: float = 2.0) -> Array:
        """The linear system of (24) and (29)."""
        if (key := (sigma, copies_of_b)) not in self._factors:
            normal = self.A.T @ self.A + copies_of_b * self.B.T @ self.B + np.eye(len(right))
            self._factors[key] = scipy.linalg.lu_factor(self.G + sigma * normal)
        return np.asarray(scipy.linalg.lu_solve(self._factors[key], right, check_finite=False))

    def solve(self, *limits: Any, **constraints: Any) -> tuple[Array, list[float]]:
        """With the solver, time limit and constraints of `cvxmodels.matrix_step.solve`."""
        from cvxmodels.matrix_step import solve

        return solve(
            self.step, self.G, np.vstack([self.A, self.B]), len(self.y), *limits, **constraints
        )
