"""Each penalty Σ slope_j |w_j| − h(w): its value, and the subgradient of h that DCA takes."""

import numpy as np

from svmproblems import terms
from svmproblems.validation import Array

PENALTIES = terms.Registry["SolverPenalty"]("DCA")


class SolverPenalty:
    def __init__(self, record: terms.Penalty) -> None:
        self.slope, self.lam = record.slope, record.lam

    def value(self, t: Array) -> float:
        """The penalty at |w| = t."""
        raise NotImplementedError

    def w_bar(self, w: Array, favour: Array | float = 0.0) -> Array:
        """(17). At a kink, |w_j| counts as larger by the tiny share `favour`_j, of either sign."""
        raise NotImplementedError


@PENALTIES.implements(terms.L1, terms.NoPenalty)
class L1(SolverPenalty):
    def value(self, t: Array) -> float:
        return float(self.slope @ t)

    def w_bar(self, w: Array, favour: Array | float = 0.0) -> Array:
        return np.zeros(len(w))


@PENALTIES.implements(terms.Capped)
class Capped(SolverPenalty):
    def value(self, t: Array) -> float:
        return float(np.minimum(self.slope * t, self.lam).sum())

    def w_bar(self, w: Array, favour: Array | float = 0.0) -> Array:
        return self.slope * np.sign(w) * (self.slope * np.abs(w) > self.lam * (1 - favour))
