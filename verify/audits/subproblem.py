"""Judge an answer to (18). Pass needs a verified gap, and fail needs a better point in hand."""

from collections.abc import Sequence

import numpy as np

from svmproblems import Subproblem, SubproblemResult
from verify.audits import answers
from verify.audits.answers import S3VMAnswer
from verify.audits.s3vm_references import S3VMReferences
from verify.audits.verdicts import Audit, Check, Verdict
from verify.certificates.gap import Bracket
from verify.certificates.kkt import kkt_residuals
from verify.certificates.s3vm import Enclosure

SUBJECT = "the subproblem (18)"


def gap_check(name: str, equation: str, bracket: Bracket, objective: Enclosure) -> Check:
    """The three-way verdict. Its value is the certified gap, or for a fail the proven excess."""
    tolerance = bracket.tolerance
    if (excess := bracket.excess(objective)) > tolerance:
        note = (
            f"the objective is {objective.value:.10g}, "
            f"but {bracket.point_source} has {bracket.best.value:.10g}"
        )
        if bracket.point is not None and bracket.point.dtype == object:
            note += ", at coefficients that doubles cannot hold: standardise the columns"
        return Check(name, equation, excess, tolerance, Verdict.FAIL, note)
    if (gap := bracket.gap(objective)) <= tolerance and bracket.witness:
        note = f"bound verified from the multipliers of {bracket.witness.source}"
        return Check(name, equation, gap, tolerance, Verdict.PASS, note)
    note = "no multipliers close the gap, and no better point is in hand"
    if bracket.refuted:
        note = "a point in hand lies below a bound, so the certificate cannot be trusted here"
    return Check(name, equation, gap, tolerance, Verdict.INCONCLUSIVE, note)


def audit_subproblem(
    sub: Subproblem,
    answer: S3VMAnswer,
    tolerance: float,
    references: S3VMReferences,
    candidates: Sequence[S3VMAnswer] = (),
) -> Audit:
    w = answers.coefficients(answer, sub.problem.n_coefficients)
    if not np.isfinite(w).all():
        return answers.not_finite(SUBJECT, answer, w)
    bracket = Bracket(sub, tolerance)
    objective = bracket.offer("the answer", w)
    answers.offer_all(bracket, [answer, *candidates])
    references.settle(bracket, objective, SUBJECT)

    check = gap_check("relative duality gap", "(18)", bracket, objective)
    claims = answers.objective_checks(answer, "(18)", objective, tolerance)
    facts = {}
    mu = answer.mu if isinstance(answer, SubproblemResult) and bracket.fits(answer.mu) else None
    if mu is None and bracket.witness:
        mu = bracket.witness.multipliers
    if mu is not None:
        facts = {f"KKT residual of {k}": value for k, value in kkt_residuals(sub, w, mu).items()}
    return Audit(
        subject=SUBJECT,
        checks=(*answers.status_checks(answer), check, *claims),
        objective=objective.value,
        lower_bound=bracket.lower,
        witness=bracket.witness,
        better_point=bracket.point if check.verdict is Verdict.FAIL else None,
        references=tuple(references.runs),
        facts=facts,
    )
