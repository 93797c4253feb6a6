"""Each block of the L0/1-SSVM's augmented Lagrangian as an argmin, the others being held.

    L = N + Σ_{u_i > 0} c_i + λ'r + σ/2 ‖r‖²,    r = u + Aw + by − e

N is ‖z‖₁ + σ/2 ‖z − w + v‖² in the ℓ1 model, and ½‖w‖² in the ℓ2 model.
Each function reads the held blocks from `state`, and returns NaN if the solver gives no point.
"""

import math
from typing import Any

import cvxpy as cp
import numpy as np

from cvxmodels import backends
from cvxmodels.zero_one import Mask
from svmproblems import ZeroOneProblem, terms
from svmproblems.validation import Array
from svmproblems.zero_one_records import ZeroOneState

_NORM_TERMS = terms.Registry[Any]("The CVXPY model of the L0/1 ADMM")


class Blocks:
    """The argmins from one state, each within `time_limit` seconds."""

    def __init__(
        self, problem: ZeroOneProblem, solver: str = "CLARABEL", time_limit: float | None = None
    ) -> None:
        self._problem, self._solver, self._left = problem, solver, backends.countdown(time_limit)
        self._norm = _NORM_TERMS(problem.norm_term)

    def u(self, state: ZeroOneState) -> Array:
        """(19): on each row the cheaper of the best u ≤ 0 and the best u that pays its cost."""
        u = cp.Variable(self._problem.n_rows)
        rows = self._margin_terms(state, u, state.w, state.b)
        kept, paying = np.minimum(self._argmin(u, rows, u <= 0), 0), self._argmin(u, rows)
        if not np.isfinite([kept, paying]).all():
            return np.full(u.shape, math.nan)
        costs = [self._row_terms(state, each, state.w, state.b).value for each in (kept, paying)]
        return np.where(costs[0] <= costs[1] + self._problem.costs / state.sigma, kept, paying)

    def z(self, state: ZeroOneState) -> Array:
        """(20)."""
        z = cp.Variable(self._problem.n_features)
        return self._argmin(z, self._norm.over_sigma(state, z, state.w))

    def w(self, state: ZeroOneState, rows: Mask) -> Array:
        """(21), with the margin terms of the given rows only."""
        w = cp.Variable(self._problem.n_features)
        margins = self._margin_terms(state, state.u, w, state.b, rows) if rows.any() else 0
        return self._argmin(w, margins + self._norm.over_sigma(state, state.z, w))

    def b(self, state: ZeroOneState, rows: Mask) -> float:
        """(22), with the margin terms of the given rows only. With none, b stays."""
        if not rows.any():
            return state.b
        b = cp.Variable()
        return float(self._argmin(b, self._margin_terms(state, state.u, state.w, b, rows)))

    def value(self, state: ZeroOneState, rows: Mask) -> float:
        """L with the margin terms of the given rows only, by the expressions that are minimised."""
        total = self._norm.over_sigma(state, state.z, state.w)
        if rows.any():
            total += self._margin_terms(state, state.u, state.w, state.b, rows)
        return float(state.sigma * total.value + self._problem.costs[state.u > 0].sum())

    def _margin_terms(
        self, state: ZeroOneState, u: Any, w: Any, b: Any, rows: Mask | slice = slice(None)
    ) -> Any:
        return cp.sum(self._row_terms(state, u, w, b, rows))

    def _row_terms(
        self, state: ZeroOneState, u: Any, w: Any, b: Any, rows: Mask | slice = slice(None)
    ) -> Any:
        """λ_i r_i + σ/2 r_i², over σ."""
        X, y = self._problem.X[rows], self._problem.y[rows]
        r = u[rows] + cp.multiply(y, X @ w + b) - 1
        return cp.multiply(state.lam[rows] / state.sigma, r) + cp.square(r) / 2

    def _argmin(self, variable: cp.Variable, objective: Any, *constraints: Any) -> Array:
        model = cp.Problem(cp.Minimize(objective), list(constraints))
        solved = backends.solve(model, self._solver, self._left()).has_point
        return np.array(variable.value) if solved else np.full(variable.shape, math.nan)


def _sparsity_term(state: ZeroOneState, z: Any) -> Any:
    """‖z‖₁, over σ."""
    return cp.norm1(z) / state.sigma


@_NORM_TERMS.implements(terms.OneNorm)
class _OfTheCopy:
    def __init__(self, _: terms.Norm) -> None: ...

    def over_sigma(self, state: ZeroOneState, z: Any, w: Any) -> Any:
        return _sparsity_term(state, z) + cp.sum_squares(z - w + state.v) / 2


@_NORM_TERMS.implements(terms.TwoNorm)
class _OfTheWeights:
    def __init__(self, _: terms.Norm) -> None: ...

    def over_sigma(self, state: ZeroOneState, z: Any, w: Any) -> Any:
        return cp.sum_squares(w) / (2 * state.sigma)
