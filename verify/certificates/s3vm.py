"""The S3VM's objectives from their definitions, each with a bound on its own rounding error."""

import functools
import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from svmproblems import S3VMProblem, Subproblem, rational
from svmproblems.step import ConvexStep
from svmproblems.validation import Array
from verify.certificates import surface
from verify.certificates.losses import LOSSES
from verify.certificates.penalties import PENALTIES, TIE
from verify.certificates.selection import best_selection

# Beyond this relative rounding error a quantity is evaluated again, exactly.
_SHARP = 1e-9
# Below this an objective's terms may have underflowed.
_TINY = 1e-250
# Makes an array of the kind of number in use: doubles or rationals.
_Numbers = Callable[[ArrayLike], Array]
# The sum of the losses, from the kind of number, f, and how far each f may be against its row.
_Losses = Callable[[_Numbers, Array, Array], Any]
# The most that adding up nonnegative terms loses, relatively.
_SUMMING = 256 * surface.ROUNDOFF


@dataclass(frozen=True)
class Enclosure:
    """An objective's value, and numbers that its true value lies between.

    Attributes:
        noise: how far from the truth an honest evaluation in doubles may land.
    """

    value: float
    low: float
    high: float
    noise: float = 0.0

    def excess_over(self, other: Self) -> float:
        """The share of the other objective by which this one is certainly larger."""
        if not self.low > other.high > 0:
            return 0.0
        return (self.low - other.high) / other.high


def margins(step: ConvexStep, f: Array) -> Array:
    """One for each stacked loss."""
    return step.sign * f[step.row]


def by_row(step: ConvexStep, values: Array) -> Array:
    """The sum over each row's losses."""
    return np.asarray(np.bincount(step.row, values), dtype=float)


@functools.lru_cache(maxsize=1)
def band_in_rows(problem: S3VMProblem) -> tuple[int, int]:
    """The fewest and the most unlabeled rows of class +1: the balance band, rounded outward."""
    low, high = (Fraction(share) * problem.n_unlabeled for share in problem.balance)
    # 0.3 of 10 rows is 3, although the double 0.3 is a little less.
    near = Fraction(1, 2 * 10**9)
    return math.floor(low + near), math.ceil(high - near)


def savings(problem: S3VMProblem, f_unlabeled: Array) -> Array:
    """How much less each unlabeled row costs as class +1."""
    loss, cost = LOSSES(problem.loss_term), problem.costs[problem.n_labeled :]
    # With no cost at all, the classes are still those that any cost would give.
    return (cost if cost.any() else 1.0) * loss.saving(f_unlabeled)


def assignment(problem: S3VMProblem, f_unlabeled: Array) -> Array:
    """A cheapest permitted class for each unlabeled row."""
    return 2 * best_selection(savings(problem, f_unlabeled), *band_in_rows(problem)) - 1


def sharp_values(problem: S3VMProblem, w: Array) -> Array:
    """f at every row, right to far better than TIE however its terms cancel."""
    if w.dtype != object:
        with np.errstate(all="ignore"):
            f = surface.decision_values(problem, w, problem.X)
            if (_error_in_f(problem, w) < _SHARP * np.maximum(1, np.abs(f))).all():
                return f
    exact = surface.decision_values(problem, rational.exact(w), exact_rows(problem))
    return rational.rounded(exact)


@functools.lru_cache(maxsize=1)
def exact_rows(problem: S3VMProblem) -> rational.Rationals:
    return rational.exact(problem.X)


def is_trivial(problem: S3VMProblem, w: Array) -> bool:
    """Whether f puts all rows in one class, or is constant on them."""
    f = sharp_values(problem, w)
    return bool(f.min() >= 0 or f.max() <= 0 or f.max() <= f.min() + TIE)


def objective(problem: S3VMProblem, w: Array) -> float:
    """F(w) of (11), with the slacks at their smallest."""
    return enclose_objective(problem, w).value


