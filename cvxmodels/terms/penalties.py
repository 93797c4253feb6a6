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


def _bend(t: cp.Expression, slope: Array, reach: float) -> cp.Expression:
    """Σ of t²/(2 reach) up to t = reach · slope, and of its tangent from there on."""
    knee = reach * np.where(slope > 0, slope, 1.0)
    return (reach * slope**2 / 2) @ cp.huber(t / knee)


@PENALTIES.implements(terms.SCAD)
class CvxSCAD(CvxPenalty):
    def h(self, w: cp.Expression) -> cp.Expression:
        return _bend(cp.pos(cp.abs(w) - self.slope), self.slope, self.record.shape - 1)

    def steepness(self, t: Array) -> Array:
        return np.minimum(np.maximum(t - self.slope, 0) / (self.record.shape - 1), self.slope)

    def value(self, t: Array) -> float:
        a, lam1 = self.record.shape, self.slope
        t = np.minimum(t, a * lam1)
        bent = (2 * a * lam1 * t - t**2 - lam1**2) / (2 * (a - 1))
        return float(np.where(t <= lam1, lam1 * t, bent).sum())


@PENALTIES.implements(terms.MCP)
class CvxMCP(CvxPenalty):
    def h(self, w: cp.Expression) -> cp.Expression:
        return _bend(w, self.slope, self.record.shape)

    def steepness(self, t: Array) -> Array:
        return np.minimum(t / self.record.shape, self.slope)

    def value(self, t: Array) -> float:
        gamma = self.record.shape
        t = np.minimum(t, gamma * self.slope)
        return float(self.slope @ t - t @ t / (2 * gamma))


@PENALTIES.implements(terms.Log)
class CvxLog(CvxPenalty):
    def h(self, w: cp.Expression) -> cp.Expression:
        """Convex, though CVXPY's rules cannot tell."""
        t, epsilon = cp.abs(w), self.record.shape
        return self.slope @ (t - epsilon * cp.log1p(t / epsilon))

    def steepness(self, t: Array) -> Array:
        return self.slope * (t / (self.record.shape + t))

    def value(self, t: Array) -> float:
        return float(self.record.shape * self.slope @ np.log1p(t / self.record.shape))


@PENALTIES.implements(terms.Exp)
class CvxExp(CvxPenalty):
    def h(self, w: cp.Expression) -> cp.Expression:
        """Convex, though CVXPY's rules cannot tell."""
        t, epsilon = cp.abs(w), self.record.shape
        return self.slope @ (t - epsilon * (1 - cp.exp(-t / epsilon)))

    def steepness(self, t: Array) -> Array:
        return self.slope * -np.expm1(-t / self.record.shape)

    def value(self, t: Array) -> float:
        return float(self.record.shape * self.slope @ -np.expm1(-t / self.record.shape))


@PENALTIES.implements(terms.TopK)
class CvxTopK(CvxPenalty):
    def h(self, w: cp.Expression) -> cp.Expression:
        k = int(min(self.record.shape, len(self.slope)))
        return cp.sum_largest(cp.multiply(self.slope, cp.abs(w)), k)

    def steepness(self, t: Array) -> Array:
        rank = np.argsort(np.argsort(-self.slope * t, kind="stable"))
        return np.where(rank < self.record.shape, self.slope, 0.0)

    def value(self, t: Array) -> float:
        return float((self.slope - self.steepness(t)) @ t)
