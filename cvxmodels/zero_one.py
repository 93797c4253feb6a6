"""The L0/1 models' convex programs: hinge, ramp by DCA, and fixed pattern.

Every objective is recounted from the coefficients. `zero_one_exact` has the big-M models.
"""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import replace

import cvxpy as cp
import numpy as np
from numpy.typing import ArrayLike, NDArray

from cvxmodels import backends
from cvxmodels.zero_one_norms import norm_of
from svmproblems import InputError, Status, ZeroOneProblem, arithmetic, memory, validation
from svmproblems.validation import Array
from svmproblems.zero_one_records import MARGIN_TOLERANCE, ZeroOneResult

Mask = NDArray[np.bool_]

RAMP_WIDTHS = (2.0, 1.0, 0.5, 0.25)
_STEPS_A_WIDTH = 20
_ROWS_AT_A_TIME = 1000
_DEAREST = 1e12
_BYTES_PER_ENTRY = 700


class Hyperplane:
    """The variables of f(x) = w'x + b, and u = 1 − y f(x) on some rows.

    Solvers see columns that are centred on one of their own values, which is exact wherever it
    cancels, and scaled by a power of two. That changes no solution.
    """

    def __init__(self, problem: ZeroOneProblem, rows: Mask | slice = slice(None)) -> None:
        X, y = problem.X[rows], problem.y[rows]
        needed = _BYTES_PER_ENTRY * (X.size + 3 * len(X))
        memory.require(needed, "a CVXPY model of the L0/1-SSVM", "use fewer rows or features")
        self._centre = np.quantile(X, 0.5, axis=0, method="lower")
        size = np.abs(X - self._centre).mean(axis=0)
        self.size = 2.0 ** np.round(np.log2(np.where(size > 1e-290, size, size.max() or 1.0)))
        self.columns = (X - self._centre) / self.size
        self._norm, self._offset = norm_of(problem), cp.Variable()
        self._weights, self._term = self._norm.weights(problem.n_features)
        f = self.columns @ self._weights + self._offset
        self.u = 1 - cp.multiply(y, f)

    def norm(self, unit: float) -> cp.Expression:
        """The term / unit. A price that solvers take for infinite is lowered: bounds still hold."""
        root = 1 / self._norm.power
        with np.errstate(over="ignore"):
            return self._term(np.minimum(1 / self.size / unit**root, _DEAREST**root))

    @property
    def coefficients(self) -> Array:
        """(w, b) from the last solve, or NaN if it gave no point."""
        if self._weights.value is None or self._offset.value is None:
            return np.full(len(self.size) + 1, math.nan)
        w = np.asarray(self._weights.value) / self.size
        return arithmetic.with_intercept(w, self._centre, np.asarray(self._offset.value).item())


def solver_for(problem: ZeroOneProblem, wanted: str | None = None) -> str:
    """The solver that is wanted, or the surest if it is unsuited to this norm's programs."""
    norm = norm_of(problem)
    name = backends.require(wanted or norm.solver)
    return norm.solver if name in norm.unsuited else name


def _named(problem: ZeroOneProblem, solver: str | None) -> str:
    return backends.require(solver or norm_of(problem).solver)


def violations(problem: ZeroOneProblem, coefficients: Array) -> Array:
    return 1 - problem.y * arithmetic.affine(problem.X, coefficients[:-1], coefficients[-1])[0]


def saving(problem: ZeroOneProblem, kept: Mask, point: Array, rival: Array) -> float:
    """The share of the point's term that the rival saves, once it is scaled to keep those rows."""
    margins = 1 - violations(problem, rival)
    least = sum(margins[kept & (problem.y == label)].min(initial=math.inf) for label in (-1, 1)) / 2
    if not least > 0:
        return -math.inf
    norm, unit = norm_of(problem), 2.0 ** np.frexp(np.abs(point[:-1]).max())[1]
    with np.errstate(all="ignore"):
        scaled = norm.value(rival[:-1] / unit) / least**norm.power
        return float(1 - scaled / norm.value(point[:-1] / unit))


def recount(problem: ZeroOneProblem, coefficients: Array) -> float:
    """The objective."""
    inside = violations(problem, coefficients) > MARGIN_TOLERANCE
    return norm_of(problem).value(coefficients[:-1]) + float(problem.costs[inside].sum())


