"""Judge an answer to an L0/1 model. Pass needs verified multipliers; fail, a better point."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from svmproblems import GlobalInterval, Status, ZeroOneProblem
from svmproblems.validation import Array
from svmproblems.witness import Witness
from svmproblems.zero_one_records import MARGIN_TOLERANCE, ZeroOneResult
from verify.audits import answers, grades
from verify.audits.claims import objective_check
from verify.audits.grades import Stationarity
from verify.audits.intervals import Watcher
from verify.audits.references import DEFAULT_TIME_LIMIT, References
from verify.audits.verdicts import Audit, Check, Verdict
from verify.audits.zero_one_evidence import PatternEvidence
from verify.audits.zero_one_global import TreeSearch, enclose
from verify.certificates import zero_one as certificates
from verify.certificates.zero_one import ZeroOnePoint

ZeroOneAnswer = ZeroOneResult | ArrayLike

_WIDEST_MARGIN = 1e-2
_NEAR_MISS = 1e-3


def audit_zero_one(
    problem: ZeroOneProblem,
    answer: ZeroOneAnswer,
    *,
    tolerance: float = 1e-6,
    solver: str | None = "CLARABEL",
    time_limit: float | None = DEFAULT_TIME_LIMIT,
    exact: float | None = None,
    candidates: Sequence[ZeroOneAnswer] = (),
    search: TreeSearch | None = None,
    progress: Watcher | None = None,
) -> Audit:
    """Whether the answer is a local minimiser, and so a KKT and P-stationary point, and how good.

    This judges the point alone. The finish makes any point pass, so `audit_admm` judges the ADMM.

    Args:
        answer: a result, or (w, b) as one vector.
        tolerance: for the residuals, as a share of the norm's term. Above 1e-6 it also widens the
            band in which a row is on the margin, up to 1e-2.
        solver: the CVXPY reference for the fixed pattern; None calls none. If it falls short, the
            surest for this norm steps in, and then a method in rational arithmetic.
        time_limit: seconds for all those solves together.
        exact: seconds for enclosing the global optimum.
        candidates: other results or points, to be recounted and used as better points.
        search, progress: who proposes a tree for `exact`, and who is told how far it has come.
            Without a search, there is only the mixed-integer model's claim.
    """
    tolerance = answers.checked_tolerance(tolerance)
    coefficients = coefficients_of(problem, answer)
    point = ZeroOnePoint(problem, coefficients, margin_band(tolerance))
    if not (np.isfinite(coefficients).all() and np.isfinite(point.u).all()):
        bad = int(np.count_nonzero(~np.isfinite(np.append(coefficients, point.u))))
        check = Check("the coefficients and margins are finite", "", bad, 0, Verdict.FAIL)
        grade = str(Stationarity.NOT_STATIONARY)
        return Audit(subject=point.term.subject, checks=(check,), objective=math.nan, grade=grade)

    evidence = PatternEvidence(point, tolerance, References(solver, time_limit))
    if isinstance(answer, ZeroOneResult) and answer.rho is not None:
        evidence.offer_multipliers(answers.vector("rho", answer.rho, problem.n_rows), answer.solver)
    for candidate in candidates:
        evidence.offer_point(coefficients_of(problem, candidate))
    evidence.settle()
    claimed, tree_checks, tree_notes = (
        (None, [], []) if exact is None else enclose(evidence, exact, search, progress)
    )
    best = evidence.best
    interval = grades.vetted(claimed, best.coefficients, best.objective, _slack(evidence))
    better = evidence.refutation or (best if evidence.is_beaten else None)

    checks = [*_claims(point, answer, tolerance), *_local_checks(evidence)]
    checks += [*_reference_checks(evidence), *_quality_checks(evidence, claimed), *tree_checks]
    constant = certificates.best_constant(problem).objective
    facts = {
        point.term.symbol: point.norm,
        "rows inside the margin": int(point.lost.sum()),
        "rows on the margin": int(point.active.sum()),
        "objective of the constant classifier": constant,
    }
    if evidence.is_stationary:
        facts["γ*"] = evidence.certificate.gamma
    return Audit(
        subject=point.term.subject,
        checks=tuple(checks),
        objective=point.objective,
        lower_bound=None if interval is None else interval.verified,
        better_point=None if better is None else better.coefficients,
        witness=Witness(
            point=coefficients,
            multipliers=evidence.certificate.rho,
            lower=evidence.certificate.lower,
            source=evidence.source,
        ),
        grade=_grade(evidence, interval),
        interval=interval,
        references=tuple(evidence.references.runs),
        facts=facts,
        notes=(*tree_notes, *_notes(evidence, constant)),
    )


def margin_band(tolerance: float) -> float:
    """How far inside the margin a row may lie and still be kept."""
    return float(np.clip(tolerance, MARGIN_TOLERANCE, _WIDEST_MARGIN))


def coefficients_of(problem: ZeroOneProblem, answer: ZeroOneAnswer) -> Array:
    given = answer.coefficients if isinstance(answer, ZeroOneResult) else answer
    return answers.vector("the answer", given, problem.n_coefficients)


def _slack(evidence: PatternEvidence) -> float:
    """A recount keeps rows that are just inside the margin, and so may undercut a true bound."""
    return max(evidence.tolerance, 1.001 * evidence.point.term.power * evidence.point.margin)


def _claims(point: ZeroOnePoint, answer: ZeroOneAnswer, tolerance: float) -> list[Check]:
    """A result's own status and objective. Plain coefficients claim nothing."""
    if not isinstance(answer, ZeroOneResult):
        return []
    # The solver cannot know that this audit's tolerance has widened the margin.
    recounts = certificates.objective(point.problem, point.coefficients), point.objective
    nearer = min(recounts, key=lambda recounted: abs(answer.objective - recounted))
    checks = [objective_check(answer.objective, nearer, 0.0, tolerance, point.term.equation)]
    if answer.status is not Status.CONVERGED:
        iterations = answer.admm.iterations if answer.admm else 0
        checks.append(Check.converged(answer.solver, answer.status, iterations))
    return checks


