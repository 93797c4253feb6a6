"""Hand a trace to the audit of its method, and say what its end means for the answer."""

import functools
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from svmproblems import InputError, S3VMProblem
from svmproblems.exchange import Trace
from svmproblems.method import (
    DCA,
    SGS_ADMM,
    TWO_NORM_ADMM,
    ZERO_ONE_ADMM,
    Method,
    last_state,
    method_of,
)
from svmproblems.traces import DCAStep, Transition
from svmproblems.validation import Array
from verify.audits import pinning
from verify.audits.dca import audit_dca
from verify.audits.sgs_admm import audit_sgs_admm
from verify.audits.slips import Slip
from verify.audits.verdicts import Audit, Verdict
from verify.audits.zero_one_admm import audit_trace
from verify.certificates.norms import NORMS
from verify.certificates.sgs_blocks import Lagrangian
from verify.certificates.subgradients import Subdifferential
from verify.checking.conventions import Notation, recognised
from verify.checking.dca_variants import as_variant
from verify.diagnosis.cycling import find_cycle

# A wrong formula nearly always shows at once, and then the rest need not be replayed.
_FIRST_LOOK = 25
_NO_HALF_STEP = (
    "The trace does not record w_half, so its exact value was used: a slip in it would be blamed "
    "on the updates that read it."
)
_ADMM_AUDITS: dict[Method, Callable[..., Audit]] = {
    SGS_ADMM: audit_sgs_admm,
    ZERO_ONE_ADMM: audit_trace,
    TWO_NORM_ADMM: audit_trace,
}


class Replayed(NamedTuple):
    """A trace in the paper's notation, its audit, and the notation that it was found to have."""

    trace: Trace
    audit: Audit
    notation: Notation


def replayed(problem: Any, given: Trace, *, tolerance: float, **references: Any) -> Replayed:
    """As it stands or, if that fails, in the notation or as the variant that makes it right."""

    def judged(trace: Any) -> Audit:
        return audit_any_trace(problem, trace, tolerance=tolerance, **references)

    def wrong_blocks(trace: Trace) -> set[str]:
        try:
            return {each.block for each in judged(completed(problem, trace)).departures}
        except InputError:  # read in that order, an iterate lies on a tie
            return {"w"}

    trace, notation = completed(problem, given), Notation()
    audit = judged(trace)
    if audit.departure and method_of(trace) is DCA:
        limits = references["solver"], references["time_limit"]
        variant = as_variant(problem, trace, audit, judged, tolerance, *limits)
        audit = audit if variant is None else variant
    if audit.departure and (notation := recognised(problem, given, wrong_blocks)).notes(given):
        trace = completed(problem, notation.applied(problem, given))
        audit = judged(trace)
    notes = notation.notes(given) + [_NO_HALF_STEP] * _lacks_half_step(given)
    return Replayed(trace, replace(audit, notes=(*notes, *audit.notes)), notation)


def audit_any_trace(problem: Any, trace: Trace, *, tolerance: float, **references: Any) -> Audit:
    """`references` are for `audit_dca`. An ADMM's blocks have exact conditions, and need none."""
    if (method := method_of(trace).on(problem)) is DCA:
        return audit_dca(problem, trace, tolerance=tolerance, **references)
    replay = functools.partial(_ADMM_AUDITS[method], problem, tolerance=tolerance, solver=None)
    first = replay(trace[:_FIRST_LOOK])
    return first if first.verdict is Verdict.FAIL or len(trace) <= _FIRST_LOOK else replay(trace)


def sigmas(trace: Trace) -> list[float]:
    """With which each iteration ran. DCA has none."""
    return [each.before.sigma for each in trace if method_of(trace).parameters]


def completed(problem: Any, trace: Trace) -> Trace:
    """DCA's iterates alone settle its linearisations, unless one of them lies on a tie."""
    if _lacks_half_step(trace):
        lagrangian = Lagrangian(problem)
        return tuple(_with_half_step(lagrangian, each) for each in trace)
    if method_of(trace).on(problem) is not DCA:
        return trace
    return tuple(_linearised(problem, k, step) for k, step in enumerate(trace))


def _lacks_half_step(trace: Trace) -> bool:
    return method_of(trace) is SGS_ADMM and not np.size(trace[0].after.w_half)


def _with_half_step(lagrangian: Lagrangian, given: Transition[Any]) -> Transition[Any]:
    w_half = lagrangian.expected(given.before, "w", 1e-12)["w"].value
    states = (replace(state, w_half=w_half) for state in (given.before, given.after))
    return Transition(given.iteration, *states)


def _linearised(problem: S3VMProblem, number: int, step: DCAStep) -> DCAStep:
    if step.w_bar is not None:
        return step
    at_w = Subdifferential(problem, np.nan_to_num(step.w))
    if at_w.has_ties and np.isfinite(step.w).all():
        raise InputError(
            f"iterate {number} of the trace lies on a tie, where several subgradients are right: "
            "add w_bar, eta_bar and gamma_bar to the trace"
        )
    sub = at_w.by_sign()
    return replace(step, w_bar=sub.w_bar, eta_bar=sub.eta_bar, gamma_bar=sub.gamma_bar)


def unfinished(problem: Any, trace: Trace, w: Array, replayed: Audit) -> Slip | None:
    """Why a wrong answer came of right updates, if the trace shows it."""
    if not all(c.verdict is Verdict.PASS or c.name == pinning.NAME for c in replayed.checks):
        return None
    method = method_of(trace)
    ends = method.coefficients(last_state(trace))
    at_the_end = any(np.allclose(w, end, rtol=1e-12, atol=0) for end in ends)
    said = "Every recorded update is right, and the answer is the last iterate: run it longer"
    if "u" in method.equations:  # only the 0/1 loss's hard threshold makes an ADMM cycle
        cycle = find_cycle(problem, trace)
        if cycle and (at_the_end or cycle.passes_through(w)):
            return Slip("cycling", "cycling at a fixed σ", str(cycle))
        said += f", and finish with the fixed-pattern {NORMS(problem.norm_term).program}"
    return Slip("stopped-early", "stopping early", f"{said}.") if at_the_end else None