def best_constant(problem: ZeroOneProblem) -> Array:
    """w = 0, with the dearer class on its margin."""
    return np.append(np.zeros(problem.n_features), 1.0 if problem.costs @ problem.y >= 0 else -1.0)


def _result(problem: ZeroOneProblem, point: Array, outcome: backends.Outcome) -> ZeroOneResult:
    return ZeroOneResult(
        w=point[:-1],
        b=float(point[-1]),
        objective=recount(problem, point),
        status=outcome.status,
        solver=outcome.solver,
        seconds=outcome.seconds,
    )


def solve_hinge(
    problem: ZeroOneProblem,
    solver: str | None = None,
    time_limit: float | None = None,
    weights: Array | None = None,
) -> ZeroOneResult:
    """min the norm's term + Σ c_i (u_i)+, by default with the problem's costs. It is no bound."""
    c, unit = problem.costs if weights is None else weights, problem.costs.max()
    plane, slack = Hyperplane(problem), cp.Variable(problem.n_rows, nonneg=True)
    cost = plane.norm(unit) + (c / unit) @ slack
    model = cp.Problem(cp.Minimize(cost), [plane.u <= slack])
    outcome = backends.solve(model, _named(problem, solver), time_limit)
    fit = _result(problem, plane.coefficients, outcome)
    hinges = c @ np.maximum(violations(problem, fit.coefficients), 0)
    return replace(fit, relaxed=norm_of(problem).value(fit.w) + float(hinges))


def solve_ramp(
    problem: ZeroOneProblem,
    solver: str | None = None,
    time_limit: float | None = None,
    start: ZeroOneResult | None = None,
    widths: tuple[float, ...] = RAMP_WIDTHS,
) -> ZeroOneResult:
    """DCA with the loss c_i min(1, (u_i)+/δ) for each δ in turn, by default from the hinge's point.

    The ramp is concave in the slack (u)+, and its tangent is flat for the rows over the top. So a
    step is a hinge model on the other rows. DCA ends at a critical point, so the value is no bound,
    although the ramp's global optimum would be.
    """
    started, left = time.perf_counter(), backends.countdown(time_limit)
    if not len(widths):
        raise InputError("the ramp needs at least one width")
    fit = start or solve_hinge(problem, solver, left())
    point, status = fit.coefficients, fit.status
    for delta in (validation.weight("a ramp's width", width) for width in widths):
        slopes = np.full(problem.n_rows, math.nan)
        for _ in range(_STEPS_A_WIDTH):
            previous, slopes = slopes, (violations(problem, point) < delta) * problem.costs / delta
            if not np.isfinite(point).all() or (previous == slopes).all():
                break
            step = solve_hinge(problem, solver, left(), slopes)
            status = step.status
            if math.isfinite(step.objective):
                point = step.coefficients
        else:
            status = Status.ITERATION_LIMIT
    ramps = np.sum(problem.costs * np.clip(violations(problem, point) / widths[-1], 0, 1))
    seconds = time.perf_counter() - started
    fit = _result(problem, point, backends.Outcome(solver=fit.solver, status=status))
    return replace(fit, seconds=seconds, relaxed=norm_of(problem).value(fit.w) + float(ramps))


