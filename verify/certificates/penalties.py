"""The penalties, from their definitions: each one's value, and the subgradients of its h."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from svmproblems import terms
from svmproblems.validation import Array

# Values this close together count as equal.
TIE = 1e-6


class Slopes(Protocol):
    """∂h at one point, with whatever is within TIE of a tie counted as one."""

    @property
    def usual(self) -> Array:
        """The w̄ that ignores ties."""

    @property
    def ties(self) -> int:
        """The number of coefficients on which there is a choice."""

    def nearest(self, w_bar: Array) -> Array:
        """A member close to w̄, and equal to it if that is one."""

    def least_along(self, direction: Array) -> Array:
        """The member whose product with the direction is least."""


class JudgedPenalty(Protocol):
    polyhedral: bool
    """Whether h is. Only then is a critical point with no tie a local minimiser."""

    def value(self, t: Array) -> float:
        """The penalty at |w| = t, right to a few roundings of itself: no terms may cancel."""

    def slopes(self, w: Array, objective: Callable[[], float]) -> Slopes:
        """`objective` gives F(w), for a penalty that has no size of its own to measure ties by."""


PENALTIES = terms.Registry[JudgedPenalty]("The certificate")


@dataclass(frozen=True, eq=False)
class _Box:
    usual: Array
    low: Array
    high: Array

    @property
    def ties(self) -> int:
        return int((self.low < self.high).sum())

    def nearest(self, w_bar: Array) -> Array:
        return np.clip(w_bar, self.low, self.high)

    def least_along(self, direction: Array) -> Array:
        return np.where(direction > 0, self.low, self.high)


class Separable:
    """A sum over the coefficients. A subclass gives `value`, and h'(t) as `relief`."""

    polyhedral = False

    def __init__(self, record: terms.Penalty) -> None:
        self.record, self.slope = record, record.slope

    def relief(self, t: Array) -> Array:
        raise NotImplementedError

    def slopes(self, w: Array, objective: Callable[[], float]) -> Slopes:
        reach = TIE * self.polyhedral
        usual, *ends = (np.sign(w) * self.relief(np.abs(w) * (1 + s * reach)) for s in (0, -1, 1))
        return _Box(usual, np.minimum(*ends), np.maximum(*ends))


@PENALTIES.implements(terms.L1, terms.NoPenalty)
class L1(Separable):
    polyhedral = True

    def value(self, t: Array) -> float:
        return float((self.slope * t).sum())

    def relief(self, t: Array) -> Array:
        return np.zeros_like(t)


@PENALTIES.implements(terms.Capped)
class Capped(Separable):
    polyhedral = True

    def value(self, t: Array) -> float:
        return float(np.minimum(self.record.lam, self.slope * t).sum())

    def relief(self, t: Array) -> Array:
        return self.slope * (self.slope * t > self.record.lam)

    def slopes(self, w: Array, objective: Callable[[], float]) -> Slopes:
        if self.record.lam:
            return super().slopes(w, objective)
        # With no cap, h is λ1|w|, whose kink is at 0.
        usual, free = self.slope * np.sign(w), self.slope * (w == 0)
        return _Box(usual, usual - free, usual + free)
