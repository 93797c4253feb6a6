"""`verify.audit`: one door to the audits of the three problems."""

from collections.abc import Sequence
from typing import Any

from svmproblems import InputError, Problem, S3VMProblem, Subproblem, ZeroOneProblem
from verify.audits.answers import checked_tolerance
from verify.audits.references import DEFAULT_TIME_LIMIT
from verify.audits.s3vm import audit_s3vm
from verify.audits.s3vm_references import InnerSolver, S3VMReferences
from verify.audits.subproblem import audit_subproblem
from verify.audits.verdicts import Audit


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
) -> Audit:
    """Judge an answer: pass, fail or inconclusive. No solver is trusted, the references included.

    Args:
        problem: a Subproblem, an S3VMProblem or a ZeroOneProblem.
        answer: a solver's result, or plain coefficients with the intercept last.
        tolerance: the relative gap at which an answer passes.
        solver: the CVXPY reference, called only if what is in hand does not settle the verdict.
            None calls no reference.
        time_limit: seconds for all reference solves together.
        exact: seconds for a mixed-integer solve that encloses a nonconvex model's global optimum.
        candidates: other results or points for the same problem, to be verified and used as
            bounds and as better points.
        inner_solver: for the S3VM, a solver of (18) to ask for such a result before CVXPY is asked.
    """
    tolerance = checked_tolerance(tolerance)
    if isinstance(problem, ZeroOneProblem):
        from verify.audits.zero_one import audit_zero_one

        return audit_zero_one(
            problem,
            answer,
            tolerance=tolerance,
            solver=solver,
            time_limit=time_limit,
            exact=exact,
            candidates=candidates,
        )
    references = S3VMReferences(solver, time_limit, inner_solver)
    if isinstance(problem, S3VMProblem):
        return audit_s3vm(problem, answer, tolerance, references, candidates, exact)
    if isinstance(problem, Subproblem):
        return audit_subproblem(problem, answer, tolerance, references, candidates)
    raise InputError(
        "the problem must be a Subproblem, an S3VMProblem or a ZeroOneProblem, "
        f"not {type(problem).__name__}"
    )
