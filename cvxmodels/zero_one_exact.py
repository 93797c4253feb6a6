"""The L0/1 models as mixed-integer programs, on HiGHS or SCIP, and their relaxations' bounds.

    min ‖w‖₁ (or ½‖w‖²) + Σ c_i t_i    subject to    u_i ≤ M_i t_i,    t binary

An M that is too small cuts off the optimum, and one that is too large lets rounding fake one. So
M is derived from a known objective, and the best point is polished and recounted.
"""

import math
import time
from dataclasses import replace

import cvxpy as cp
import numpy as np
from scipy.spatial.distance import cdist

from cvxmodels import backends, zero_one
from cvxmodels.zero_one_norms import norm_of
from svmproblems import GlobalInterval, InputError, Status, ZeroOneProblem, validation
from svmproblems.validation import Array

_MOST_ROWS = 2000  # the optimum on a sample of the rows is a lower bound on that of all
_LARGEST_M = 1e6  # beyond it a solver's arithmetic is no proof, so the row is left out
_SLACK = 1e-5  # a recounted objective allows rows 1e-6 inside the margin; the model does not
_CLOSED = 1e-6
_FAINT = 1e-5  # a singular value of the scaled columns below this is lost in a solver's tolerances


def big_m(problem: ZeroOneProblem, upper: float) -> Array:
    """A bound on each u_i at any point that costs at most `upper` and keeps rows of both classes.

    Say that it gives up row i and its neighbours up to j, the nearest kept row of its class, at a
    cost of S. Then the norm's term is at most upper − S, and u_i ≤ u_i − u_j ≤ ‖w‖ ‖x_i − x_j‖, the
    last in the dual norm. M_i is the largest such product over j.
    """
    M, norm = np.zeros(problem.n_rows), norm_of(problem)
    for rows in (problem.y < 0, problem.y > 0):
        distances = cdist(problem.X[rows], problem.X[rows], norm.metric)
        np.fill_diagonal(distances, -1.0)
        order = np.argsort(distances, axis=1)
        radii = norm.radius(upper - np.cumsum(problem.costs[rows][order], axis=1)[:, :-1])
        M[rows] = (np.take_along_axis(distances, order[:, 1:], 1) * radii).max(axis=1, initial=0)
    return M


def _bound(
    problem: ZeroOneProblem, upper: float, nodes: int, time_limit: float
) -> tuple[float, Array, Status]:
    """The big-M model's lower bound, point and status. With 0 nodes to branch on, t is relaxed."""
    binary, norm = nodes > 0, norm_of(problem)
    if len(sample := np.flatnonzero(problem.costs)) > _MOST_ROWS:
        by_class = sample[np.argsort(problem.y[sample], kind="stable")]
        sample = by_class[np.linspace(0, len(sample) - 1, _MOST_ROWS).astype(int)]
    problem = replace(problem, X=problem.X[sample], y=problem.y[sample], c=problem.costs[sample])
    # A point that keeps no row of some class costs at least as much as the better constant.
    upper = min(upper, zero_one.recount(problem, zero_one.best_constant(problem)))
    M = big_m(problem, upper * (1 + _SLACK))
    rows, radius = M <= _LARGEST_M, float(norm.radius(upper))
    if not rows.any() or _hides_a_direction(plane := zero_one.Hyperplane(problem, rows), radius):
        return 0.0, np.full(problem.n_coefficients, math.nan), Status.INACCURATE
    t = cp.Variable(int(rows.sum()), boolean=binary)
    # Tolerances are absolute. A row that costs over twice `upper` is as well not given up.
    prices = np.minimum(problem.costs[rows], 2 * upper)
    unit = prices.max()
    cost = plane.norm(unit) + (prices / unit) @ t
    constraints = [plane.u <= cp.multiply(M[rows], t), t >= 0, t <= 1]
    solver, cutoff = _solver(problem, binary), upper * (1 + _SLACK) / unit
    options: dict[str, float] = {}
    if solver == "SCIP":  # it has no option for a cutoff
        constraints.append(cost <= cutoff)
        options = {"limits/totalnodes": nodes}
    elif binary:
        options = {"objective_bound": cutoff, "mip_max_nodes": nodes}
    outcome = backends.solve(
        cp.Problem(cp.Minimize(cost), constraints), solver, time_limit, options
    )
    if outcome.infeasible:  # no point that keeps both classes is as good as `upper`
        return upper, plane.coefficients, Status.CONVERGED
    if binary:
        value = outcome.bound
    else:
        value = float(cost.value) if outcome.status is Status.CONVERGED else 0.0
    return float(np.clip(unit * (value - norm.noise), 0, upper)), plane.coefficients, outcome.status


