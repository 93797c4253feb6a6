"""Judge the L0/1-SSVM's ADMM apart from its finish: by its residuals, and block by block."""

import time
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cvxmodels import backends
from svmproblems import Status, ZeroOneProblem
from svmproblems.method import TWO_NORM_ADMM, ZERO_ONE_ADMM, usual_method
from svmproblems.traces import Transition
from svmproblems.zero_one_records import ADMMRun, Probe, ZeroOneState
from verify.audits import answers, chain, pinning
from verify.audits.blocks import block_check, departures, first_departure
from verify.audits.display import counted
from verify.audits.references import DEFAULT_TIME_LIMIT
from verify.audits.second_opinion import SecondOpinion
from verify.audits.verdicts import Audit, BlockComparison, Check, ReferenceRun, Verdict
from verify.audits.zero_one_blocks import ReplayedIteration
from verify.certificates import zero_one_admm as certificates

_SUBJECTS = {
    ZERO_ONE_ADMM: "the L0/1-SSVM's ADMM (18)",
    TWO_NORM_ADMM: "the ADMM of the ℓ2 model (9)",
}
_MOST_REFERENCE_ENTRIES = 50_000


def audit_admm(
    problem: ZeroOneProblem,
    run: ADMMRun,
    *,
    tolerance: float = 1e-6,
    residual_tolerance: float = 1e-4,
    solver: str | None = "CLARABEL",
    time_limit: float | None = DEFAULT_TIME_LIMIT,
) -> Audit:
    """The run's status, its last residuals recomputed, and its trace if it has one.

    Large residuals fail a run only if it claims to have met a tolerance that they exceed.
    """
    if (other := _of_another_norm(problem, run.state)) is not None:
        return other
    with np.errstate(all="ignore"):
        residuals = certificates.residuals(
            problem, chain.checked(usual_method(problem), problem, run.state)
        )
    largest = float(np.max(list(residuals.values())))
    check = Check.at_most("the ADMM's own residuals", "(17)", largest, residual_tolerance)
    false_claim = run.status is Status.CONVERGED and not largest <= run.tolerance * (1 + 1e-6)
    if check.verdict is Verdict.FAIL and not false_claim:
        check = replace(check, verdict=Verdict.INCONCLUSIVE)
    audit = Audit(subject=_subject(problem), checks=())
    if run.trace:
        audit = audit_trace(
            problem,
            run.trace,
            tolerance=tolerance,
            solver=solver,
            time_limit=time_limit,
            probe=run.probe,
        )
    return replace(
        audit,
        checks=(Check.converged("the ADMM", run.status, run.iterations), check, *audit.checks),
        facts={"last σ": run.state.sigma} | {f"{k} residual": x for k, x in residuals.items()},
    )


