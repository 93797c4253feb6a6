"""Convex piecewise-quadratic programs in rational arithmetic, solved by an active-set method.

The method is not trusted: `confirm` checks its answer against the KKT conditions, exactly.
"""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np
from flint import fmpq, fmpq_mat

from svmproblems.validation import Array

Vector = tuple[fmpq, ...]
ZERO, ONE = fmpq(0), fmpq(1)
# The price of breaking a constraint. A minimiser that breaks none solves the constrained problem.
PROHIBITIVE = fmpq(2**256)
_MOST_STEPS = 5000
# Changing every wrong guess at once is quick, but can cycle.
_BOLD_GUESSES = 8


class OracleError(Exception):
    """The oracle could not prove its own answer. That is never counted against the product."""


def rational(value: float | Fraction) -> fmpq:
    return fmpq(*(value if isinstance(value, Fraction) else float(value)).as_integer_ratio())


def rationals(values: Iterable[float]) -> Vector:
    return tuple(rational(value) for value in values)


def double(value: fmpq) -> float:
    """The nearest double. What a diverged answer costs may be beyond them all."""
    try:
        return int(value.p) / int(value.q)
    except OverflowError:
        return np.inf if value > 0 else -np.inf


def doubles(values: Iterable[fmpq]) -> Array:
    return np.array([double(value) for value in values])


def dot(a: Iterable[fmpq], b: Iterable[fmpq]) -> fmpq:
    """The shorter vector is padded with zeros."""
    return sum((x * y for x, y in zip(a, b, strict=False) if x), ZERO)


def unit(index: int, size: int) -> Vector:
    return tuple(ONE if j == index else ZERO for j in range(size))


class KinkedTerm(NamedTuple):
    """A convex function of row'w that is 0 at `kink`, with the slopes `left` <= `right`."""

    row: Vector
    kink: fmpq
    left: fmpq
    right: fmpq

    def at(self, w: Vector) -> fmpq:
        beyond = dot(self.row, w) - self.kink
        return beyond * (self.right if beyond > 0 else self.left)


def shortfall(row: Iterable[fmpq], level: fmpq, price: fmpq = PROHIBITIVE) -> KinkedTerm:
    """price · (level − row'w)+: a hinge, or by default the constraint row'w >= level."""
    return KinkedTerm(tuple(row), level, -price, ZERO)


class SquaredTerm(NamedTuple):
    """cost · (1 − row'w)², where 1 − row'w is positive or the term is two-sided."""

    row: Vector
    cost: fmpq
    two_sided: bool

    def at(self, w: Vector) -> fmpq:
        short = 1 - dot(self.row, w)
        return self.cost * short**2 if self.two_sided or short > 0 else ZERO


ConvexTerm = KinkedTerm | SquaredTerm


@dataclass(frozen=True)
class Program:
    """constant + ½ w'Gw + Σ terms, for `size` variables. Short rows and G are padded with zeros."""

    size: int
    G: tuple[Vector, ...]
    terms: tuple[ConvexTerm, ...]
    constant: fmpq = ZERO

    def at(self, w: Vector) -> fmpq:
        quadratic = dot((dot(row, w) for row in self.G), w) / 2
        return sum((term.at(w) for term in self.terms), self.constant + quadratic)

    def plus(
        self, terms: Iterable[ConvexTerm], constant: fmpq = ZERO, variables: int = 0
    ) -> "Program":
        size = self.size + variables
        return Program(size, self.G, (*self.terms, *terms), self.constant + constant)

    @cached_property
    def minimiser(self) -> Vector:
        """Guess which squares count. Where the guess holds at its own minimiser, it is right."""
        squares = [term for term in self.terms if isinstance(term, SquaredTerm)]
        counted, choose = set(range(len(squares))), random.Random(0).choice
        for attempt in range(_MOST_STEPS):
            program = self._expanded([squares[k] for k in counted]) if squares else self
            w, slopes = _ActiveSet(program).solve()
            confirm(program, w, slopes)
            wrong = [
                k
                for k, term in enumerate(squares)
                if not term.two_sided and (1 - dot(term.row, w)) * (-1 if k in counted else 1) > 0
            ]
            if not wrong:
                return w
            counted ^= set(wrong if attempt < _BOLD_GUESSES else [choose(wrong)])
        raise OracleError("no guess at the squares held")

    @property
    def kinked(self) -> list[KinkedTerm]:
        return [term for term in self.terms if isinstance(term, KinkedTerm)]

    def _expanded(self, squares: Sequence[SquaredTerm]) -> "Program":
        """Up to a constant: these squares, two-sided and multiplied out, in place of all."""
        G, pull = fmpq_mat(_square_matrix(self.G, self.size)), fmpq_mat(1, self.size)
        for term in squares:
            row = fmpq_mat([_padded(term.row, self.size)])
            G += row.transpose() * row * (2 * term.cost)
            pull += row * (2 * term.cost)
        linear = KinkedTerm(tuple(pull.entries()), ZERO, -ONE, -ONE)
        return Program(self.size, tuple(map(tuple, G.tolist())), (*self.kinked, linear))

    @cached_property
    def minimum(self) -> fmpq:
        return self.at(self.minimiser)


