"""The L0/1 objective as the solvers count it, and what they need to know of each norm."""

import numpy as np

from svmproblems import ZeroOneProblem, arithmetic, terms
from svmproblems.validation import Array
from svmproblems.zero_one_records import MARGIN_TOLERANCE


class Regulariser:
    """‖w‖^power / power, where ‖·‖ is `size`."""

    power: int

    def __init__(self, _: terms.Norm) -> None: ...

    def size(self, w: Array) -> float:
        raise NotImplementedError

    def dual_size(self, magnitudes: Array) -> float:
        raise NotImplementedError

    def value(self, w: Array) -> float:
        return float((np.abs(w) ** self.power).sum() / self.power)


REGULARISERS = terms.Registry[Regulariser]("The L0/1 solver")


@REGULARISERS.implements(terms.OneNorm)
class _SumOfMagnitudes(Regulariser):
    power = 1

    def size(self, w: Array) -> float:
        return self.value(w)

    def dual_size(self, magnitudes: Array) -> float:
        return float(magnitudes.max())


def violations(problem: ZeroOneProblem, coefficients: Array) -> Array:
    """u = e − Aw − by, accurate even where the terms cancel."""
    return 1 - problem.y * arithmetic.affine(problem.X, coefficients[:-1], coefficients[-1])[0]


def cost(norm: float, u: Array, costs: Array) -> float:
    """The objective from the norm's term and u. A row whose u is NaN is not kept."""
    return float(norm + costs @ ~(u <= MARGIN_TOLERANCE))


def objective(problem: ZeroOneProblem, coefficients: Array) -> float:
    norm = REGULARISERS(problem.norm_term).value(coefficients[:-1])
    return cost(norm, violations(problem, coefficients), problem.costs)
