"""The S3VM's objectives from their definitions, each with a bound on its own rounding error."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from svmproblems import S3VMProblem, Subproblem, rational
from svmproblems.validation import Array
from verify.certificates import surface

# Decision values this close together count as equal.
TIE = 1e-6
# Beyond this relative rounding error a quantity is evaluated again, exactly.
_SHARP = 1e-9
# Below this an objective's terms may have underflowed.
_TINY = 1e-250
# Makes an array of the kind of number in use: doubles or rationals.
_Numbers = Callable[[ArrayLike], Array]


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


@dataclass(frozen=True, eq=False)
class Hinges:
    """The hinges of (18), as Σ weight (1 − sign · f(x_row))+: labeled, then η's, then γ's."""

    row: surface.Indices
    sign: Array
    weight: Array

    @classmethod
    def of(cls, sub: Subproblem) -> Self:
        problem = sub.problem
        rows, ones = np.arange(problem.n_rows), np.ones(problem.n_unlabeled)
        return cls(
            np.concatenate([rows, rows[problem.n_labeled :]]),
            np.concatenate([problem.y, ones, -ones]),
            np.concatenate([np.full(problem.n_labeled, problem.c1), -sub.eta_bar, -sub.gamma_bar]),
        )

    def margins(self, f: Array) -> Array:
        return self.sign * f[self.row]

    def by_row(self, values: Array) -> Array:
        """The sum over each row's hinges."""
        return np.asarray(np.bincount(self.row, values), dtype=float)


def slopes(problem: S3VMProblem) -> Array:
    """The weight of each |w_j| in (18)."""
    weights = np.full(problem.n_coefficients, 0.0 if problem.penalty == "none" else problem.lam1)
    weights[-1] *= problem.penalise_intercept
    return weights


def assignment(problem: S3VMProblem, f_unlabeled: Array) -> Array:
    """A cheapest permitted class for each unlabeled row: the highest rows are the positive ones."""
    positive = int(np.clip((f_unlabeled > 0).sum(), *problem.positive_range))
    classes = np.full(len(f_unlabeled), -1.0)
    classes[np.argsort(-f_unlabeled, kind="stable")[:positive]] = 1.0
    return classes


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
    labeled = problem.n_labeled

    def rest(numbers: _Numbers, w: Array, f: Array, shift: Array) -> Any:
        c1, c2, cap = numbers([problem.c1, problem.c2, problem.lam])
        penalty = numbers(slopes(problem)) * np.abs(w)
        if problem.penalty == "capped":
            penalty = np.minimum(cap, penalty)
        as_positive, as_negative = _hinge(f - shift)[labeled:], _hinge(-f - shift)[labeled:]
        classes = assignment(problem, as_negative - as_positive)
        unlabeled = np.where(classes > 0, as_positive, as_negative).sum()
        misfit = _hinge(numbers(problem.y) * f[:labeled] - shift[:labeled]).sum()
        return penalty.sum() + c1 * misfit + c2 * unlabeled

    return _enclose(problem, w, rest)


def enclose_subproblem(sub: Subproblem, w: Array) -> Enclosure:
    hinges = Hinges.of(sub)

    def rest(numbers: _Numbers, w: Array, f: Array, shift: Array) -> Any:
        # λ1|w| − w̄w as one product: the difference would cancel where w̄ = ±λ1.
        penalty = (numbers(slopes(sub.problem)) - numbers(sub.w_bar) * np.sign(w)) * np.abs(w)
        margins = numbers(hinges.sign) * f[hinges.row] - shift[hinges.row]
        return penalty.sum() + (numbers(hinges.weight) * _hinge(margins)).sum()

    return _enclose(sub.problem, w, rest)


def _hinge(margins: Array) -> Array:
    return np.maximum(1 - margins, 0)


def _error_in_f(problem: S3VMProblem, w: Array) -> Array:
    terms = surface.decision_values(problem, np.abs(w), np.abs(problem.X))
    return surface.evaluation_error(problem) * terms


def _enclose(
    problem: S3VMProblem, w: Array, rest: Callable[[_Numbers, Array, Array, Array], Any]
) -> Enclosure:
    """½ w'Gw + rest(numbers, w, f, shift), where `shift` lowers each row's margins.

    w holds doubles or rationals. Either way the enclosure is of the objective at exactly that w.
    """
    noise = 0.0
    if w.dtype != object:
        if not np.isfinite(w).all():
            return Enclosure(math.inf, 0.0, math.inf)
        with np.errstate(all="ignore"):
            value, low, high = _in_doubles(problem, w, rest)
        noise = high - low if math.isfinite(high) else math.inf
        if value > _TINY and noise < _SHARP * value:
            return Enclosure(value, low, high, noise)
    X, w = exact_rows(problem), rational.exact(w)
    f, gradients = surface.decision_values(problem, w, X), surface.gradients(problem, w, X)
    total = (gradients * gradients).sum() / (2 * len(X)) + rest(rational.exact, w, f, 0 * f)
    ends = rational.round_down(total), rational.round_up(total)
    return Enclosure(rational.nearest(total), *ends, noise)


def _in_doubles(
    problem: S3VMProblem, w: Array, rest: Callable[[_Numbers, Array, Array, Array], Any]
) -> tuple[float, float, float]:
    X = problem.X
    f, f_error = surface.decision_values(problem, w, X), _error_in_f(problem, w)
    norm = np.sqrt(np.square(surface.gradients(problem, w, X)).sum())
    terms = np.linalg.norm(surface.gradients(problem, np.abs(w), np.abs(X)))
    norm_error = surface.evaluation_error(problem) * terms

    def total(side: float) -> float:
        quadratic = np.square(np.maximum(norm + side * norm_error, 0)) / len(X) / 2
        value = quadratic + rest(np.asarray, w, f, side * f_error)
        return float(value * (1 + side * 256 * surface.ROUNDOFF))

    return total(0), total(-1), total(1)
