"""The objective and the assignment that an answer states, against its coefficients."""

import math
from dataclasses import replace
from decimal import Decimal

import numpy as np

from svmproblems import Problem, S3VMProblem, Subproblem
from svmproblems.exchange import Answer
from svmproblems.validation import Array
from verify.audits.claims import assignment_check, objective_check
from verify.audits.verdicts import Audit, Check, Verdict
from verify.certificates import s3vm, zero_one
from verify.certificates.subgradients import Subdifferential

# A whole number is taken to show at least this many digits: 20 is not 20.4, rounded.
_FEWEST_DIGITS = 3


def audit_claims(
    problem: Problem, w: Array, answer: Answer, recounted: float, tolerance: float
) -> Audit | None:
    """None if the answer claims nothing. `recounted` is the objective at w."""
    checks = []
    if answer.objective is not None:
        checks.append(_objective(problem, w, answer.objective, recounted, tolerance))
    if answer.assignment is not None and isinstance(problem, S3VMProblem) and problem.n_unlabeled:
        checks.append(assignment_check(answer.assignment, Subdifferential(problem, w)))
    return Audit(subject="what the answer states", checks=tuple(checks)) if checks else None


def _objective(problem: Problem, w: Array, claimed: float, truth: float, tolerance: float) -> Check:
    if isinstance(problem, Subproblem):
        equation, noise = "(18)", s3vm.enclose_subproblem(problem, w).noise
    elif isinstance(problem, S3VMProblem):
        equation, noise = "(11)", s3vm.enclose_objective(problem, w).noise
    else:
        equation, noise = "(12)", 0.0
        # She cannot know that the tolerance has widened the margin within which a row is kept.
        truth = min(truth, zero_one.objective(problem, w), key=lambda x: abs(claimed - x))
    check = objective_check(claimed, truth, noise, tolerance, equation)
    if check.verdict is Verdict.PASS or not (rounding := _rounding(claimed)):
        return check
    nearest = float(np.clip(truth, claimed - rounding, claimed + rounding))
    as_rounded = objective_check(nearest, truth, noise, tolerance, equation)
    if as_rounded.verdict is Verdict.PASS:
        return replace(as_rounded, note=f"{claimed:.10g} is {truth:.10g}, saved with few digits")
    return replace(check, verdict=as_rounded.verdict)


def _rounding(value: float) -> float:
    """Half a unit in the last digit that was saved, in decimals or in single precision."""
    if value == 0 or not math.isfinite(value):
        return 0.0
    digits = Decimal(repr(float(value))).normalize()
    place = int(digits.as_tuple().exponent)
    if place >= 0:
        place = min(place, digits.adjusted() + 1 - _FEWEST_DIGITS)
    with np.errstate(over="ignore"):
        single = float(np.float32(value)) == value
    return max(10.0**place / 2, abs(value) * 2.0**-24 * single)
