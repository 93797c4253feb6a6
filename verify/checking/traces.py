"""Hand a trace to the audit of its method, and say what its end means for the answer."""

from dataclasses import replace

import numpy as np

from svmproblems import InputError, Problem, S3VMProblem, Subproblem, ZeroOneProblem
from svmproblems.exchange import Trace
from svmproblems.traces import DCAStep
from svmproblems.validation import Array
from verify.audits import pinning
from verify.audits.dca import audit_dca
from verify.audits.s3vm_references import InnerSolver
from verify.audits.sgs_admm import audit_sgs_admm
from verify.audits.verdicts import Audit, Verdict
from verify.audits.zero_one_admm import audit_trace
from verify.certificates.subgradients import Subdifferential
from verify.diagnosis.cycling import find_cycle
from verify.diagnosis.slips import Slip

# A wrong formula nearly always shows at once, and then the rest need not be replayed.
_FIRST_LOOK = 25


def audit_any_trace(
    problem: Problem,
    trace: Trace,
    *,
    tolerance: float,
    solver: str,
    time_limit: float | None,
    inner_solver: InnerSolver | None,
) -> Audit:
    if isinstance(problem, S3VMProblem):
        return audit_dca(
            problem,
            trace,
            tolerance=tolerance,
            solver=solver,
            time_limit=time_limit,
            inner_solver=inner_solver,
        )

    def replay(part: Trace) -> Audit:
        """An ADMM's blocks have exact optimality conditions, so no reference is needed."""
        if isinstance(problem, Subproblem):
            return audit_sgs_admm(problem, part, tolerance=tolerance, solver=None)
        return audit_trace(problem, part, tolerance=tolerance, solver=None)

    first = replay(trace[:_FIRST_LOOK])
    return first if first.verdict is Verdict.FAIL or len(trace) <= _FIRST_LOOK else replay(trace)


def completed(problem: Problem, trace: Trace) -> Trace:
    """DCA's iterates alone settle its linearisations, unless one of them lies on a tie."""
    if not isinstance(problem, S3VMProblem):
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


def unfinished(problem: Problem, trace: Trace, w: Array, replayed: Audit) -> Slip | None:
    """Why a wrong answer came of right updates, if the trace shows it."""
    if not all(c.verdict is Verdict.PASS or c.name == pinning.NAME for c in replayed.checks):
        return None
    at_the_end = _ends_at(problem, trace, w)
    cycle = find_cycle(problem, trace) if isinstance(problem, ZeroOneProblem) else None
    if cycle and (at_the_end or cycle.passes_through(w)):
        return Slip("cycling", "cycling at a fixed σ", str(cycle))
    said = "Every recorded update is right, and the answer is the last iterate: run it longer"
    if isinstance(problem, ZeroOneProblem):
        said += ", and finish with the fixed-pattern LP"
    return Slip("stopped-early", "stopping early", f"{said}.") if at_the_end else None


def _ends_at(problem: Problem, trace: Trace, w: Array) -> bool:
    """Whether these coefficients are the trace's last iterate, or its sparse copy z."""
    last = trace[-1]
    if isinstance(problem, S3VMProblem):
        ends = [last.w_next]
    elif isinstance(problem, Subproblem):
        ends = [last.after.w, last.after.z]
    else:
        ends = [np.append(end, last.after.b) for end in (last.after.w, last.after.z)]
    return any(np.allclose(w, end, rtol=1e-12, atol=0) for end in ends)
