"""Try the usual slips on coefficients that failed, cheapest first."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from cvxmodels import backends
from cvxmodels.sizes import first_iteration_seconds
from svmproblems import Problem, S3VMProblem, Subproblem, ZeroOneProblem
from svmproblems.errors import UnsupportedError
from svmproblems.validation import Array
from verify.audits.slips import Slip, distinct
from verify.audits.verdicts import Audit
from verify.certificates import s3vm, zero_one
from verify.certificates.subgradients import Subdifferential
from verify.diagnosis import lifted, neighbours
from verify.diagnosis.allowance import allowance
from verify.diagnosis.models import Explainer
from verify.diagnosis.readings import plane_readings, rounding, surface_readings
from verify.models.dispatch import audit

# The tolerance at which a reading of an answer to a nonconvex model counts as stationary.
_LOOSE = 1e-5
# Each wrong model costs a CVXPY solve. Beyond this estimate, they would use up the time limit.
_SLOW_SOLVE = 3.0
_OPTIMAL, _STATIONARY = "The answer is optimal for", "The answer is a stationary point of"


@dataclass(eq=False, kw_only=True)
class Diagnosis:
    """Coefficients and the audit that failed them.

    Attributes:
        sigma: the ADMM's σ, if the trace or the case gives one.
        matrices: the case's own, if they differ from the definitions.
        too_large: whether some slips were left out, for lack of memory or time.
    """

    problem: Any
    w: Array
    failed: Audit
    tolerance: float
    solver: str
    time_limit: float | None
    sigma: float | None = None
    matrices: Mapping[str, Array] = field(default_factory=dict)
    too_large: bool = False

    def __post_init__(self) -> None:
        self.seconds_left = backends.countdown(self.time_limit)

    @property
    def complete(self) -> bool:
        """Whether every slip was tried."""
        return not self.too_large and self.seconds_left() > 0

    def passes(self, problem: Problem, w: Array, at_most: float = _LOOSE) -> bool:
        """By a margin that rules out a near miss of the failed audit."""
        tolerance = min(at_most, allowance(max(check.value for check in self.failed.checks)))
        left = self.seconds_left()
        return bool(audit(problem, w, tolerance=tolerance, solver=self.solver, time_limit=left))


@np.errstate(all="ignore")
def explain_subproblem(d: Diagnosis) -> list[Slip]:
    sub: Subproblem = d.problem
    assert d.failed.better_point is not None
    best, ours = (s3vm.subproblem_objective(sub, w) for w in (d.failed.better_point, d.w))

    def is_right(w: Array) -> bool:
        return s3vm.subproblem_objective(sub, w) <= best * (1 + allowance(ours / best - 1))

    def solves(other: Subproblem) -> bool:
        return not s3vm.is_trivial(other.problem, d.w) and d.passes(other, d.w, math.inf)

    found = _misread(d, surface_readings(sub.problem, d.w), is_right)
    nearby = _solved(neighbours.by_loss_norm_or_weights(sub, _OPTIMAL), solves)
    found = _with_other_models(d, found, sub, nearby, whole=False)
    if not (found or d.too_large) and _is_critical(d, sub.problem, d.w):
        evidence = (
            "The answer is a critical point of the whole S3VM (11), but this case poses the "
            "convex subproblem (18) at its own w_bar, eta_bar and gamma_bar."
        )
        return [Slip("whole-model", "the whole S3VM solved in place of (18)", evidence)]
    return found


@np.errstate(all="ignore")
def explain_s3vm(d: Diagnosis) -> list[Slip]:
    problem: S3VMProblem = d.problem
    ours = s3vm.objective(problem, d.w)

    def is_right(w: Array) -> bool:
        return s3vm.objective(problem, w) < ours and _is_critical(d, problem, w)

    def solves(other: S3VMProblem) -> bool:
        passed = not s3vm.is_trivial(other, d.w) and d.passes(other, d.w, math.inf)
        return passed and not d.passes(problem, d.w, math.inf)

    found = _misread(d, surface_readings(problem, d.w), is_right)
    nearby = _solved(neighbours.by_loss_norm_or_weights(problem, _STATIONARY), solves)
    found = _with_other_models(
        d, found, Subdifferential(problem, d.w).by_sign(), nearby, whole=True
    )
    if found or d.too_large:
        return found
    return list(_solved(neighbours.by_penalty(problem, _STATIONARY), solves))


@np.errstate(all="ignore")
def explain_zero_one(d: Diagnosis) -> list[Slip]:
    problem: ZeroOneProblem = d.problem
    ours = zero_one.objective(problem, d.w)

    def is_right(w: Array) -> bool:
        return zero_one.objective(problem, w) < ours and _is_local_minimiser(d, problem, w)

    def solves(other: ZeroOneProblem) -> bool:
        return _is_local_minimiser(d, other, d.w) and not _is_local_minimiser(d, problem, d.w)

    found = _misread(d, plane_readings(d.w), is_right) or list(_other_programs(d, problem))
    return found or list(_solved(neighbours.by_loss_norm_or_weights(problem, _STATIONARY), solves))


EXPLAIN = {"subproblem": explain_subproblem, "s3vm": explain_s3vm, "l01": explain_zero_one}


def _misread(
    d: Diagnosis, readings: Iterable[tuple[Slip, Array]], is_right: Callable[[Array], bool]
) -> list[Slip]:
    """Of readings that mean the same coefficients, the first."""
    found, met = [], [d.w]
    for slip, meant in readings:
        if not any(np.array_equal(meant, other) for other in met):
            met.append(meant)
            found += [slip] * is_right(meant)
    return found


def _solved(nearby: neighbours.Neighbours, solves: Callable[[Any], bool]) -> Iterator[Slip]:
    """The neighbouring models under whose own audit the answer passes, one for each slip."""
    named = set()
    for slip, other in nearby:
        with suppress(UnsupportedError):  # a user's own term may lack a class in some derivation
            if slip.key not in named and solves(other):
                named.add(slip.key)
                yield slip


def _is_critical(d: Diagnosis, problem: S3VMProblem, w: Array) -> bool:
    return not s3vm.is_trivial(problem, w) and d.passes(problem, w)


def _is_local_minimiser(d: Diagnosis, problem: ZeroOneProblem, w: Array) -> bool:
    return not zero_one.ZeroOnePoint(problem, w).is_trivial and d.passes(problem, w)


def _with_other_models(
    d: Diagnosis, misread: list[Slip], sub: Subproblem, nearby: Iterator[Slip], *, whole: bool
) -> list[Slip]:
    if misread and not d.matrices:
        return misread
    if not lifted.fits(sub.problem) or first_iteration_seconds(sub.problem) > _SLOW_SOLVE:
        d.too_large = True
        return misread
    explainer = Explainer(sub, d.w, whole=whole, solver=d.solver, time_limit=d.seconds_left())
    found = list(explainer.own_matrices(d.matrices)) if d.matrices else []
    found = found or list(explainer.digits(d.tolerance)) or list(nearby)
    found = found or explainer.wrong_models(d.sigma)
    return distinct([*misread, *found])


def _other_programs(d: Diagnosis, problem: ZeroOneProblem) -> Iterator[Slip]:
    from cvxmodels.zero_one import solve_fixed_pattern, solve_hinge

    point = zero_one.ZeroOnePoint(problem, d.w)
    if rounded := rounding(d.w):
        slip, radius = rounded
        kept = point.u <= np.abs(problem.X) @ radius[:-1] + radius[-1]
        meant = solve_fixed_pattern(problem, kept, time_limit=d.seconds_left(), near=d.w)
        if (np.abs(meant.coefficients - d.w) <= radius * (1 + 1e-3)).all():
            yield slip
            return
    hinge = solve_hinge(problem, time_limit=d.seconds_left())
    value = point.norm + problem.costs @ np.maximum(point.u, 0)
    if hinge.relaxed and not point.is_flat and abs(value / hinge.relaxed - 1) <= _LOOSE:
        evidence = (
            f"The answer minimises {point.term.symbol} + C Σ (u)+, but {point.term.equation} "
            "counts the rows with u > 0."
        )
        yield Slip("hinge-loss", "the hinge loss for the 0/1 loss", evidence)
