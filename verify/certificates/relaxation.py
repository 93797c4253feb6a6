"""Regions that cover every S3VM surface, each with a convex problem that lies below (11) on it.

A region fixes the class of some unlabeled rows, and charges the others nothing. It also narrows the
penalty's choices, and charges a weighted ℓ1 norm plus a constant. What is left is an instance of
(18), whose bound `gap` verifies. The first region is the labeled-only relaxation.
"""

import contextlib
import functools
import math
from dataclasses import dataclass, replace
from typing import Protocol, Self, cast

import numpy as np

from svmproblems import S3VMProblem, Subproblem, terms
from svmproblems.validation import Array
from verify.certificates import s3vm, surface
from verify.certificates.curvature import Curvature
from verify.certificates.losses import LOSSES
from verify.certificates.penalties import PENALTIES, Separable
from verify.certificates.selection import best_selection

# More than a penalty's value, a chord through two of them, or a sum of those can lose.
_ROUNDING = 256 * surface.ROUNDOFF
_UNDERFLOW = 1e-290


class Minorant(Protocol):
    """constant + Σ slope_j |w_j|, which is at most the penalty on one part of the coefficients."""

    @property
    def slope(self) -> Array: ...

    @property
    def constant(self) -> float: ...

    def within(self, most: Array) -> "Minorant":
        """For the part where |w| <= most."""

    def unpaid(self, t: Array) -> Array:
        """By coefficient, what a split at |w| = t could gain."""

    def split(self, j: int, t: Array) -> tuple["Minorant", "Minorant"]:
        """Two parts that cover this one."""


MINORANTS = terms.Registry[Minorant]("The verified bound")


@MINORANTS.implements(terms.L1, terms.NoPenalty)
class Convex:
    constant = 0.0

    def __init__(self, record: terms.Penalty) -> None:
        self.slope = record.slope

    def within(self, most: Array) -> Self:
        return self

    def unpaid(self, t: Array) -> Array:
        return np.zeros_like(t)

    def split(self, j: int, t: Array) -> tuple[Self, Self]:
        return self, self


@MINORANTS.implements(terms.SCAD, terms.MCP, terms.Log, terms.Exp)
class Chords:
    """For low_j <= |w_j| <= high_j. A concave, rising penalty is above its chord there."""

    def __init__(self, record: terms.Penalty, ends: Array | None = None) -> None:
        self.record = record
        self.ends = np.tile([[0.0], [np.inf]], len(record.slope)) if ends is None else ends
        low, high = self.ends
        high = np.asarray(np.where(high < np.inf, high, low))  # with no end, the chord is flat
        first, last = (self._each(end) * (1 - _ROUNDING) for end in (low, high))
        rise = (last - first).clip(0) * (1 - 2 * _ROUNDING)  # so that a chord from 0 has no offset
        self.slope = rise / np.where(high > low, high - low, np.inf)
        steep = self.slope * (1 + _ROUNDING)
        self._offsets = np.minimum(first - steep * low, last - steep * high)
        self.constant = math.fsum(self._offsets) - _UNDERFLOW

    def _each(self, t: Array) -> Array:
        return cast(Separable, PENALTIES(self.record)).each(t)

    def within(self, most: Array) -> Self:
        return type(self)(self.record, np.minimum(self.ends, most))

    def unpaid(self, t: Array) -> Array:
        inside = (self.ends[0] < self._cuts(t)) & (self._cuts(t) < self.ends[1])
        return np.where(inside, self._each(t) - self._offsets - self.slope * t, 0.0)

    def split(self, j: int, t: Array) -> tuple[Self, Self]:
        below, above = self.ends.copy(), self.ends.copy()
        below[1, j] = above[0, j] = self._cuts(t)[j]
        return type(self)(self.record, below), type(self)(self.record, above)

    def _cuts(self, t: Array) -> Array:
        return t


@MINORANTS.implements(terms.Capped)
class CappedChords(Chords):
    """One cut at the kink leaves two exact pieces."""

    def _cuts(self, t: Array) -> Array:
        slope = self.record.slope
        return np.divide(self.record.lam, slope, out=np.zeros(len(slope)), where=slope > 0)


