"""The S3VM's penalties in rationals: their values, and the subgradients w̄ of their h.

Where h is smooth, the penalty's own slope λ1 − h' is rounded to a double, which moves (18) by a few
parts in 1e16 of itself. Logarithms and exponentials in a value are right to 80 digits.
"""

import decimal
import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

from flint import fmpq

from benchmarks.oracle.enumeration import Choice, Option
from benchmarks.oracle.program import ZERO, KinkedTerm, OracleError, Vector, double, rational, unit
from svmproblems import S3VMProblem

_DIGITS = decimal.Context(prec=80, traps=[])


class WBars(NamedTuple):
    """The convex hull of these w̄: each entry in its range, but for `dropped` of `optional` at 0."""

    ranges: list[tuple[fmpq, fmpq]]
    optional: tuple[int, ...] = ()
    dropped: int = 0

    @property
    def tied(self) -> bool:
        contested = any(any(self.ranges[j]) for j in self.optional)
        return contested or any(low < high for low, high in self.ranges)

    def one(self) -> Vector:
        left_out = self.optional[: self.dropped]
        ends = (min(ends, key=abs) for ends in self.ranges)
        return tuple(ZERO if j in left_out else end for j, end in enumerate(ends))


class ExactPenalty(ABC):
    polyhedral = True

    def __init__(self, slopes: Vector, problem: S3VMProblem) -> None:
        self.slopes, self.problem = slopes, problem

    @abstractmethod
    def at(self, w: Vector) -> fmpq: ...

    @abstractmethod
    def w_bars(self, w: Vector, reach: fmpq, objective: fmpq) -> WBars:
        """The subgradients, once each value has moved by the share `reach` towards a tie."""

    @abstractmethod
    def choices(self) -> list[Choice]:
        """The penalty as a sum of minima of convex options."""

    def absolute(self, j: int, tilt: fmpq = ZERO) -> KinkedTerm:
        """slope |w_j| − tilt w_j."""
        slope = self.slopes[j]
        return KinkedTerm(unit(j, len(self.slopes)), ZERO, -slope - tilt, slope - tilt)

    def sizes(self, w: Vector) -> list[fmpq]:
        return [slope * abs(entry) for slope, entry in zip(self.slopes, w, strict=True)]


class ExactL1(ExactPenalty):
    def at(self, w: Vector) -> fmpq:
        return sum(self.sizes(w), ZERO)

    def w_bars(self, w: Vector, reach: fmpq, objective: fmpq) -> WBars:
        return WBars([(ZERO, ZERO)] * len(w))

    def choices(self) -> list[Choice]:
        return [[Option((self.absolute(j),))] for j in range(len(self.slopes))]


class ExactCapped(ExactPenalty):
    def at(self, w: Vector) -> fmpq:
        return sum((min(size, rational(self.problem.lam)) for size in self.sizes(w)), ZERO)

    def w_bars(self, w: Vector, reach: fmpq, objective: fmpq) -> WBars:
        """The slopes of (slope |t| − cap)+ near each w_j, where `reach` is a share of the cap."""
        cap, ranges = rational(self.problem.lam), []
        for slope, entry in zip(self.slopes, w, strict=True):
            below, above = slope * entry - reach * cap, slope * entry + reach * cap
            low = slope if below > cap else ZERO if below > -cap else -slope
            ranges.append((low, -slope if above < -cap else ZERO if above < cap else slope))
        return WBars(ranges)

    def choices(self) -> list[Choice]:
        flat = Option(constant=rational(self.problem.lam))
        return [[Option((self.absolute(j),)), flat] for j in range(len(self.slopes))]


