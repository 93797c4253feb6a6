"""What a caller may hand in as an answer to the S3VM or to (18), and what can be taken from it."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from svmproblems import InputError, S3VMResult, SubproblemResult, validation
from svmproblems.validation import Array
from verify.audits.claims import objective_check
from verify.audits.verdicts import Audit, Check, Verdict
from verify.certificates.gap import Bracket
from verify.certificates.s3vm import Enclosure

S3VMAnswer = SubproblemResult | S3VMResult | ArrayLike


def vector(name: str, values: ArrayLike, length: int) -> Array:
    """A vector of the right length. NaN is let through: it is a finding, not a usage error."""
    try:
        validation.vector(name, np.nan_to_num(values), length)
    except ValueError as error:
        ragged = InputError(f"{name} must be a vector of {length} entries")
        raise (error if isinstance(error, InputError) else ragged) from None
    return np.asarray(values, dtype=float).reshape(length)


def coefficients(answer: S3VMAnswer, length: int) -> Array:
    given = answer.w if isinstance(answer, SubproblemResult | S3VMResult) else answer
    return vector("the answer", given, length)


def checked_tolerance(tolerance: float) -> float:
    if (value := validation.weight("tolerance", tolerance)) >= 1:
        raise InputError(f"tolerance is relative and must be below 1, not {value:g}")
    return value


def status_checks(answer: S3VMAnswer) -> tuple[Check, ...]:
    """Plain coefficients make no claim to have converged."""
    if isinstance(answer, SubproblemResult | S3VMResult):
        return (Check.converged(answer.solver, answer.status, answer.iterations),)
    return ()


def objective_checks(
    answer: S3VMAnswer, equation: str, objective: Enclosure, tolerance: float
) -> tuple[Check, ...]:
    """Plain coefficients claim no objective."""
    if isinstance(answer, SubproblemResult | S3VMResult):
        truth, noise = objective.value, objective.noise
        return (objective_check(answer.objective, truth, noise, tolerance, equation),)
    return ()


def not_finite(subject: str, answer: S3VMAnswer, w: Array, grade: str | None = None) -> Audit:
    """The audit of coefficients that hold NaN or infinity."""
    bad = np.flatnonzero(~np.isfinite(w))
    note = f"w[{bad[0]}] is {w[bad[0]]}"
    check = Check("the coefficients are finite", "", len(bad), 0, Verdict.FAIL, note)
    checks = (*status_checks(answer), check)
    return Audit(subject=subject, checks=checks, objective=math.nan, grade=grade)


def offer_all(bracket: Bracket, answers: Iterable[S3VMAnswer | None]) -> None:
    """Offer each answer's point and multipliers. Those of a DCA run are its last inner solve's."""
    for answer in answers:
        if isinstance(answer, S3VMResult) and answer.trace and answer.trace[-1].inner:
            bracket.offer(answer.solver, np.ravel(answer.w))
            answer = answer.trace[-1].inner
        if isinstance(answer, SubproblemResult):
            mu, v = (None if x is None else np.ravel(x) for x in (answer.mu, answer.v))
            bracket.offer(answer.solver, np.ravel(answer.w), mu, v)
        elif answer is not None:
            bracket.offer("a given point", coefficients(answer, len(bracket.sub.w_bar)))