@MINORANTS.implements(terms.TopK)
class Exemptions:
    """Each coefficient is among the k that go free (+1), pays (−1), or is undecided (0)."""

    constant = 0.0

    def __init__(self, record: terms.Penalty, free: Array | None = None) -> None:
        self.record = record
        free = np.zeros(len(record.slope)) if free is None else free
        self._left = int(min(record.shape, len(free))) - int((free > 0).sum())
        self.free = free if self._left else np.where(free > 0, 1.0, -1.0)
        self.slope = record.slope * (self.free < 0)

    def within(self, most: Array) -> Self:
        return self

    def unpaid(self, t: Array) -> Array:
        size = self.record.slope * t * (self.free == 0)
        # Exempting the largest uses up the k soonest.
        return np.where(size == size.max(), np.sort(size)[: len(size) - self._left].sum(), 0.0)

    def split(self, j: int, t: Array) -> tuple[Self, Self]:
        first, second = (type(self)(self.record, _with(self.free, j, side)) for side in (1, -1))
        return first, second


@dataclass(frozen=True, eq=False)
class Region:
    """The surfaces whose cheapest classes agree with `classes`, in which 0 is undecided."""

    problem: S3VMProblem
    classes: Array
    minorant: Minorant

    @classmethod
    def whole(cls, problem: S3VMProblem, upper: float) -> Self:
        """It holds every surface with an objective of at most `upper`, which bounds ½ w'Gw."""
        most = np.full(problem.n_coefficients, np.inf)
        with np.errstate(all="ignore"), contextlib.suppress(np.linalg.LinAlgError):
            most = np.fmin(Curvature(problem).reach * np.sqrt(2 * upper) + _UNDERFLOW, most)
        classes = _completed(problem, np.zeros(problem.n_unlabeled))
        return cls(problem, classes, MINORANTS(problem.penalty_term).within(most))

    def subproblem(self) -> Subproblem:
        convex = _with_slopes(self.problem, self.minorant.slope.tobytes())
        cost = self.problem.costs[self.problem.n_labeled :]
        sides = (-cost * (self.classes == side) for side in (1, -1))
        return Subproblem(convex, np.zeros(convex.n_coefficients), *sides)

    def bound(self, of_subproblem: float) -> float:
        """A number that (11) is not below here, from one that the subproblem is not below."""
        constant = self.minorant.constant
        return of_subproblem + constant - _ROUNDING * (of_subproblem + abs(constant))

    def split(self, w: Array) -> tuple[Self, ...]:
        """Two regions, parted where w is charged most too little; none if it pays in full."""
        t, rows = np.abs(w), self._unpaid_rows(w)
        coefficients = self.minorant.unpaid(t)
        if rows.max(initial=0) > max(coefficients.max(), 0):
            parts = (_with(self.classes, int(rows.argmax()), side) for side in (1, -1))
            return tuple(replace(self, classes=_completed(self.problem, part)) for part in parts)
        if coefficients.max() > 0:
            halves = self.minorant.split(int(coefficients.argmax()), t)
            return tuple(replace(self, minorant=half) for half in halves)
        return ()

    def _unpaid_rows(self, w: Array) -> Array:
        """What each undecided row costs in the cheapest classes that the band still permits."""
        problem, undecided = self.problem, np.flatnonzero(self.classes == 0)
        f = surface.decision_values(problem, w, problem.X_unlabeled)
        least, most = np.subtract(s3vm.band_in_rows(problem), (self.classes > 0).sum())
        sides = 2 * best_selection(s3vm.savings(problem, f)[undecided], max(least, 0), most) - 1
        unpaid = np.zeros(len(f))
        unpaid[undecided] = LOSSES(problem.loss_term).value(1 - sides * f[undecided], 0 * sides)
        return np.nan_to_num(unpaid * problem.costs[problem.n_labeled :])


def _with(values: Array, index: int, value: float) -> Array:
    changed = values.copy()
    changed[index] = value
    return changed


def _completed(problem: S3VMProblem, classes: Array) -> Array:
    """Once a class has as many rows as the band permits, the rest belong to the other."""
    least, most = s3vm.band_in_rows(problem)
    for side, room in ((1, most), (-1, len(classes) - least)):
        if (classes == side).sum() >= room:
            return np.where(classes == 0, -side, classes)
    return classes


@functools.lru_cache(maxsize=8)
def _with_slopes(problem: S3VMProblem, slope: bytes) -> S3VMProblem:
    """Regions with equal slopes share one problem, and so whatever is cached for it."""
    lam1 = np.frombuffer(slope)
    return replace(problem, penalty="l1", shape=None, lam1=lam1, penalise_intercept=True)
