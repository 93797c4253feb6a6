"""A new penalty, λ1 ε t / (ε + t) at t = |w_j|: one record and three small classes.

Each class works the mathematics out for itself, so a slip in one shows as a disagreement.

    python examples/new_penalty.py iris --model s3vm --penalty fraction
"""

import sys

import cvxpy as cp
import numpy as np

from algorithms.terms import penalties as solved
from cvxmodels.terms import penalties as declared
from svmproblems import terms
from svmproblems.validation import Array
from verify.certificates import penalties as judged


class Fractional(terms.Penalty, name="fraction"):
    shape_rule = terms.ShapeRule("ε", above=0, default=1.0)


@solved.PENALTIES.implements(Fractional)
class Solved(solved.SmoothPenalty):
    def value(self, t: Array) -> float:
        return float(self.slope @ (self.shape * t / (self.shape + t)))

    def derivative(self, t: Array) -> Array:
        return self.slope * (1 - (self.shape / (self.shape + t)) ** 2)


@declared.PENALTIES.implements(Fractional)
class Declared(declared.CvxPenalty):
    def h(self, w: cp.Expression) -> cp.Expression:
        t, epsilon = cp.abs(w), self.record.shape
        return self.slope @ (t + epsilon**2 * cp.inv_pos(epsilon + t))

    def steepness(self, t: Array) -> Array:
        return self.slope * (1 - 1 / (1 + t / self.record.shape) ** 2)

    def value(self, t: Array) -> float:
        return float(self.slope @ (t / (1 + t / self.record.shape)))


@judged.PENALTIES.implements(Fractional)
class Judged(judged.Separable):
    def value(self, t: Array) -> float:
        return float(np.sum(self.slope * self.record.shape * (t / (self.record.shape + t))))

    def relief(self, t: Array) -> Array:
        share = t / (self.record.shape + t)
        return self.slope * share * (2 - share)


if __name__ == "__main__":
    from verify.compare import COMMAND

    sys.exit(COMMAND.main(sys.argv[1:]))