def _solver(problem: ZeroOneProblem, binary: bool) -> str:
    norm = norm_of(problem)
    return backends.require(norm.mixed_integer_solver if binary else norm.solver)


def _hides_a_direction(plane: zero_one.Hyperplane, radius: float) -> bool:
    """Whether affordable weights can move the margins along what a solver takes for nothing."""
    reach = radius * plane.size
    cheap = plane.columns[:, reach > 1 / _FAINT]
    values = np.linalg.svd(np.column_stack([cheap, np.ones(len(cheap))]), compute_uv=False)
    return bool(((values < _FAINT) & (values * reach.max() > _CLOSED)).any())


def big_m_bound(
    problem: ZeroOneProblem,
    time_limit: float | None = None,
    start: Array | None = None,
) -> GlobalInterval:
    """The weak lower bound that 0 ≤ t ≤ 1 gives. A good `start` tightens M, and so the bound."""
    started, left = time.perf_counter(), backends.countdown(time_limit)
    best = _best(problem, [zero_one.best_constant(problem), *_given(problem, start)])
    upper = zero_one.recount(problem, best)
    lower, _, status = _bound(problem, upper, 0, left())
    return _interval(problem, lower, best, status, started, _solver(problem, binary=False))


def solve_zero_one_exact(
    problem: ZeroOneProblem,
    time_limit: float = 60.0,
    start: Array | None = None,
    max_nodes: int = 2**31 - 1,
) -> GlobalInterval:
    """An interval that holds the global optimum, closed if the time allows.

    Its lower end is its solver's claim, and is not verified.

    `start` is any known point, intercept last. It is recounted, not trusted. `max_nodes` limits
    the branching in a way that repeats from run to run, as seconds do not.
    """
    if time_limit is None or not math.isfinite(time_limit):
        raise InputError("the exact solver needs a finite time limit")
    started, left = time.perf_counter(), backends.countdown(time_limit)
    points, solver = _given(problem, start), _solver(problem, binary=True)
    if time_limit == 0:
        return _interval(problem, 0.0, next(iter(points), None), Status.TIME_LIMIT, started, solver)
    points.append(zero_one.search(problem, time_limit=left() / 4).coefficients)
    upper = zero_one.recount(problem, _best(problem, points))
    # The rest of the time is for polishing.
    seconds = left() - min(left() / 20, 0.5)
    lower, point, status = _bound(problem, upper, max_nodes, seconds)
    if np.isfinite(point).all():
        points += [zero_one.polish(problem, point, time_limit=left()).coefficients, point]
    interval = _interval(problem, lower, _best(problem, points), status, started, solver)
    if interval.upper - interval.lower <= _CLOSED * interval.upper:
        status = Status.CONVERGED
    elif status is Status.CONVERGED:
        status = Status.INACCURATE
    return _interval(problem, lower, interval.coefficients, status, started, solver)


def _given(problem: ZeroOneProblem, start: Array | None) -> list[Array]:
    return [] if start is None else [validation.vector("start", start, problem.n_coefficients)]


def _best(problem: ZeroOneProblem, points: list[Array]) -> Array:
    finite = (point for point in points if np.isfinite(point).all())
    return min(finite, key=lambda point: zero_one.recount(problem, point))


def _interval(
    problem: ZeroOneProblem,
    lower: float,
    point: Array | None,
    status: Status,
    started: float,
    solver: str,
) -> GlobalInterval:
    upper = math.inf if point is None else zero_one.recount(problem, point)
    if lower > upper * (1 + _SLACK):  # a point in hand refutes the solver
        lower, status = 0.0, Status.INACCURATE
    return GlobalInterval(
        lower=min(lower, upper),
        upper=upper,
        coefficients=point,
        status=status,
        solver=solver,
        seconds=time.perf_counter() - started,
    )
