"""The L0/1-SSVM's relaxations side by side, saying which of them bound the optimum."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from cvxmodels import backends
from svmproblems import GlobalInterval, Status, ZeroOneProblem
from svmproblems.zero_one_records import ZeroOneResult
from verify.audits import grades
from verify.audits.references import DEFAULT_TIME_LIMIT
from verify.audits.verdicts import claim
from verify.audits.zero_one import ZeroOneAnswer, coefficients_of
from verify.certificates import zero_one as certificates

Bound = Literal["lower", "upper", "none"]


@dataclass(frozen=True, kw_only=True)
class Rung:
    """One model. A figure that there was no time for is NaN.

    Attributes:
        kind: the class of problem.
        value: the model's own objective.
        bound: what `value` is to the global optimum.
        objective: the L0/1 objective at the model's point. Any such figure is an upper bound.
    """

    name: str
    kind: str
    value: float
    bound: Bound
    objective: float = math.nan
    status: Status = Status.CONVERGED
    seconds: float = 0.0


def ladder(
    problem: ZeroOneProblem,
    answer: ZeroOneAnswer | None = None,
    *,
    solver: str = "CLARABEL",
    time_limit: float | None = DEFAULT_TIME_LIMIT,
    interval: GlobalInterval | None = None,
) -> tuple[Rung, ...]:
    """The constant, the convex models of CVXPY, the answer, and the lower bounds.

    The fixed pattern is the ramp's. `interval`, from an exact solve, adds its bounds.
    """
    from cvxmodels import zero_one, zero_one_exact

    left, solver = backends.countdown(time_limit), zero_one.solver_for(problem, solver)
    constant = certificates.best_constant(problem)
    program = constant.term.program
    hinge = zero_one.solve_hinge(problem, solver, left() / 2)
    ramp = zero_one.solve_ramp(problem, solver, left() / 2, hinge)
    pattern = zero_one.polish(problem, ramp.coefficients, solver, left() / 2)
    if math.isnan(ramp.objective):
        pattern = replace(pattern, status=ramp.status)

    def solved(name: str, kind: str, fit: ZeroOneResult) -> Rung:
        objective = _recount(problem, fit)
        return Rung(
            name=name,
            kind=kind,
            value=objective if fit.relaxed is None else fit.relaxed,
            bound="upper" if fit.relaxed is None else "none",
            objective=objective,
            status=fit.status,
            seconds=fit.seconds,
        )

    def given(name: str, objective: float) -> Rung:
        return Rung(name=name, kind="point", value=objective, bound="upper", objective=objective)

    rungs = [
        given("constant classifier", constant.objective),
        solved("hinge", program, hinge),
        solved(f"ramp, δ = {zero_one.RAMP_WIDTHS[-1]:g}", "DCA", ramp),
        solved("fixed pattern of the ramp", program, pattern),
    ]
    points: list[ZeroOneAnswer] = [constant.coefficients, pattern]
    if answer is not None:
        rungs.append(given("this answer", _recount(problem, answer)))
        points.append(answer)
    best = min(points, key=lambda each: np.nan_to_num(_recount(problem, each), nan=math.inf))
    relaxed = zero_one_exact.big_m_bound(problem, left(), coefficients_of(problem, best))
    least = np.nanmin([*(rung.objective for rung in rungs), interval.upper if interval else np.inf])
    rungs.append(_lower("big-M, relaxed", program, relaxed, math.nan, least))
    if interval is not None and interval.witness is not None:
        proved = replace(interval, lower=interval.verified)
        rungs.append(_lower("search over rows", "tree", proved, interval.upper, least))
    if interval is not None and not interval.is_verified:
        rungs.append(_lower("big-M, binary", f"MI{program}", interval, interval.upper, least))
    return tuple(rungs)


def _recount(problem: ZeroOneProblem, answer: ZeroOneAnswer) -> float:
    return certificates.objective(problem, coefficients_of(problem, answer))


def _lower(name: str, kind: str, interval: GlobalInterval, objective: float, least: float) -> Rung:
    """A solver's bound, unless `least`, the best objective in hand, refutes it."""
    refuted = grades.refutes(least, interval.lower)
    return Rung(
        name=f"{name} ({'verified' if kind == 'tree' else claim(interval.solver)})",
        kind=kind,
        value=0.0 if refuted else interval.lower,
        bound="lower",
        objective=objective,
        status=Status.FAILED if refuted else interval.status,
        seconds=interval.seconds,
    )
