"""The DC parts (12) and (13) of the S3VM, and Algorithm 1 on CVXPY's solves of (18)."""

import math
import time
from collections.abc import Callable
from dataclasses import replace

import cvxpy as cp
import numpy as np

from cvxmodels import backends
from cvxmodels.s3vm import solve_subproblem, subproblem_objective, unpenalised_objective
from cvxmodels.surface import CvxSurface, decision_values
from cvxmodels.terms.losses import LOSSES
from cvxmodels.terms.penalties import PENALTIES
from svmproblems import S3VMProblem, S3VMResult, Status, Subproblem, SubproblemResult, validation
from svmproblems.traces import DCAStep
from svmproblems.validation import Array

# DCA is at rest when w is within this share of the optimum of its own subproblem.
_AT_REST = 1e-9
# Below this optimum, a solver's absolute tolerances outweigh its relative ones.
_TINY = 1e-4


def convex_part(surface: CvxSurface, xi: cp.Expression) -> cp.Expression:
    """(12): ½ w'Gw + C1⟨e, ξ⟩ + Σ (λ + λ1|w_j|). The λs are h(0), and ξ holds the rows' losses."""
    problem = surface.problem
    h_at_zero = PENALTIES(problem.penalty_term).h(cp.Constant(np.zeros(problem.n_coefficients)))
    misfit = problem.costs[: problem.n_labeled] @ xi
    return surface.roughness() + misfit + h_at_zero.value + surface.l1(surface.w)


def subtracted_part(surface: CvxSurface, eta: cp.Expression, gamma: cp.Expression) -> cp.Expression:
    """(13): −C2⟨e, min(η, γ)⟩ + h(w), over permitted assignments. η and γ hold losses too."""
    problem = surface.problem
    part = PENALTIES(problem.penalty_term).h(surface.w)
    if problem.n_unlabeled:
        # All rows start negative. At most `most` turn positive, and the best `least` must: that is
        # the sum of the `most` largest among the savings and `most − least` zeros.
        (least, most), cost = problem.positive_range, problem.costs[problem.n_labeled :]
        savings: cp.Expression = cp.multiply(cost, gamma - eta)
        savings = cp.hstack([savings, np.zeros(most - least)]) if most > least else savings
        part += (cp.sum_largest(savings, most) if most else 0) - cost @ gamma
    return part


def assign(problem: S3VMProblem, f: Array) -> Array:
    """The sign rule for the unlabeled rows' f. Those that save least turn, to fit the band."""
    loss, (least, most) = LOSSES(problem.loss_term), problem.positive_range
    savings = problem.costs[problem.n_labeled :] * (loss.value(1 + f) - loss.value(1 - f))
    rank = np.argsort(np.lexsort((-f, -savings)))
    return np.where((rank < least) | ((rank < most) & (f > 0)), 1.0, -1.0)


def _assignment(problem: S3VMProblem, w: Array) -> Array:
    return assign(problem, decision_values(problem, w, problem.X_unlabeled))


def linearise(problem: S3VMProblem, w: Array) -> Subproblem:
    """(18) for a subgradient of (13) at w and its smallest slacks."""
    w_bar = np.sign(w) * PENALTIES(problem.penalty_term).steepness(np.abs(w))
    cost = problem.costs[problem.n_labeled :]
    eta_bar = np.where(_assignment(problem, w) > 0, -cost, 0.0)
    return Subproblem(problem, w_bar, eta_bar, -cost - eta_bar)


def objective(problem: S3VMProblem, w: Array) -> float:
    """F(w) = (12) − (13), by way of (18), whose losses touch F's at w and do not cancel."""
    penalty = PENALTIES(problem.penalty_term).value(np.abs(w))
    return unpenalised_objective(linearise(problem, w), w) + penalty


def solve_s3vm(
    problem: S3VMProblem,
    solver: str = "CLARABEL",
    time_limit: float | None = None,
    *,
    w0: Array | None = None,
    max_iterations: int = 200,
) -> S3VMResult:
    """Algorithm 1, from w0 or the labeled-only solution. If there is no point at all, w is NaN."""
    name = backends.require(solver, backends.QP_SOLVERS)
    started, left = time.perf_counter(), backends.countdown(time_limit)
    if w0 is None:
        start = solve_subproblem(Subproblem.labeled_only(problem), name, left())
        w, status = start.w, start.status
    else:
        start, w = None, validation.vector("w0", w0, problem.n_coefficients)
    trace: list[DCAStep] = []
    if has_point := bool(np.isfinite(w).all()):
        w, status = _descend(problem, w, name, left(), max_iterations, trace)
    return S3VMResult(
        w=w,
        objective=objective(problem, w) if has_point else math.nan,
        assignment=_assignment(problem, w) if has_point else np.full(problem.n_unlabeled, math.nan),
        status=status,
        iterations=len(trace),
        solver=f"DCA on {name}",
        seconds=time.perf_counter() - started,
        start=start,
        trace=tuple(trace),
    )


def _descend(
    problem: S3VMProblem, w: Array, solver: str, seconds: float, limit: int, trace: list[DCAStep]
) -> tuple[Array, Status]:
    """DCA ends only where w is seen to solve its own (18).

    Under a polyhedral h the linearisation soon repeats. Under any other it may change for ever, and
    a short step says nothing of the point that it leads to, so the last step stays where it is.
    """
    left, sub = backends.countdown(seconds), linearise(problem, w)  # Step 1
    for _ in range(limit):
        inner = _solved(sub, solver, left)  # Step 2
        if inner.status not in (Status.CONVERGED, Status.INACCURATE):
            return w, inner.status
        here = subproblem_objective(sub, w)
        if not inner.objective <= here * (1 + 1e-6):  # a solve that climbs is wrong
            return w, Status.INACCURATE
        w_next, following = inner.w, linearise(problem, inner.w)  # Step 1
        if not _same(sub, following) and here <= inner.objective * (1 + _AT_REST):
            w_next, following = w, sub
        trace.append(
            DCAStep(
                w=w,
                w_bar=sub.w_bar,
                eta_bar=sub.eta_bar,
                gamma_bar=sub.gamma_bar,
                w_next=w_next,
                objective=objective(problem, w_next),
                inner=inner,
            )
        )
        if _same(sub, following):  # Step 3
            return w_next, inner.status
        w, sub = w_next, following
    return w, Status.ITERATION_LIMIT


def _solved(sub: Subproblem, solver: str, left: Callable[[], float]) -> SubproblemResult:
    """(18), solved again with its objective scaled to 1 if that is tiny."""
    first = solve_subproblem(sub, solver, left())
    if not (first.status is Status.CONVERGED and 1e-300 < first.objective < _TINY):
        return first
    second = solve_subproblem(sub, solver, left(), scale=1 / first.objective)
    best = second if second.objective < first.objective else first
    return best if second.status is Status.CONVERGED else replace(best, status=Status.INACCURATE)


def _same(one: Subproblem, other: Subproblem) -> bool:
    return np.array_equal(one.w_bar, other.w_bar) and np.array_equal(one.eta_bar, other.eta_bar)
