"""`verify.audit`: one door to the audits of the three problems."""

from collections.abc import Sequence
from typing import Any

from svmproblems import Problem, validation
from verify.audits.answers import checked_tolerance
from verify.audits.intervals import Watcher
from verify.audits.references import DEFAULT_TIME_LIMIT
from verify.audits.s3vm_references import InnerSolver
from verify.audits.verdicts import Audit
from verify.models import rules_for
from verify.models.rules import AuditOptions


def audit(
    problem: Problem,
    answer: Any,
    *,
    tolerance: float = 1e-6,
    solver: str | None = "CLARABEL",
    time_limit: float | None = DEFAULT_TIME_LIMIT,
    exact: float | None = None,
    candidates: Sequence[Any] = (),
    inner_solver: InnerSolver | None = None,
    progress: Watcher | None = None,
) -> Audit:
    """Judge an answer: pass, fail or inconclusive. No solver is trusted, the references included.

    Args:
        problem: a Subproblem, an S3VMProblem or a ZeroOneProblem.
        answer: a solver's result, or plain coefficients with the intercept last.
        tolerance: the relative gap at which an answer passes.
        solver: the CVXPY reference, called only if what is in hand does not settle the verdict.
            None calls no reference.
        time_limit: seconds for all reference solves together.
        exact: seconds for enclosing a nonconvex model's global optimum. Ctrl-C ends them early.
        candidates: other results or points for the same problem, to be verified and used as
            bounds and as better points.
        inner_solver: for the S3VM, a solver of (18) to ask for such a result before CVXPY is asked.
        progress: called often during those seconds, with the interval so far.
    """
    tolerance = checked_tolerance(tolerance)
    if exact is not None:
        exact = validation.weight("the exact solver's time limit", exact, may_be_zero=True)
    options = AuditOptions(tolerance, solver, time_limit, exact, candidates, inner_solver, progress)
    return rules_for(problem).audit(answer, options)
