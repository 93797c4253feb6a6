"""The L0/1-SSVM's linear programs: hinge, ramp by DCA, and fixed pattern.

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
        plus, minus = (cp.Variable(problem.n_features, nonneg=True) for _ in range(2))
        self._weights, self._offset = plus - minus, cp.Variable()
        self._magnitudes = plus + minus
        f = self.columns @ self._weights + self._offset
        self.u = 1 - cp.multiply(y, f)

    def norm(self, unit: float) -> cp.Expression:
        """‖w‖₁ / unit. A price that solvers take for infinite is lowered, which keeps any bound."""
        with np.errstate(over="ignore"):
            return np.minimum(1 / self.size / unit, _DEAREST) @ self._magnitudes

    @property
    def coefficients(self) -> Array:
        """(w, b) from the last solve, or NaN if it gave no point."""
        if self._weights.value is None or self._offset.value is None:
            return np.full(len(self.size) + 1, math.nan)
        w = self._weights.value / self.size
        return arithmetic.with_intercept(w, self._centre, np.asarray(self._offset.value).item())


def lp_solver(solver: str) -> str:
    """The solver to use for these LPs. OSQP runs to its limit on them, so HiGHS takes its place."""
    name = backends.require(solver)
    return "HIGHS" if name == "OSQP" else name


def violations(problem: ZeroOneProblem, coefficients: Array) -> Array:
    return 1 - problem.y * arithmetic.affine(problem.X, coefficients[:-1], coefficients[-1])[0]


def saving(problem: ZeroOneProblem, kept: Mask, point: Array, rival: Array) -> float:
    """The share of the point's ‖w‖₁ that the rival saves, once it is scaled to keep those rows."""
    margins = 1 - violations(problem, rival)
    least = sum(margins[kept & (problem.y == label)].min(initial=math.inf) for label in (-1, 1)) / 2
    if not least > 0:
        return -math.inf
    return float(1 - np.abs(rival[:-1]).sum() / least / np.abs(point[:-1]).sum())


def recount(problem: ZeroOneProblem, coefficients: Array) -> float:
    """The objective (12)."""
    inside = violations(problem, coefficients) > MARGIN_TOLERANCE
    return float(np.abs(coefficients[:-1]).sum() + problem.c * inside.sum())


def best_constant(problem: ZeroOneProblem) -> Array:
    """w = 0, with the larger class on its margin."""
    return np.append(np.zeros(problem.n_features), 1.0 if problem.y.sum() >= 0 else -1.0)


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
    solver: str = "HIGHS",
    time_limit: float | None = None,
    weights: Array | None = None,
) -> ZeroOneResult:
    """min ‖w‖₁ + Σ c_i (u_i)+, with c_i = C by default. Its value bounds nothing."""
    c = np.full(problem.n_rows, problem.c) if weights is None else weights
    plane, slack = Hyperplane(problem), cp.Variable(problem.n_rows, nonneg=True)
    cost = plane.norm(problem.c) + (c / problem.c) @ slack
    model = cp.Problem(cp.Minimize(cost), [plane.u <= slack])
    outcome = backends.solve(model, solver, time_limit)
    fit = _result(problem, plane.coefficients, outcome)
    hinges = c @ np.maximum(violations(problem, fit.coefficients), 0)
    return replace(fit, relaxed=float(np.abs(fit.w).sum() + hinges))


