"""Hand a trace to the audit of its method, and say what its end means for the answer."""

import functools
from collections.abc import Callable
from dataclasses import replace
from typing import Any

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
from svmproblems.traces import DCAStep
from svmproblems.validation import Array
from verify.audits import pinning
from verify.audits.dca import audit_dca
from verify.audits.sgs_admm import audit_sgs_admm
from verify.audits.slips import Slip
from verify.audits.verdicts import Audit, Verdict
from verify.audits.zero_one_admm import audit_trace
from verify.certificates.norms import NORMS
from verify.certificates.subgradients import Subdifferential
from verify.diagnosis.cycling import find_cycle

# A wrong formula nearly always shows at once, and then the rest need not be replayed.
_FIRST_LOOK = 25
_ADMM_AUDITS: dict[Method, Callable[..., Audit]] = {
    SGS_ADMM: audit_sgs_admm,
    ZERO_ONE_ADMM: audit_trace,
    TWO_NORM_ADMM: audit_trace,
}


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
    if method_of(trace).on(problem) is not DCA:
        return trace
    return tuple(_linearised(problem, k, step) for k, step in enumerate(trace))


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
