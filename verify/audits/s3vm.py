"""Judge an answer to the whole S3VM (11): is it critical, a local minimiser, trivial, global?"""

import dataclasses
import functools
from collections.abc import Callable, Sequence

import numpy as np

import cvxmodels
from cvxmodels.sizes import first_iteration_seconds
from svmproblems import GlobalInterval, S3VMProblem, S3VMResult, Subproblem
from svmproblems.validation import Array
from svmproblems.witness import Witness
from verify.audits import answers
from verify.audits.answers import S3VMAnswer
from verify.audits.claims import assignment_check
from verify.audits.grades import Stationarity, grade, quality_checks, vetted
from verify.audits.s3vm_global import Enclosed
from verify.audits.s3vm_references import S3VMReferences
from verify.audits.subproblem import gap_check
from verify.audits.verdicts import Audit, Check, Verdict
from verify.certificates import s3vm
from verify.certificates.gap import Bracket
from verify.certificates.subgradients import Subdifferential
from verify.certificates.ties import TieGame

SUBJECT = "the S3VM (11)"
_CRITICAL = "critical point: solves its own (18)"
_MOST_SUBGRADIENTS = 40


def audit_s3vm(
    problem: S3VMProblem,
    answer: S3VMAnswer,
    tolerance: float,
    references: S3VMReferences,
    candidates: Sequence[S3VMAnswer] = (),
    enclose: Callable[[Array], Enclosed] | None = None,
) -> Audit:
    """`enclose` bounds the global optimum, starting from the best point in hand."""
    w = answers.coefficients(answer, problem.n_coefficients)
    if not np.isfinite(w).all():
        return answers.not_finite(SUBJECT, answer, w, str(Stationarity.NOT_STATIONARY))
    objective, trivial = s3vm.enclose_objective(problem, w), s3vm.is_trivial(problem, w)
    at_w = Subdifferential(problem, w)
    critical, rivals, witness = _criticality(at_w, answer, candidates, tolerance, references)

    refutation = rivals[-1] if critical.verdict is Verdict.FAIL else None
    rivals += [answers.coefficients(candidate, len(w)) for candidate in candidates]
    if trivial:
        rivals += _rivals_of_a_constant(problem, references)
    interval: GlobalInterval | None = None
    notes: tuple[str, ...] = ()
    if enclose is not None:
        interval, found, notes = enclose(_best(problem, [x.astype(float) for x in (w, *rivals)]))
        rivals += found
    rival = _best(problem, [w, *rivals])
    best = s3vm.enclose_objective(problem, rival)
    beaten = objective.excess_over(best) > tolerance

    stationarity, detail = _stationarity(critical.verdict, at_w)
    value = objective.value
    claims = answers.objective_checks(answer, "(11)", objective, tolerance)
    if isinstance(answer, S3VMResult) and problem.n_unlabeled:
        claims += (assignment_check(answer.assignment, at_w),)
    quality = quality_checks(
        "(11)",
        trivial=trivial,
        objective=value,
        best_known=best.high,
        interval=interval,
        tolerance=tolerance,
    )
    interval = vetted(interval, rival, best.high, tolerance)
    if beaten:
        notes += (f"A point with the lower objective {best.value:.8g} is known.",)
    return Audit(
        subject=SUBJECT,
        checks=(*answers.status_checks(answer), critical, *claims, *quality),
        objective=value,
        lower_bound=None if interval is None else interval.verified,
        better_point=rival if beaten and refutation is None else refutation,
        witness=witness,
        grade=grade(
            stationarity,
            trivial=trivial,
            objective=objective.high,
            interval=interval,
            tolerance=tolerance,
            detail=detail,
        ),
        interval=interval,
        references=tuple(references.runs),
        facts={
            "tied rows": at_w.tied_rows,
            "tied coefficients": at_w.tied_coefficients,
            "best known objective": best.value,
        },
        notes=notes,
    )


def _criticality(
    at_w: Subdifferential,
    answer: S3VMAnswer,
    candidates: Sequence[S3VMAnswer],
    tolerance: float,
    references: S3VMReferences,
) -> tuple[Check, list[Array], Witness | None]:
    """Pass needs one subgradient for which w solves (18); fail, a point better for all of them.

    The points that were met on the way, and the last multipliers, are returned too.
    """
    game = TieGame(at_w, tolerance)
    sub, mixed = at_w.by_sign(), None
    if at_w.has_ties and isinstance(answer, S3VMResult) and answer.trace:
        sub = at_w.nearest(answer.trace[-1].w_bar, answer.trace[-1].eta_bar)
    for attempt in range(_MOST_SUBGRADIENTS):
        bracket = Bracket(sub, tolerance)
        objective = bracket.offer("the answer", at_w.w)
        if mixed is not None and game.always_beats(mixed):
            bracket.offer("a mixture of better points", mixed)
            return gap_check(_CRITICAL, "(4)", bracket, objective), game.rivals, bracket.witness
        answers.offer_all(bracket, [answer, *candidates])
        references.settle(bracket, objective, "(18) at the answer")
        check = gap_check(_CRITICAL, "(4)", bracket, objective)
        if check.verdict is Verdict.PASS and not at_w.resolved:
            note = "f overflows on some unlabeled rows"
            check = dataclasses.replace(check, verdict=Verdict.INCONCLUSIVE, note=note)
        if check.verdict is not Verdict.FAIL or bracket.point is None:
            return check, game.rivals, bracket.witness
        if game.always_beats(bracket.point):
            return check, game.rivals, bracket.witness
        if attempt == 0:
            sub = at_w.centre()
        elif references.seconds_left and (mixtures := game.mixtures()):
            sub, mixed = mixtures
        else:
            break
    note = "not a local minimiser; at its ties it may be critical for an untried subgradient"
    return (
        dataclasses.replace(check, verdict=Verdict.INCONCLUSIVE, note=note),
        game.rivals,
        bracket.witness,
    )


def _stationarity(critical: Verdict, at_w: Subdifferential) -> tuple[Stationarity, str]:
    if critical is not Verdict.PASS:
        refuted = critical is Verdict.FAIL
        return Stationarity.NOT_STATIONARY if refuted else Stationarity.UNSETTLED, ""
    if at_w.has_ties:
        ties = f"tied rows: {at_w.tied_rows}, tied coefficients: {at_w.tied_coefficients}"
        return Stationarity.CRITICAL, ties
    if not at_w.penalty.polyhedral:
        return Stationarity.STATIONARY, ""
    return Stationarity.LOCAL_MINIMISER, ""  # Theorem 4 (iii)


def _rivals_of_a_constant(problem: S3VMProblem, references: S3VMReferences) -> list[Array]:
    """Both constant classifiers, and where DCA goes from the labeled-only solution."""
    positive = np.append(np.zeros(problem.n_coefficients - 1), 1.0)
    rivals = [positive, -positive]
    if references.inner_solver is not None:
        rivals.append(references.inner_solver(Subproblem.labeled_only(problem)).w)
    run = references.ask(
        "a search for a better point",
        functools.partial(cvxmodels.solve_s3vm, problem),
        lambda run: s3vm.objective(problem, run.w),
        needs=first_iteration_seconds(problem),
    )
    return rivals if run is None else [*rivals, run.w]


def _best(problem: S3VMProblem, points: Sequence[Array]) -> Array:
    return min(points, key=lambda point: s3vm.enclose_objective(problem, point).high)