class ExactTopK(ExactPenalty):
    @property
    def k(self) -> int:
        return min(int(self.problem.shape or 0), len(self.slopes))

    def at(self, w: Vector) -> fmpq:
        return sum(sorted(self.sizes(w), reverse=True)[self.k :], ZERO)

    def w_bars(self, w: Vector, reach: fmpq, objective: fmpq) -> WBars:
        """Here `reach` is a share of the objective."""
        sizes, move = self.sizes(w), reach * objective
        ranked = sorted(sizes, reverse=True)
        may = [j for j, size in enumerate(sizes) if size + 2 * move >= ranked[self.k - 1]]
        ranges = [(ZERO, ZERO)] * len(w)
        for j in may:
            signed = self.slopes[j] if w[j] > 0 else -self.slopes[j]
            ranges[j] = (signed, signed) if sizes[j] > move else (-abs(signed), abs(signed))
        if len(may) == self.k:
            return WBars(ranges)
        optional = tuple(j for j in may if sizes[j] - 2 * move <= ranked[self.k])
        return WBars(ranges, optional, len(may) - self.k)

    def choices(self) -> list[Choice]:
        paying = itertools.combinations(range(len(self.slopes)), len(self.slopes) - self.k)
        return [[Option(tuple(map(self.absolute, each))) for each in paying]]


class _Smooth(ExactPenalty):
    """A subclass gives p and p' at t = |w_j|, for the slope λ1."""

    polyhedral = False
    default = math.nan

    @abstractmethod
    def p(self, t: fmpq, lam1: fmpq) -> fmpq: ...

    @abstractmethod
    def rise(self, t: fmpq, lam1: fmpq) -> fmpq: ...

    @property
    def shape(self) -> fmpq:
        return rational(self.problem.shape or self.default)

    def at(self, w: Vector) -> fmpq:
        return sum(map(self.p, map(abs, w), self.slopes), ZERO)

    def w_bars(self, w: Vector, reach: fmpq, objective: fmpq) -> WBars:
        ranges = []
        for lam1, entry in zip(self.slopes, w, strict=True):
            relief = lam1 - rational(double(self.rise(abs(entry), lam1)))
            ranges.append((relief, relief) if entry > 0 else (-relief, -relief))
        return WBars(ranges)

    def choices(self) -> list[Choice]:
        raise OracleError("a smooth penalty's global optimum cannot be enumerated")


class ExactSCAD(_Smooth):
    default = 3.7

    def p(self, t: fmpq, lam1: fmpq) -> fmpq:
        a = self.shape
        if t > a * lam1:
            return (a + 1) * lam1**2 / 2
        return lam1 * t if t <= lam1 else (2 * a * lam1 * t - t**2 - lam1**2) / (2 * (a - 1))

    def rise(self, t: fmpq, lam1: fmpq) -> fmpq:
        return min(lam1, max(self.shape * lam1 - t, ZERO) / (self.shape - 1))


class ExactMCP(_Smooth):
    default = 3.0

    def p(self, t: fmpq, lam1: fmpq) -> fmpq:
        gamma = self.shape
        return lam1 * t - t**2 / (2 * gamma) if t <= gamma * lam1 else gamma * lam1**2 / 2

    def rise(self, t: fmpq, lam1: fmpq) -> fmpq:
        return max(lam1 - t / self.shape, ZERO)


class ExactLog(_Smooth):
    def p(self, t: fmpq, lam1: fmpq) -> fmpq:
        return lam1 * self.shape * _to_80_digits(_DIGITS.ln, 1 + t / self.shape)

    def rise(self, t: fmpq, lam1: fmpq) -> fmpq:
        return lam1 * self.shape / (self.shape + t)


class ExactExp(_Smooth):
    def p(self, t: fmpq, lam1: fmpq) -> fmpq:
        return self.shape * (lam1 - self.rise(t, lam1))

    def rise(self, t: fmpq, lam1: fmpq) -> fmpq:
        far = t / self.shape
        return lam1 * _to_80_digits(_DIGITS.exp, -far) if far < 185 else ZERO  # e^−185 < 1e-80


def _to_80_digits(function: Callable[[decimal.Decimal], decimal.Decimal], x: fmpq) -> fmpq:
    return fmpq(*function(_DIGITS.divide(int(x.p), int(x.q))).as_integer_ratio())


EXACT_PENALTIES: dict[str, type[ExactPenalty]] = {
    "capped": ExactCapped,
    "l1": ExactL1,
    "none": ExactL1,
    "scad": ExactSCAD,
    "mcp": ExactMCP,
    "log": ExactLog,
    "exp": ExactExp,
    "top_k": ExactTopK,
}
