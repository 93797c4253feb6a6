"""Each penalty as Σ slope_j |w_j| − h(w)."""

from abc import ABC, abstractmethod

import cvxpy as cp
import numpy as np

from svmproblems import terms
from svmproblems.validation import Array


class CvxPenalty(ABC):
    def __init__(self, record: terms.Penalty) -> None:
        self.record, self.slope = record, record.slope

    @abstractmethod
    def h(self, w: cp.Expression) -> cp.Expression:
        """The convex function that is subtracted, up to a constant."""

    @abstractmethod
    def steepness(self, t: Array) -> Array:
        """|w̄| for a subgradient w̄ of h at |w| = t."""

    @abstractmethod
    def value(self, t: Array) -> float:
        """The penalty at |w| = t, with no terms that cancel."""


PENALTIES = terms.Registry[CvxPenalty]("The CVXPY model")


@PENALTIES.implements(terms.L1, terms.NoPenalty)
class CvxL1(CvxPenalty):
    def h(self, w: cp.Expression) -> cp.Expression:
        return cp.Constant(0.0)

    def steepness(self, t: Array) -> Array:
        return np.zeros(len(t))

    def value(self, t: Array) -> float:
        return float(self.slope @ t)


@PENALTIES.implements(terms.Capped)
class CvxCapped(CvxPenalty):
    def h(self, w: cp.Expression) -> cp.Expression:
        cap = self.record.lam * (self.slope > 0)
        return cp.sum(cp.maximum(cap, cp.multiply(self.slope, cp.abs(w))))

    def steepness(self, t: Array) -> Array:
        return np.where(self.slope * t > self.record.lam, self.slope, 0.0)

    def value(self, t: Array) -> float:
        return float(np.minimum(self.slope * t, self.record.lam).sum())