def audit_trace(
    problem: ZeroOneProblem,
    transitions: Sequence[Transition[ZeroOneState]],
    *,
    tolerance: float = 1e-6,
    solver: str | None = "CLARABEL",
    time_limit: float | None = DEFAULT_TIME_LIMIT,
    probe: Probe | None = None,
) -> Audit:
    """Compare each update with its argmin, under the variants that each `before` declares.

    `departure` is the first wrong block. Where σ changes, each state's v is scaled by its own σ.
    Right iterations that leave an update or a factor idle are inconclusive. `probe` is more
    iterations of the same solver, on any problem of this norm, which are then judged too.
    """
    tolerance = answers.checked_tolerance(tolerance)
    solver = None if solver is None else backends.require(solver, backends.QP_SOLVERS)
    if transitions and (other := _of_another_norm(problem, transitions[0].before)) is not None:
        return other
    method, ledger = usual_method(problem), pinning.Ledger(tolerance)
    steps, compared = _replay(problem, transitions, ledger)
    every, helped = steps, ""
    if probe and usual_method(probe[0]) is method and ledger.idle and not first_departure(compared):
        helped = (
            f"; {', '.join(ledger.idle)} with {counted(len(probe[1]), 'iteration')} on a probe case"
        )
        more, probed = _replay(*probe, ledger)
        every = steps + more
        compared += [replace(each, place="the probe, ") for each in probed]
    with np.errstate(all="ignore"):
        notes = list(dict.fromkeys(note for step in every for note in step.undeclared_variants()))
    departure, note = first_departure(compared), counted(len(every), "iteration")
    checks = [
        block_check(
            f"{name} update", equation, [c for c in compared if c.equation == equation], note
        )
        for name, equation in method.equations.items()
    ]
    checks += chain.chain_check(compared)
    if steps and departure is None:
        checks.append(ledger.check(problem))
        notes += ledger.notes(helped)
        notes += pinning.unit_step("η", (step.transition.before.eta for step in every))
    audit = Audit(
        subject=_subject(problem),
        checks=tuple(checks),
        departure=departure,
        departures=departures(compared),
        notes=tuple(notes),
    )
    if solver is None or not steps:
        return audit
    opinion = SecondOpinion(solver)
    run = _confirm(problem, steps, opinion, time_limit)
    checks += opinion.check("the blocks match CVXPY's argmins", "(18)")
    return replace(audit, checks=tuple(checks), references=(run,), notes=(*notes, *opinion.notes))


def _subject(problem: ZeroOneProblem) -> str:
    return _SUBJECTS[usual_method(problem)]


def _of_another_norm(problem: ZeroOneProblem, state: ZeroOneState) -> Audit | None:
    """The failure of a run of the other model's ADMM, which has other variables."""
    own = usual_method(problem)
    for other in _SUBJECTS.keys() - {own}:
        if type(state) is other.record:
            note = f"its {other.record.__name__} records are those of {_SUBJECTS[other]}"
            check = Check("the run is of this model's ADMM", "", 1.0, 0.0, Verdict.FAIL, note)
            return Audit(subject=_SUBJECTS[own], checks=(check,))
    return None


def _replay(
    problem: ZeroOneProblem,
    transitions: Sequence[Transition[ZeroOneState]],
    ledger: pinning.Ledger,
) -> tuple[list[ReplayedIteration], list[BlockComparison]]:
    """The comparisons are in the solver's order. What they pin down goes into the ledger."""
    compared: list[BlockComparison] = []
    with np.errstate(all="ignore"):
        steps = [
            ReplayedIteration(problem, transition, ledger.tolerance) for transition in transitions
        ]
        for index, step in enumerate(steps):
            pair = steps[index - 1].transition, step.transition
            compared += chain.links(usual_method(problem), *pair, ledger.tolerance) if index else ()
            compared += step.comparisons.values()
    for step in steps:
        if step.is_finite and ledger.read(step.transition.before.sigma, step.terms()):
            break
    return steps, compared


def _confirm(
    problem: ZeroOneProblem,
    steps: list[ReplayedIteration],
    opinion: SecondOpinion,
    time_limit: float | None,
) -> ReferenceRun:
    """The same blocks against CVXPY. The exact argmins need no confirmation to give a verdict."""
    task, solver = "the ADMM's blocks", opinion.solver
    if problem.X.size > _MOST_REFERENCE_ENTRIES:
        note = "too large: the exact argmins alone were used"
        return ReferenceRun(solver=solver, task=task, status=None, note=note)
    left, started = backends.countdown(time_limit), time.perf_counter()
    with np.errstate(all="ignore"):
        for step in steps:
            if step.is_finite:
                step.against_cvxpy(opinion, left)
    seconds = time.perf_counter() - started
    status = Status.INACCURATE if opinion.no_better or opinion.unsolved else Status.CONVERGED
    if opinion.unsolved and time_limit is not None and seconds >= time_limit:
        status = Status.TIME_LIMIT
    return ReferenceRun(solver=solver, task=task, status=status, seconds=seconds)