def confirm(program: Program, w: Vector, slopes: Sequence[fmpq]) -> None:
    """Raise unless each slope is a subgradient of its term at w, and they cancel Gw."""
    gradient = [dot(row, w) for row in program.G] + [ZERO] * (program.size - len(program.G))
    for term, slope in zip(program.kinked, slopes, strict=True):
        beyond = dot(term.row, w) - term.kink
        least = term.right if beyond > 0 else term.left
        most = term.left if beyond < 0 else term.right
        if not least <= slope <= most:
            raise OracleError("a multiplier is not a subgradient of its term")
        for j, entry in enumerate(term.row):
            gradient[j] += slope * entry
    if any(gradient):
        raise OracleError("the subgradients do not add up to zero")


class _ActiveSet:
    """The `held` terms stay at their kinks, and every other one is linear, with its `slopes` entry.

    The held rows are independent and G is definite on their null space, so the KKT matrix is never
    singular. That is true at the start, when every variable is held at 0, and each step keeps it.
    """

    def __init__(self, program: Program) -> None:
        self.size, self.given = program.size, len(program.kinked)
        self.terms = [term._replace(row=_padded(term.row, self.size)) for term in program.kinked]
        self.held = [self._pin(j) for j in range(self.size)]
        self.G_rows = _square_matrix(program.G, self.size)
        self.G, self.A = fmpq_mat(self.G_rows), fmpq_mat([term.row for term in self.terms])
        self.kinks = _column([term.kink for term in self.terms])
        self.w = fmpq_mat(self.size, 1)
        self.slopes = [term.left if term.kink > 0 else term.right for term in self.terms]

    def solve(self) -> tuple[Vector, list[fmpq]]:
        choose = random.Random(0).choice  # a fixed rule could cycle at a degenerate point
        for _ in range(_MOST_STEPS):
            kkt = self._kkt_matrix()
            levels = [self.terms[k].kink for k in self.held]
            solution = kkt.solve(_column((-self._linear_part()).entries() + levels)).entries()
            target = _column(solution[: self.size])
            if target != self.w:
                before = list(self.slopes)
                if self._descend(target - self.w) or self.slopes != before:
                    continue
            for k, multiplier in zip(self.held, solution[self.size :], strict=True):
                self.slopes[k] = multiplier
            strained = [
                k
                for k in self.held
                if not self.terms[k].left <= self.slopes[k] <= self.terms[k].right
            ]
            if not strained:
                return tuple(self.w.entries()), self.slopes[: self.given]
            self._release(choose(strained), kkt)
        raise OracleError("the active-set method did not end")

    def _release(self, k: int, kkt: fmpq_mat) -> None:
        term = self.terms[k]
        rightwards = self.slopes[k] > term.right
        push = fmpq_mat(kkt.nrows(), 1)
        push[self.size + self.held.index(k), 0] = 1 if rightwards else -1
        self.held.remove(k)
        self.slopes[k] = term.right if rightwards else term.left
        self._descend(_column(kkt.solve(push).entries()[: self.size]))

    def _descend(self, direction: fmpq_mat) -> bool:
        """Go to the least point of the ray. If that is at a kink, hold it and return True."""
        rates = (self.A * direction).entries()
        beyond = (self.A * self.w - self.kinks).entries()
        bent = direction.transpose() * self.G
        curvature = (bent * direction)[0, 0]
        slope = (bent * self.w)[0, 0] + dot(rates, self.slopes)
        ahead = sorted(
            (-beyond[k] / rate, k, far)
            for k, (term, rate) in enumerate(zip(self.terms, rates, strict=True))
            if rate and (far := term.right if rate > 0 else term.left) != self.slopes[k]
        )
        for step, k, far in ahead:
            if slope + curvature * step >= 0:
                break
            slope += (far - self.slopes[k]) * rates[k]
            if slope + curvature * step >= 0:
                self.w += direction * step
                self.held.append(k)
                return True
            self.slopes[k] = far
        if not curvature:
            raise OracleError("the program is unbounded")
        self.w += direction * (-slope / curvature)
        return False

    def _linear_part(self) -> fmpq_mat:
        return (
            fmpq_mat([[ZERO if k in self.held else s for k, s in enumerate(self.slopes)]]) * self.A
        )

    def _kkt_matrix(self) -> fmpq_mat:
        rows = [self.terms[k].row for k in self.held]
        top = [(*own, *(row[j] for row in rows)) for j, own in enumerate(self.G_rows)]
        return fmpq_mat(top + [row + (ZERO,) * len(rows) for row in rows])

    def _pin(self, j: int) -> int:
        """A term with its kink at w_j = 0. One that costs nothing is added if there is none."""
        row = unit(j, self.size)
        for k, term in enumerate(self.terms):
            if not term.kink and term.row == row:
                return k
        self.terms.append(KinkedTerm(row, ZERO, ZERO, ZERO))
        return len(self.terms) - 1


def _padded(row: Vector, size: int) -> Vector:
    return row + (ZERO,) * (size - len(row))


def _square_matrix(rows: Sequence[Vector], size: int) -> list[Vector]:
    return [_padded(row, size) for row in (*rows, *[()] * (size - len(rows)))]


def _column(entries: Sequence[fmpq]) -> fmpq_mat:
    return fmpq_mat(len(entries), 1, entries)
