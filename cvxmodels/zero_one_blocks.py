"""Each block of the L0/1-SSVM's augmented Lagrangian as an argmin, the others being held.

    L = ‖z‖₁ + C #{u > 0} + λ'r + σ/2 ‖r‖² + σ/2 ‖z − w + v‖²,    r = u + Aw + by − e

Each function reads the held blocks from `state`, and returns NaN if the solver gives no point.
"""

import math
from typing import Any

import cvxpy as cp
import numpy as np

from cvxmodels import backends
from cvxmodels.zero_one import Mask
from svmproblems import ZeroOneProblem
from svmproblems.validation import Array
from svmproblems.zero_one_records import ZeroOneState


class Blocks:
    """The argmins from one state, each within `time_limit` seconds."""

    def __init__(
        self, problem: ZeroOneProblem, solver: str = "CLARABEL", time_limit: float | None = None
    ) -> None:
        self._problem, self._solver, self._left = problem, solver, backends.countdown(time_limit)

    def u(self, state: ZeroOneState) -> tuple[Array, Array]:
        """(19), on both branches of each row: the best u ≤ 0, and the best u that pays C."""
        u = cp.Variable(self._problem.n_rows)
        terms = self._margin_terms(state, u, state.w, state.b)
        return self._argmin(u, terms, u <= 0), self._argmin(u, terms)

    def z(self, state: ZeroOneState) -> Array:
        """(20)."""
        z = cp.Variable(self._problem.n_features)
        return self._argmin(z, cp.norm1(z) / state.sigma + _copy_term(state, z, state.w))

    def w(self, state: ZeroOneState, rows: Mask) -> Array:
        """(21), with the margin terms of the given rows only."""
        w = cp.Variable(self._problem.n_features)
        margins = self._margin_terms(state, state.u, w, state.b, rows) if rows.any() else 0
        return self._argmin(w, margins + _copy_term(state, state.z, w))

    def b(self, state: ZeroOneState, rows: Mask) -> float:
        """(22), with the margin terms of the given rows only. With none, b stays."""
        if not rows.any():
            return state.b
        b = cp.Variable()
        return float(self._argmin(b, self._margin_terms(state, state.u, state.w, b, rows)))

    def _margin_terms(
        self, state: ZeroOneState, u: Any, w: Any, b: Any, rows: Mask | slice = slice(None)
    ) -> Any:
        """λ'r + σ/2 ‖r‖², over σ."""
        X, y = self._problem.X[rows], self._problem.y[rows]
        r = u[rows] + cp.multiply(y, X @ w + b) - 1
        return (state.lam[rows] / state.sigma) @ r + cp.sum_squares(r) / 2

    def _argmin(self, variable: cp.Variable, objective: Any, *constraints: Any) -> Array:
        model = cp.Problem(cp.Minimize(objective), list(constraints))
        solved = backends.solve(model, self._solver, self._left()).has_point
        return np.array(variable.value) if solved else np.full(variable.shape, math.nan)


def _copy_term(state: ZeroOneState, z: Any, w: Any) -> Any:
    """σ/2 ‖z − w + v‖², over σ."""
    return cp.sum_squares(z - w + state.v) / 2
