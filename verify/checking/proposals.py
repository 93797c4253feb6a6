"""When to ask our own fast solver about (18). What it proposes is verified like the rest."""

from cvxmodels.sizes import first_iteration_seconds
from svmproblems import Problem, Subproblem, SubproblemResult, ZeroOneProblem
from svmproblems.problems import underlying
from verify.audits.s3vm_references import InnerSolver

# Beyond this estimate of CVXPY's first iteration, loading the compiled solver is the quicker way.
_SLOW_REFERENCE = 0.5


def fast_solver_if_large(problem: Problem) -> InnerSolver | None:
    if isinstance(problem, ZeroOneProblem):
        return None
    model = underlying(problem)
    return _solve_fast if first_iteration_seconds(model) > _SLOW_REFERENCE else None


def _solve_fast(sub: Subproblem) -> SubproblemResult:
    import algorithms

    return algorithms.solve_subproblem(sub)
