"""Each loss as a function of a row's shortfall, 1 − margin, by way of a slack variable."""

from abc import ABC, abstractmethod

import cvxpy as cp
import numpy as np

from svmproblems import terms
from svmproblems.validation import Array


class CvxLoss(ABC):
    def __init__(self, record: terms.Loss) -> None:
        self.record = record

    @abstractmethod
    def stated(self, shortfall: cp.Expression) -> tuple[cp.Expression, cp.Constraint]:
        """Each row's loss in a new slack, and the constraint on it, whose multiplier is μ."""

    @abstractmethod
    def value(self, shortfall: Array) -> Array: ...


LOSSES = terms.Registry[CvxLoss]("The CVXPY model")


@LOSSES.implements(terms.Hinge)
class CvxHinge(CvxLoss):
    def stated(self, shortfall: cp.Expression) -> tuple[cp.Expression, cp.Constraint]:
        slack = cp.Variable(shortfall.size, nonneg=True)
        return slack, shortfall <= slack

    def value(self, shortfall: Array) -> Array:
        return np.maximum(shortfall, 0)


@LOSSES.implements(terms.SquaredHinge)
class CvxSquaredHinge(CvxLoss):
    def stated(self, shortfall: cp.Expression) -> tuple[cp.Expression, cp.Constraint]:
        slack = cp.Variable(shortfall.size)  # its square alone keeps it from going negative
        return cp.square(slack), shortfall <= slack

    def value(self, shortfall: Array) -> Array:
        return np.maximum(shortfall, 0) ** 2


@LOSSES.implements(terms.Squares)
class CvxSquares(CvxLoss):
    def stated(self, shortfall: cp.Expression) -> tuple[cp.Expression, cp.Constraint]:
        slack = cp.Variable(shortfall.size)
        return cp.square(slack), shortfall == slack

    def value(self, shortfall: Array) -> Array:
        return shortfall**2
