"""The penalties, from their definitions: each one's value, and the subgradients of its h."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from svmproblems import terms
from svmproblems.validation import Array
from verify.certificates.selection import Selections, best_selection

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
    """A sum over the coefficients. A subclass gives p(t) as `each`, and h'(t) as `relief`."""

    polyhedral = False

    def __init__(self, record: terms.Penalty) -> None:
        self.record, self.slope = record, record.slope

    def value(self, t: Array) -> float:
        return float(self.each(t).sum())

    def each(self, t: Array) -> Array:
        raise NotImplementedError

    def relief(self, t: Array) -> Array:
        raise NotImplementedError

    def slopes(self, w: Array, objective: Callable[[], float]) -> Slopes:
        reach = TIE * self.polyhedral
        usual, *ends = (np.sign(w) * self.relief(np.abs(w) * (1 + s * reach)) for s in (0, -1, 1))
        return _Box(usual, np.minimum(*ends), np.maximum(*ends))


@PENALTIES.implements(terms.L1, terms.NoPenalty)
class L1(Separable):
    polyhedral = True

    def each(self, t: Array) -> Array:
        return self.slope * t

    def relief(self, t: Array) -> Array:
        return np.zeros_like(t)


@PENALTIES.implements(terms.Capped)
class Capped(Separable):
    polyhedral = True

    def each(self, t: Array) -> Array:
        return np.minimum(self.record.lam, self.slope * t)

    def relief(self, t: Array) -> Array:
        return self.slope * (self.slope * t > self.record.lam)

    def slopes(self, w: Array, objective: Callable[[], float]) -> Slopes:
        if self.record.lam:
            return super().slopes(w, objective)
        # With no cap, h is λ1|w|, whose kink is at 0.
        usual, free = self.slope * np.sign(w), self.slope * (w == 0)
        return _Box(usual, usual - free, usual + free)


@PENALTIES.implements(terms.SCAD)
class SCAD(Separable):
    def each(self, t: Array) -> Array:
        a, t = self.record.shape, np.minimum(t, self.record.shape * self.slope)
        return self.slope * t - (t - self.slope).clip(0) ** 2 / (2 * (a - 1))

    def relief(self, t: Array) -> Array:
        return np.clip((t - self.slope) / (self.record.shape - 1), 0, self.slope)


@PENALTIES.implements(terms.MCP)
class MCP(Separable):
    def each(self, t: Array) -> Array:
        t = np.minimum(t, self.record.shape * self.slope)
        return t * (self.slope - t / (2 * self.record.shape))

    def relief(self, t: Array) -> Array:
        return np.minimum(t / self.record.shape, self.slope)


@PENALTIES.implements(terms.Log)
class Log(Separable):
    def each(self, t: Array) -> Array:
        return self.slope * self.record.shape * np.log1p(t / self.record.shape)

    def relief(self, t: Array) -> Array:
        return self.slope * (t / (self.record.shape + t))


@PENALTIES.implements(terms.Exp)
class Exp(Separable):
    def each(self, t: Array) -> Array:
        return self.record.shape * self.relief(t)

    def relief(self, t: Array) -> Array:
        return -self.slope * np.expm1(-t / self.record.shape)


@PENALTIES.implements(terms.TopK)
class TopK:
    polyhedral = True

    def __init__(self, record: terms.Penalty) -> None:
        self.slope, self.k = record.slope, int(min(record.shape, len(record.slope)))

    def value(self, t: Array) -> float:
        return float(np.sort(self.slope * t)[: -self.k].sum())

    def slopes(self, w: Array, objective: Callable[[], float]) -> Slopes:
        return _Largest(self.slope, w, self.k, TIE * objective())


class _Largest:
    """w̄_j = t_j slope_j sign(w_j), where t selects the k largest, and a zero takes either sign.

    Values of slope_j |w_j| within `reach` of each other, or of 0, are tied.
    """

    def __init__(self, slope: Array, w: Array, k: int, reach: float) -> None:
        self.slope, size = slope, slope * np.abs(w)
        self.usual = slope * np.sign(w) * best_selection(size, k, k)
        self.sign = np.sign(w) * (size > reach)
        self.chosen = Selections(size - reach, size + reach, k, k)
        either_sign = (self.sign == 0) & (self.chosen.high > 0)
        self.ties = int(((self.chosen.tied | either_sign) & (slope > 0)).sum())

    def nearest(self, w_bar: Array) -> Array:
        share = w_bar / np.where(self.slope > 0, self.slope, 1.0)
        zero, sign = self.sign == 0, self.sign
        # A zero that is chosen in full may still show any share of its slope.
        t = self.chosen.nearest(np.where(zero, np.abs(share), share * sign), first=zero)
        return self.slope * np.where(zero, share.clip(-t, t), t * sign)

    def least_along(self, direction: Array) -> Array:
        w_bar = self.slope * np.where(self.sign == 0, -np.sign(direction), self.sign)
        return w_bar * self.chosen.favoured_by(-w_bar * direction)