def _local_checks(evidence: PatternEvidence) -> list[Check]:
    """Three statements of one fact, so they share a verdict."""
    certificate, tolerance, point = evidence.certificate, evidence.tolerance, evidence.point
    verdict, note, term = Verdict.PASS, "", point.term
    if refutation := evidence.refutation:
        verdict = Verdict.FAIL
        note = f"{term.symbol} is {point.norm:.9g}, but {refutation.norm:.9g} keeps the same rows"
    elif not evidence.is_stationary:
        verdict = Verdict.INCONCLUSIVE
        remedy = Status.TIME_LIMIT.remedy if evidence.out_of_time else Status.INACCURATE.remedy
        note = f"no multipliers fit, and no better point is in hand: {remedy}"
    name = f"least {term.symbol} for its pattern: certified gap"
    return [
        Check(name, term.equation, certificate.gap, tolerance, verdict, note),
        Check("KKT conditions", term.kkt, certificate.kkt, tolerance, verdict),
        Check("P-stationarity", term.p_stationary, certificate.prox, tolerance, verdict),
    ]


def _reference_checks(evidence: PatternEvidence) -> list[Check]:
    """The reference's most damaging point counts, whatever the certificate makes of it."""
    point, term = evidence.point, evidence.point.term
    if disputed := evidence.disputed_rows:
        name, note = "CVXPY keeps the same rows", "it and the certificate count differently"
        return [Check(name, term.equation, disputed, 0, Verdict.INCONCLUSIVE, note)]
    if not evidence.opinions:
        return []
    opinion, tolerance = max(evidence.opinions, key=lambda each: each.saving), evidence.tolerance
    verdict, note = Verdict.PASS, ""
    if opinion.saving > tolerance and evidence.refutation:
        verdict = Verdict.FAIL
    elif opinion.saving > tolerance:
        verdict = Verdict.INCONCLUSIVE
        note = f"by its own count {opinion.solver} has a better point, which is not confirmed"
    elif not math.isclose(opinion.norm, point.norm, rel_tol=2 * term.power * point.margin):
        note = (
            f"{opinion.solver} gave {term.symbol} = {opinion.norm:.9g}, but by its own count that "
            "point does not keep the same rows for less"
        )
    name = f"CVXPY's fixed-pattern {term.program} finds no smaller {term.symbol}"
    return [Check(name, term.equation, max(0.0, opinion.saving), tolerance, verdict, note)]


def _quality_checks(
    evidence: PatternEvidence, interval: GlobalInterval | None
) -> tuple[Check, ...]:
    point, tolerance = evidence.point, evidence.tolerance
    checks = grades.quality_checks(
        point.term.equation,
        trivial=point.is_trivial,
        objective=point.objective,
        best_known=evidence.best.objective,
        interval=interval,
        tolerance=tolerance,
        slack=_slack(evidence),
    )
    closed = interval is not None and grades.excess(point.objective, interval.lower) <= tolerance
    unopposed = all(check.verdict is Verdict.PASS for check in checks)
    if point.is_trivial and unopposed and not (evidence.searched or closed):
        note = "w = 0 is stationary on any data, and the search for a better point did not finish"
        name = "a better point than this constant classifier was sought"
        return (Check(name, point.term.equation, math.nan, tolerance, Verdict.INCONCLUSIVE, note),)
    return checks


def _grade(evidence: PatternEvidence, interval: GlobalInterval | None) -> str:
    stationarity, detail = Stationarity.UNSETTLED, ""
    if evidence.refutation:
        stationarity = Stationarity.NOT_STATIONARY
    elif evidence.is_stationary:
        stationarity = Stationarity.LOCAL_MINIMISER
        relation = "=" if evidence.gamma_is_largest else "≥"
        detail = f"P-stationary, γ* {relation} {evidence.certificate.gamma:.3g}"
    return grades.grade(
        stationarity,
        trivial=evidence.point.is_trivial,
        objective=evidence.point.objective,
        interval=interval,
        tolerance=evidence.tolerance,
        detail=detail,
    )


def _notes(evidence: PatternEvidence, constant: float) -> list[str]:
    point, task, notes = evidence.point, evidence.task, []
    tries = [f"{run.solver}: {run.status}" for run in evidence.references.runs if run.task == task]
    if tries and not evidence.opinions:
        notes.append(
            f"CVXPY gave no point for {task} ({'; '.join(tries)}), "
            "so the verdict rests on the certificate alone."
        )
    near = point.u[point.lost & (point.problem.costs > 0) & (point.u < _NEAR_MISS)]
    if len(near) and not evidence.is_stationary:
        notes.append(
            f"Rows that miss the margin by at most {near.max():.1e} are charged in full "
            f"({len(near)} do). Finish with {task}, save more digits, or raise the tolerance."
        )
    if point.objective > constant * (1 + evidence.tolerance):
        notes.append(f"The constant classifier is better: its objective is {constant:.6g}.")
    elif evidence.is_stationary and evidence.is_beaten:
        notes.append(f"It is not global: a point with {evidence.best.objective:.6g} is known.")
    return notes
