"""The convex subproblem (18), with its slack variables and their multipliers."""

import math
import time
from collections.abc import Mapping
from typing import Any

import cvxpy as cp
import numpy as np

from cvxmodels import backends
from cvxmodels.surface import CvxSurface, decision_values
from cvxmodels.terms.losses import LOSSES
from svmproblems import Status, Subproblem, SubproblemResult
from svmproblems.validation import Array


class SubproblemModel:
    """(18) in CVXPY, with its objective multiplied by `scale`. With the paper's hinges it is

    min   1/(2n) Σ ‖Q x_i + b‖² + λ1‖w‖₁ − ⟨w̄, w⟩ + C1⟨e, ξ⟩ − ⟨η̄, η⟩ − ⟨γ̄, γ⟩
    s.t.  y f(x) + ξ >= 1 on labeled rows;  f(x) + η >= 1 and −f(x) + γ >= 1 on the others
          ξ, η, γ >= 0
    """

    def __init__(self, sub: Subproblem, scale: float = 1.0) -> None:
        step, surface = sub.step, CvxSurface(sub.problem)
        # A slack that costs nothing constrains nothing, and a solver would let it run away.
        priced = step.cost > 0
        margin = cp.multiply(step.sign[priced], surface.f(sub.problem.X[step.row[priced]]))
        losses, self._margins = LOSSES(step.loss).stated(1 - margin)
        cost = surface.roughness() + surface.l1(surface.w) - step.w_bar @ surface.w
        cost += step.cost[priced] @ losses
        self.program = cp.Problem(cp.Minimize(scale * cost), [self._margins])
        self.surface, self._priced, self._scale = surface, priced, scale

    def multipliers(self) -> Array:
        """μ for ξ, η and γ in turn, after a solve."""
        mu = np.zeros(len(self._priced))
        mu[self._priced] = np.ravel(self._margins.dual_value)
        return mu / self._scale


def subproblem_objective(sub: Subproblem, w: Array) -> float:
    """(18) at w, with the slacks at their smallest."""
    tilted = (sub.step.slope - np.sign(w) * sub.step.w_bar) * np.abs(w)
    return unpenalised_objective(sub, w) + float(tilted.sum())


def unpenalised_objective(sub: Subproblem, w: Array) -> float:
    """The quadratic term and the losses of (18)."""
    step, f = sub.step, decision_values(sub.problem, w, sub.problem.X)
    losses = LOSSES(step.loss).value(1 - step.sign * f[step.row])
    roughness = np.asarray(CvxSurface(sub.problem, w).roughness().value)
    return float(roughness + step.cost @ losses)


def solve_subproblem(
    sub: Subproblem,
    solver: str = "CLARABEL",
    time_limit: float | None = None,
    *,
    scale: float = 1.0,
    options: Mapping[str, Any] | None = None,
) -> SubproblemResult:
    """Solve (18) with one of `backends.QP_SOLVERS`. Where it gives no point, w is NaN.

    Args:
        scale: multiplies the objective inside the solver, whose tolerances are partly absolute.
            One over the optimum suits a problem whose optimum is far from 1.
        options: the solver's own, laid over the tightened ones.
    """
    name = backends.require(solver, backends.QP_SOLVERS)
    started, left = time.perf_counter(), backends.countdown(time_limit)
    model = SubproblemModel(sub, scale)
    outcome = backends.solve(model.program, name, left(), options)
    w, mu, objective = np.full(sub.problem.n_coefficients, math.nan), None, math.nan
    status = outcome.status
    if outcome.has_point:
        w, mu = np.array(model.surface.w.value), model.multipliers()
        with np.errstate(all="ignore"):
            objective = subproblem_objective(sub, w) if np.isfinite(w).all() else math.nan
    if status is Status.CONVERGED and not math.isfinite(objective):
        status = Status.FAILED
    return SubproblemResult(
        w=w,
        objective=objective,
        status=status,
        iterations=outcome.iterations,
        solver=name,
        seconds=time.perf_counter() - started,
        mu=mu,
    )
