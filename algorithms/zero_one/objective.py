"""The objective (12), as the solvers count it."""

import numpy as np

from svmproblems import ZeroOneProblem, arithmetic
from svmproblems.validation import Array
from svmproblems.zero_one_records import MARGIN_TOLERANCE


def violations(problem: ZeroOneProblem, coefficients: Array) -> Array:
    """u = e − Aw − by, accurate even where the terms cancel."""
    return 1 - problem.y * arithmetic.affine(problem.X, coefficients[:-1], coefficients[-1])[0]


def cost(norm: float, u: Array, C: float) -> float:
    """(12) from ‖w‖₁ and u. A row whose u is NaN is not kept."""
    return float(norm + C * (len(u) - np.count_nonzero(u <= MARGIN_TOLERANCE)))


def objective(problem: ZeroOneProblem, coefficients: Array) -> float:
    return cost(np.abs(coefficients[:-1]).sum(), violations(problem, coefficients), problem.c)
