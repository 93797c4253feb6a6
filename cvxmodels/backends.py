"""The only place that names CVXPY's solvers, tightens them, and says what their statuses mean."""

import importlib.util
import math
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from svmproblems import InputError, MissingExtraError, Status, validation

if TYPE_CHECKING:
    import cvxpy as cp


@dataclass(frozen=True)
class _Backend:
    module: str
    tightened: Mapping[str, Any]
    time_option: str | None
    iteration_option: str | None = None
    extra: str | None = None


_BACKENDS = {
    "CLARABEL": _Backend(
        "clarabel",
        {"tol_gap_abs": 1e-13, "tol_gap_rel": 1e-11, "tol_feas": 1e-11, "max_iter": 300},
        "time_limit",
        "max_iter",
    ),
    "OSQP": _Backend(
        "osqp",
        {"eps_abs": 1e-10, "eps_rel": 1e-10, "max_iter": 200_000, "polishing": True},
        "time_limit",
        "max_iter",
    ),
    "SCS": _Backend(
        "scs",
        {"eps_abs": 1e-10, "eps_rel": 1e-10, "max_iters": 200_000},
        "time_limit_secs",
        "max_iters",
    ),
    # PIQP has no clock: only its iteration limit stops it.
    "PIQP": _Backend(
        "piqp",
        {
            "eps_abs": 1e-10,
            "eps_rel": 1e-11,
            "eps_duality_gap_abs": 1e-12,
            "eps_duality_gap_rel": 1e-11,
            "max_iter": 250,
        },
        None,
        "max_iter",
        extra="bench",
    ),
    "HIGHS": _Backend(
        "highspy",
        {
            "primal_feasibility_tolerance": 1e-9,
            "dual_feasibility_tolerance": 1e-9,
            "mip_feasibility_tolerance": 1e-8,
            "mip_rel_gap": 1e-8,
            "mip_abs_gap": 0.0,
        },
        "time_limit",
    ),
    "SCIP": _Backend("pyscipopt", {"numerics/feastol": 1e-7}, "limits/time", extra="exact"),
}

# HiGHS's QP solver can hang on (18), and SCIP returns no multipliers for it.
QP_SOLVERS = ("CLARABEL", "OSQP", "SCS", "PIQP")
SOLVERS = tuple(_BACKENDS)
_HIGHS_FEASIBLE = 2


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """How a solve ended. There is no objective here: recompute it from the variables.

    Attributes:
        has_point: whether the variables hold values from this solve. If not, they hold None.
        infeasible: whether the solver says that the constraints admit no point.
        bound: a mixed-integer solver's lower bound, with the objective's constant; else -inf.
        seconds: wall-clock time, CVXPY's compilation included.
    """

    solver: str
    status: Status
    has_point: bool = False
    infeasible: bool = False
    bound: float = -math.inf
    iterations: int = 0
    seconds: float = 0.0


def installed(solver: str) -> bool:
    return importlib.util.find_spec(_BACKENDS[solver].module) is not None


def require(solver: str, among: tuple[str, ...] = SOLVERS) -> str:
    """The solver's name in capitals, or an error that says what to choose or to install."""
    name = str(solver).upper()
    validation.choice("solver", name, among)
    if (extra := _BACKENDS[name].extra) and not installed(name):
        raise MissingExtraError(f"The {name} solver", extra)
    return name


def countdown(time_limit: float | None) -> Callable[[], float]:
    """A function that gives the seconds left of a limit that starts now. None is no limit."""
    if time_limit is not None and not time_limit >= 0:
        raise InputError(f"a time limit must be zero or positive, not {time_limit}")
    end = time.perf_counter() + (math.inf if time_limit is None else time_limit)
    return lambda: max(0.0, end - time.perf_counter())


