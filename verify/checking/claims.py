"""The objective and the assignment that an answer states, against its coefficients."""

import math
from dataclasses import replace
from decimal import Decimal

import numpy as np

from svmproblems import Problem
from svmproblems.exchange import Answer
from svmproblems.models import model_of
from svmproblems.validation import Array
from verify.audits.claims import objective_check
from verify.audits.verdicts import Audit, Check, Verdict
from verify.models import rules_for

# A whole number is taken to show at least this many digits: 20 is not 20.4, rounded.
_FEWEST_DIGITS = 3


def audit_claims(
    problem: Problem, w: Array, answer: Answer, recounted: float, tolerance: float
) -> Audit | None:
    """None if the answer claims nothing. `recounted` is the objective at w."""
    checks = []
    if answer.objective is not None:
        checks.append(_objective(problem, w, answer.objective, recounted, tolerance))
    if answer.assignment is not None:
        checks += rules_for(problem).assignment_checks(w, answer.assignment)
    return Audit(subject="what the answer states", checks=tuple(checks)) if checks else None


def _objective(problem: Problem, w: Array, claimed: float, truth: float, tolerance: float) -> Check:
    equation = model_of(problem).equation(problem)
    truth, noise = rules_for(problem).stated_objective(w, claimed, truth)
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