def solve_ramp(
    problem: ZeroOneProblem,
    solver: str = "HIGHS",
    time_limit: float | None = None,
    start: ZeroOneResult | None = None,
    widths: tuple[float, ...] = RAMP_WIDTHS,
) -> ZeroOneResult:
    """DCA on ‖w‖₁ + C Σ min(1, (u_i)+/δ) for each δ in turn, by default from the hinge LP.

    The ramp is concave in the slack (u)+, and its tangent is flat for the rows over the top. So a
    step is a hinge LP on the other rows. DCA ends at a critical point, so the value is no bound,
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
            previous, slopes = (
                slopes,
                np.where(violations(problem, point) < delta, problem.c / delta, 0.0),
            )
            if not np.isfinite(point).all() or (previous == slopes).all():
                break
            step = solve_hinge(problem, solver, left(), slopes)
            status = step.status
            if math.isfinite(step.objective):
                point = step.coefficients
        else:
            status = Status.ITERATION_LIMIT
    ramps = np.clip(violations(problem, point) / widths[-1], 0, 1).sum()
    seconds = time.perf_counter() - started
    fit = _result(problem, point, backends.Outcome(solver=fit.solver, status=status))
    return replace(fit, seconds=seconds, relaxed=float(np.abs(fit.w).sum() + problem.c * ramps))


def solve_fixed_pattern(
    problem: ZeroOneProblem,
    kept: ArrayLike,
    solver: str = "HIGHS",
    time_limit: float | None = None,
    near: Array | None = None,
) -> ZeroOneResult:
    """min ‖w‖₁ with u_i ≤ 0 on the kept rows: a local minimiser of (12), and its multipliers.

    Rows enter the LP as they are found violated, beginning with those nearest the margin of the
    point `near`. An impossible pattern gives NaN and the status FAILED.
    """
    kept = np.asarray(kept)
    if kept.dtype != bool or kept.shape != problem.y.shape:
        raise InputError(f"a pattern must be {problem.n_rows} booleans, one a row")
    started, left = time.perf_counter(), backends.countdown(time_limit)
    point, rho = best_constant(problem), np.zeros(problem.n_rows)
    outcome = backends.Outcome(solver=backends.require(solver), status=Status.CONVERGED)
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
        unit = 1 / plane.size.max() if near is None else np.abs(near[:-1]).sum() or 1.0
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
    problem: ZeroOneProblem, point: Array, solver: str = "HIGHS", time_limit: float | None = None
) -> ZeroOneResult:
    """The fixed-pattern LP on the rows that a point keeps outside the margin."""
    if not np.isfinite(point).all():
        outcome = backends.Outcome(solver=backends.require(solver), status=Status.FAILED)
        return _result(problem, np.full_like(point, math.nan), outcome)
    kept = violations(problem, point) <= MARGIN_TOLERANCE
    return solve_fixed_pattern(problem, kept, solver, time_limit, point)


def flattest_multipliers(
    problem: ZeroOneProblem,
    active: Mask,
    total: float,
    solver: str = "HIGHS",
    time_limit: float | None = None,
) -> Array:
    """Of the multipliers on the active rows that sum to `total`, those with the least maximum.

    With the fixed-pattern LP's value as the total they satisfy (14), and make γ* largest.
    """
    X, y = problem.X[active], problem.y[active]
    share, most = cp.Variable(len(y), nonneg=True), cp.Variable()
    pull = total * ((X - X[0]) * y[:, None]).T @ share
    feasible = [cp.sum(share) == 1, y @ share == 0, pull <= 1, pull >= -1, share <= most]
    outcome = backends.solve(cp.Problem(cp.Minimize(most), feasible), solver, time_limit)
    rho = np.zeros(problem.n_rows)
    rho[active] = total * np.asarray(share.value) if outcome.has_point else math.nan
    return rho


def search(
    problem: ZeroOneProblem,
    solver: str = "HIGHS",
    time_limit: float | None = None,
    enough: float = 0.0,
) -> ZeroOneResult:
    """The best of the constant and a few ramp descents, each polished. It proves nothing.

    The hinge LP can stop at w = 0, so the later starts weigh the classes equally and heavily.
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
    outcome = backends.Outcome(solver=backends.require(solver), status=status, seconds=seconds)
    return _result(problem, best, outcome)


def _descents(
    problem: ZeroOneProblem, solver: str, left: Callable[[], float]
) -> Iterator[ZeroOneResult]:
    plain, balanced = np.ones(problem.n_rows), 1 / (1 + problem.y * problem.y.mean())
    for weights, widths in ((plain, RAMP_WIDTHS), (balanced, (1.0, 0.5)), (8 * balanced, (0.5,))):
        yield (start := solve_hinge(problem, solver, left(), problem.c * weights))
        yield solve_ramp(problem, solver, left(), start, widths)