def subproblem_objective(sub: Subproblem, w: Array) -> float:
    """(18) at w, with the slacks at their smallest."""
    return enclose_subproblem(sub, w).value


def enclose_objective(problem: S3VMProblem, w: Array) -> Enclosure:
    labeled, loss = problem.n_labeled, LOSSES(problem.loss_term)

    def losses(numbers: _Numbers, f: Array, slack: Array) -> Any:
        cost, y = numbers(problem.costs), numbers(problem.y)
        misfit = cost[:labeled] * loss.value(1 - y * f[:labeled], slack[:labeled])
        as_positive, as_negative = (
            cost[labeled:] * loss.value(1 - side * f[labeled:], slack[labeled:]) for side in (1, -1)
        )
        positive = best_selection(as_negative - as_positive, *band_in_rows(problem)) > 0
        return misfit.sum() + np.where(positive, as_positive, as_negative).sum()

    with np.errstate(all="ignore"):
        penalty = PENALTIES(problem.penalty_term).value(np.abs(w.astype(float)))
    return _enclose(problem, w, penalty, losses)


def enclose_subproblem(sub: Subproblem, w: Array) -> Enclosure:
    step, loss = sub.step, LOSSES(sub.step.loss)
    priced = np.flatnonzero(step.cost)
    row = step.row[priced]

    def losses(numbers: _Numbers, f: Array, slack: Array) -> Any:
        shortfall = 1 - numbers(step.sign[priced]) * f[row]
        return (numbers(step.cost[priced]) * loss.value(shortfall, slack[row])).sum()

    with np.errstate(all="ignore"):
        # λ1|w| − w̄w as one product: the difference would cancel where w̄ = ±λ1.
        near = w.astype(float)
        penalty = float(((step.slope - step.w_bar * np.sign(near)) * np.abs(near)).sum())
    return _enclose(sub.problem, w, penalty, losses)


def _error_in_f(problem: S3VMProblem, w: Array) -> Array:
    terms = surface.decision_values(problem, np.abs(w), np.abs(problem.X))
    return surface.evaluation_error(problem) * terms


def _enclose(problem: S3VMProblem, w: Array, penalty: float, losses: _Losses) -> Enclosure:
    """½ w'Gw + penalty + losses, at exactly this w, which holds doubles or rationals."""
    noise = 0.0
    if w.dtype != object:
        if not np.isfinite(w).all():
            return Enclosure(math.inf, 0.0, math.inf)
        with np.errstate(all="ignore"):
            value, low, high = _in_doubles(problem, w, losses, penalty)
        noise = high - low if math.isfinite(high) else math.inf
        if value > _TINY and noise < _SHARP * value:
            return Enclosure(value, low, high, noise)
    X, w = exact_rows(problem), rational.exact(w)
    f, gradients = surface.decision_values(problem, w, X), surface.gradients(problem, w, X)
    total = (gradients * gradients).sum() / (2 * len(X)) + losses(rational.exact, f, 0 * f)
    value = rational.nearest(total) + penalty
    low = min(value, sys.float_info.max) * (1 - _SUMMING)
    return Enclosure(value, low, math.nextafter(value * (1 + _SUMMING), math.inf), noise)


def _in_doubles(problem: S3VMProblem, w: Array, losses: _Losses, penalty: float) -> list[float]:
    """The value, the least that it can be, and the most."""
    X = problem.X
    f, f_error = surface.decision_values(problem, w, X), _error_in_f(problem, w)
    norm = np.sqrt(np.square(surface.gradients(problem, w, X)).sum())
    terms = np.linalg.norm(surface.gradients(problem, np.abs(w), np.abs(X)))
    norm_error = surface.evaluation_error(problem) * terms

    def total(side: float) -> float:
        quadratic = np.square(np.maximum(norm + side * norm_error, 0)) / len(X) / 2
        value = penalty + quadratic + losses(np.asarray, f, side * f_error)
        return float(value * (1 + side * _SUMMING))

    return [total(side) for side in (0, -1, 1)]