def solve(
    model: "cp.Problem",
    solver: str,
    time_limit: float | None = None,
    options: Mapping[str, Any] | None = None,
) -> Outcome:
    """Minimise `model` from cold, with `options` laid over the tightened ones.

    A solver's failure is a status, never an exception or a warning. The limit covers compilation,
    and a solver looks at the clock only between its iterations.
    """
    import cvxpy as cp

    name = require(solver)
    backend = _BACKENDS[name]
    started, left = time.perf_counter(), countdown(time_limit)
    for variable in model.variables():
        variable.value = None
    settings = {**backend.tightened, **(options or {})}

    def stopped(status: Status) -> Outcome:
        return Outcome(solver=name, status=status, seconds=time.perf_counter() - started)

    try:
        if left() > 0:
            # DPP's memory is quadratic in the rows, so parameters are compiled as constants.
            data, chain, inverse = model.get_problem_data(name, ignore_dpp=True, solver_opts={})
        # To some solvers a limit of 0 means none.
        if (seconds := left()) == 0:
            return stopped(Status.TIME_LIMIT)
        if backend.time_option and math.isfinite(seconds):
            settings[backend.time_option] = seconds
        raw = chain.solve_via_data(model, data, warm_start=False, solver_opts=dict(settings))
    except Exception as error:
        if not _is_numerical(error):
            raise
        return stopped(Status.FAILED)
    if _was_interrupted(name, raw):
        raise KeyboardInterrupt
    solution = chain.invert(raw, inverse)

    has_point = solution.status in cp.settings.SOLUTION_PRESENT
    if name == "HIGHS":  # stopped with no solution, it still returns zeros
        has_point = has_point and raw["info"].primal_solution_status == _HIGHS_FEASIBLE
    if has_point:
        model.unpack(solution)
    iterations = max(0, int(solution.attr.get(cp.settings.NUM_ITERS) or 0))
    infeasible = solution.status == cp.INFEASIBLE
    if solution.status == cp.OPTIMAL and has_point:
        status = Status.CONVERGED
    elif left() == 0 or _hit_own_clock(name, raw):
        status = Status.TIME_LIMIT
    elif backend.iteration_option and iterations >= settings[backend.iteration_option]:
        status = Status.ITERATION_LIMIT
    else:
        status = Status.INACCURATE if has_point else Status.FAILED
    bound = -math.inf
    if model.is_mixed_integer() and status is not Status.FAILED:
        bound = _branching_bound(name, raw) + float(inverse[-1][cp.settings.OFFSET])
    return Outcome(
        solver=name,
        status=status,
        has_point=has_point,
        infeasible=infeasible,
        bound=bound,
        iterations=iterations,
        seconds=time.perf_counter() - started,
    )


def _is_numerical(error: Exception) -> bool:
    """On huge numbers SCIP raises a bare Exception, and CVXPY a ValueError once they overflow."""
    import cvxpy as cp

    overflow = isinstance(error, ValueError) and "NaN" in str(error)
    return overflow or type(error) in (Exception, cp.SolverError)


def _was_interrupted(name: str, raw: Any) -> bool:
    """These three catch Ctrl-C themselves, and CVXPY would report it as a solver's error."""
    if name == "OSQP":
        return bool(raw.info.status == "interrupted")
    if name == "SCS":
        return bool(raw["info"]["status"] == "interrupted")
    return name == "SCIP" and raw["scip_status"] == "userinterrupt"


def _hit_own_clock(name: str, raw: Any) -> bool:
    if name == "HIGHS":
        return bool(raw["model_status"] == "kTimeLimit")
    return name == "SCIP" and raw["scip_status"] == "timelimit"


def _branching_bound(name: str, raw: Any) -> float:
    """The solver's own bound, which leaves out the objective's constant."""
    if name == "HIGHS":
        bound = raw["info"].mip_dual_bound if raw["info"].mip_node_count >= 0 else -math.inf
    else:
        bound = raw["model"].getDualbound()
    # Both solvers write 1e20 or infinity for "none".
    return float(bound) if abs(bound) < 1e20 else -math.inf
