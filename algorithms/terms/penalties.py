"""Each penalty Σ slope_j |w_j| − h(w): its value, and the subgradient of h that DCA takes."""

from collections.abc import Callable

import numpy as np

from algorithms.lift import Mask
from svmproblems import terms
from svmproblems.validation import Array

PENALTIES = terms.Registry["SolverPenalty"]("DCA")


class SolverPenalty:
    def __init__(self, record: terms.Penalty) -> None:
        self.slope, self.lam, self.shape = record.slope, record.lam, record.shape

    def value(self, t: Array) -> float:
        """The penalty at |w| = t."""
        raise NotImplementedError

    def w_bar(self, w: Array, favour: Array | float = 0.0) -> Array:
        """(17). At a kink, |w_j| counts as larger by the tiny share `favour`_j, of either sign."""
        raise NotImplementedError

    def with_zeros_freed(self, w_bar: Array, pull: Callable[[], Array]) -> Array:
        """Where h has a kink at a zero of w: the subgradient that lets it follow its pull."""
        return w_bar


class SmoothPenalty(SolverPenalty):
    """One whose h has no kink. A subclass gives `value`, and h'(t) as `derivative`."""

    def derivative(self, t: Array) -> Array:
        raise NotImplementedError

    def w_bar(self, w: Array, favour: Array | float = 0.0) -> Array:
        return np.sign(w) * self.derivative(np.abs(w))


@PENALTIES.implements(terms.L1, terms.NoPenalty)
class L1(SmoothPenalty):
    def value(self, t: Array) -> float:
        return float(self.slope @ t)

    def derivative(self, t: Array) -> Array:
        return np.zeros(len(t))


@PENALTIES.implements(terms.Capped)
class Capped(SolverPenalty):
    def value(self, t: Array) -> float:
        return float(np.minimum(self.slope * t, self.lam).sum())

    def w_bar(self, w: Array, favour: Array | float = 0.0) -> Array:
        beyond = self.slope * np.abs(w) > self.lam * (1 - favour)
        return np.where(beyond, np.copysign(self.slope, w), 0.0)


@PENALTIES.implements(terms.SCAD)
class SCAD(SmoothPenalty):
    def value(self, t: Array) -> float:
        # Its slope stays at λ1 up to t = λ1, and then falls evenly.
        straight = np.minimum(t, self.slope)
        bent = np.minimum(t, self.shape * self.slope) - straight
        return float(self.slope @ straight + bent @ (self.slope - self.derivative(t) / 2))

    def derivative(self, t: Array) -> Array:
        return np.minimum(np.maximum(t - self.slope, 0) / (self.shape - 1), self.slope)


@PENALTIES.implements(terms.MCP)
class MCP(SmoothPenalty):
    def value(self, t: Array) -> float:
        bent = np.minimum(t, self.shape * self.slope)
        return float(bent @ (self.slope - self.derivative(t) / 2))

    def derivative(self, t: Array) -> Array:
        return np.minimum(t / self.shape, self.slope)


@PENALTIES.implements(terms.Log)
class Log(SmoothPenalty):
    def value(self, t: Array) -> float:
        return float(self.shape * (self.slope @ np.log1p(t / self.shape)))

    def derivative(self, t: Array) -> Array:
        return self.slope * (t / (t + self.shape))


@PENALTIES.implements(terms.Exp)
class Exp(SmoothPenalty):
    def value(self, t: Array) -> float:
        return float(-self.shape * (self.slope @ np.expm1(-t / self.shape)))

    def derivative(self, t: Array) -> Array:
        return -self.slope * np.expm1(-t / self.shape)


@PENALTIES.implements(terms.TopK)
class TopK(SolverPenalty):
    def value(self, t: Array) -> float:
        size = self.slope * t
        return float(size[~_largest(size, self.shape)].sum())

    def w_bar(self, w: Array, favour: Array | float = 0.0) -> Array:
        return self.slope * np.sign(w) * _largest(self.slope * np.abs(w) * (1 + favour), self.shape)

    def with_zeros_freed(self, w_bar: Array, pull: Callable[[], Array]) -> Array:
        """With fewer than k nonzero terms, the spare places go to the zeros pulled hardest."""
        spare, held = self.shape - np.count_nonzero(w_bar), (w_bar == 0) & (self.slope > 0)
        if not spare or not held.any():
            return w_bar
        force = pull() * held
        return w_bar + self.slope * np.sign(force) * _largest(np.abs(force), spare)


def _largest(size: Array, count: float) -> Mask:
    chosen = np.zeros(len(size), dtype=bool)
    chosen[np.argsort(-size, kind="stable")[: int(min(count, len(size)))]] = True
    return chosen