def solve_fixed_pattern(
    problem: ZeroOneProblem,
    kept: ArrayLike,
    solver: str | None = None,
    time_limit: float | None = None,
    near: Array | None = None,
) -> ZeroOneResult:
    """The least norm with u_i ≤ 0 on the kept rows: a local minimiser, and its multipliers.

    Rows enter the model as they are found violated, beginning with those nearest the margin of the
    point `near`. An impossible pattern gives NaN and the status FAILED.
    """
    kept = np.asarray(kept)
    if kept.dtype != bool or kept.shape != problem.y.shape:
        raise InputError(f"a pattern must be {problem.n_rows} booleans, one a row")
    started, left = time.perf_counter(), backends.countdown(time_limit)
    solver, norm = _named(problem, solver), norm_of(problem)
    point, rho = best_constant(problem), np.zeros(problem.n_rows)
    outcome = backends.Outcome(solver=solver, status=Status.CONVERGED)
    if len(classes := np.unique(problem.y[kept])) == 1:
        point[-1] = classes[0]
    rows, waiting = np.zeros_like(kept), kept & (len(classes) == 2)
    u = violations(problem, point if near is None else near)
    while waiting.any() and outcome.status is Status.CONVERGED:
        for label in classes:
            index = np.flatnonzero(waiting & (problem.y == label))
            rows[index[np.argsort(-u[index], kind="stable")[:_ROWS_AT_A_TIME]]] = True
        plane = Hyperplane(problem, rows)
        # In these units the optimum is not far from 1, whatever the size of the columns.
        unit = norm.value(1 / plane.size.max(keepdims=True) if near is None else near[:-1]) or 1.0
        margins = plane.u <= 0
        model = cp.Problem(cp.Minimize(plane.norm(unit)), [margins])
        outcome = backends.solve(model, solver, left())
        point = plane.coefficients
        rho[rows] = unit * margins.dual_value if outcome.has_point else math.nan
        u = violations(problem, point)
        waiting = kept & ~rows & (u > MARGIN_TOLERANCE / 1000)
    fit = _result(problem, point, outcome)
    return replace(fit, rho=rho, seconds=time.perf_counter() - started)


def polish(
    problem: ZeroOneProblem,
    point: Array,
    solver: str | None = None,
    time_limit: float | None = None,
) -> ZeroOneResult:
    """The least norm on the rows that a point keeps outside the margin."""
    if not np.isfinite(point).all():
        outcome = backends.Outcome(solver=_named(problem, solver), status=Status.FAILED)
        return _result(problem, np.full_like(point, math.nan), outcome)
    kept = (violations(problem, point) <= MARGIN_TOLERANCE) & (problem.costs > 0)
    return solve_fixed_pattern(problem, kept, solver, time_limit, point)


def flattest_multipliers(
    problem: ZeroOneProblem, active: Mask, known: Array, time_limit: float | None = None
) -> Array:
    """Of the multipliers on the active rows as good as `known`, those that make γ* largest."""
    X, y, costs = problem.X[active], problem.y[active], problem.costs[active]
    A, total = (X - X[0]) * y[:, None], known.sum() * (1 - 1e-9)
    share, most = cp.Variable(len(y), nonneg=True), cp.Variable()
    optimal = norm_of(problem).subgradients(total * A.T @ share, known[active] @ A)
    flat = share <= most * np.sqrt(costs / costs.max())
    model = cp.Problem(cp.Minimize(most), [cp.sum(share) == 1, y @ share == 0, *optimal, flat])
    outcome = backends.solve(model, "HIGHS", time_limit)
    rho = np.zeros(problem.n_rows)
    rho[active] = total * np.asarray(share.value) if outcome.has_point else math.nan
    return rho


def search(
    problem: ZeroOneProblem,
    solver: str | None = None,
    time_limit: float | None = None,
    enough: float = 0.0,
) -> ZeroOneResult:
    """The best of the constant and a few ramp descents, each polished. It proves nothing.

    The hinge model can stop at w = 0, so the later starts weigh the classes equally and heavily.
    The search ends early at an objective below `enough`.
    """
    started, left = time.perf_counter(), backends.countdown(time_limit)
    best, status = best_constant(problem), Status.CONVERGED
    for fit in _descents(problem, solver, left):
        polished = polish(problem, fit.coefficients, solver, left())
        if not math.isfinite(fit.objective + polished.objective):
            status = Status.TIME_LIMIT if left() == 0 else Status.FAILED
        elif polished.objective < recount(problem, best):
            best = polished.coefficients
        if recount(problem, best) < enough * (1 - 1e-3):
            break
    seconds = time.perf_counter() - started
    outcome = backends.Outcome(solver=_named(problem, solver), status=status, seconds=seconds)
    return _result(problem, best, outcome)


def _descents(
    problem: ZeroOneProblem, solver: str | None, left: Callable[[], float]
) -> Iterator[ZeroOneResult]:
    plain, y = problem.costs, problem.y
    balanced = plain * (plain.sum() / 2) / np.where(y > 0, plain[y > 0].sum(), plain[y < 0].sum())
    for weights, widths in ((plain, RAMP_WIDTHS), (balanced, (1.0, 0.5)), (8 * balanced, (0.5,))):
        yield (start := solve_hinge(problem, solver, left(), weights))
        yield solve_ramp(problem, solver, left(), start, widths)
