"""The L0/1 objective as the solvers count it."""

from algorithms.zero_one.norms import REGULARISERS
from svmproblems import ZeroOneProblem, arithmetic
from svmproblems.validation import Array
from svmproblems.zero_one_records import MARGIN_TOLERANCE


def violations(problem: ZeroOneProblem, coefficients: Array) -> Array:
    """u = e − Aw − by, accurate even where the terms cancel."""
    return 1 - problem.y * arithmetic.affine(problem.X, coefficients[:-1], coefficients[-1])[0]


def cost(norm: float, u: Array, costs: Array) -> float:
    """The objective from the norm's term and u. A row whose u is NaN is not kept."""
    return float(norm + costs @ ~(u <= MARGIN_TOLERANCE))


def objective(problem: ZeroOneProblem, coefficients: Array) -> float:
    norm = REGULARISERS(problem.norm_term).value(coefficients[:-1])
    return cost(norm, violations(problem, coefficients), problem.costs)
