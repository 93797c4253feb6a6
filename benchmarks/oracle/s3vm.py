"""The S3VM (11) and its subproblem (18), exactly.

Costs are kept by row and slopes by coefficient. `_loss` alone knows the loss, and `_penalties` and
`_w_bar_range` alone know the penalty.
"""

import itertools
import math
from collections.abc import Iterable, Sequence

from flint import fmpq, fmpq_mat

from benchmarks.oracle.enumeration import Choice, Option, cheapest, global_minimiser
from benchmarks.oracle.program import (
    ONE,
    ZERO,
    KinkedTerm,
    OracleError,
    Program,
    Vector,
    dot,
    rational,
    rationals,
    shortfall,
    unit,
)
from benchmarks.oracle.truth import TIE, TOLERANCE, Standing, Truth
from svmproblems import S3VMProblem, Subproblem

Assignment = tuple[int, ...]


def entries_of_q(surface: str, features: int) -> list[tuple[int, int]]:
    upper = itertools.combinations_with_replacement(range(features), 2)
    return [(i, j) for i, j in upper if surface == "full" or (surface == "diagonal" and i == j)]


def lifted(x: Vector, entries: Sequence[tuple[int, int]]) -> Vector:
    """f(x) = lifted(x)'w."""
    return (*(x[i] * x[j] / (2 if i == j else 1) for i, j in entries), *x, ONE)


def gradient_rows(x: Vector, entries: Sequence[tuple[int, int]]) -> list[Vector]:
    """Entry k of Qx + b is row k times w."""
    return [
        (*(x[j] if i == k else x[i] if j == k else ZERO for i, j in entries), *unit(k, len(x) + 1))
        for k in range(len(x))
    ]


def _loss(row: Vector, label: int, cost: fmpq) -> KinkedTerm:
    return shortfall((label * entry for entry in row), ONE, cost)


class S3VMTruth(Truth):
    def __init__(self, problem: S3VMProblem) -> None:
        X = [rationals(x) for x in (*problem.X_labeled, *problem.X_unlabeled)]
        entries = entries_of_q(problem.surface, len(X[0]))
        self.rows = [lifted(x, entries) for x in X]
        self.size = size = len(self.rows[0])
        self.unlabeled = self.rows[len(problem.y) :]
        self.costs = [rational(problem.c2)] * len(self.unlabeled)
        self.slopes = [ZERO if problem.penalty == "none" else rational(problem.lam1)] * size
        if not problem.penalise_intercept:
            self.slopes[-1] = ZERO
        self.cap = rational(problem.lam) if problem.penalty == "capped" else None

        J = fmpq_mat([row for x in X for row in gradient_rows(x, entries)])
        G = tuple(tuple(row) for row in (J.transpose() * J / len(X)).tolist())
        labeled = zip(self.rows, problem.y, strict=False)
        self.convex = Program(
            size, G, tuple(_loss(row, int(y), rational(problem.c1)) for row, y in labeled)
        )

        low, high = (share * len(self.unlabeled) for share in problem.balance)
        self.assignments = [
            classes
            for classes in itertools.product((1, -1), repeat=len(self.unlabeled))
            if math.floor(low) <= classes.count(1) <= math.ceil(high)
        ]
        self._solved: dict[tuple[Vector, Assignment], Program] = {}

    def objective(self, w: Vector, classes: Assignment | None = None) -> fmpq:
        """F, or with `classes` what it would be if the unlabeled rows were charged for those."""
        f = self._unlabeled_values(w)
        charged = min(
            self._charge(each, f) for each in ([classes] if classes else self.assignments)
        )
        return sum((cheapest(each, w) for each in self._penalties()), self.convex.at(w) + charged)

    def subproblem(self, w_bar: Vector, as_positive: Vector, as_negative: Vector) -> Program:
        """(18), where the last two are −η̄ and −γ̄."""
        terms = [self._absolute(j, tilt) for j, tilt in enumerate(w_bar)]
        for label, costs in ((1, as_positive), (-1, as_negative)):
            terms += [_loss(a, label, c) for a, c in zip(self.unlabeled, costs, strict=True) if c]
        return self.convex.plus(terms)

    def local_program(self, w: Vector) -> Program:
        f = self._unlabeled_values(w)
        classes = min(self.assignments, key=lambda each: self._charge(each, f))
        w_bar = tuple(min(self._w_bar_range(j, w, ZERO), key=abs) for j in range(self.size))
        if (w_bar, classes) not in self._solved:
            sides = (
                tuple(c * int(k == label) for c, k in zip(self.costs, classes, strict=True))
                for label in (1, -1)
            )
            self._solved[w_bar, classes] = self.subproblem(w_bar, *sides)
        return self._solved[w_bar, classes]

    def standing(self, w: Vector) -> Standing:
        """Critical means within the tolerance in (18), for some subgradient that ties allow.

        Two values tie if they are within TIE. Moving each by TIE / 2 makes only such ties, and
        moving each by TIE makes all of them, so a fail is judged by the first and a pass by the
        second.
        """
        program = self.local_program(w)
        plain = Standing.against(program.at(w), program.minimum)
        tied = self._has_ties(w, TIE / 2)
        surely = plain.may_pass or (tied and self._is_critical(w, TIE / 2))
        perhaps = surely or (self._has_ties(w, TIE) and self._is_critical(w, TIE))
        return Standing(perhaps, not surely, plain.excess, tied)

    def _global_minimiser(self) -> Vector:
        sides = [Option(tuple(self._hinges(each))) for each in self.assignments]
        return global_minimiser(self.convex, [sides, *self._penalties()])

    def _is_critical(self, w: Vector, reach: fmpq) -> bool:
        """Whether some subgradient s has κ g_s(w) <= min_v g_s(v), for κ = 1 / (1 + tolerance).

        (18), here g_s, is linear in s and convex in v. So by the minimax theorem that holds just
        if min_v max_s [g_s(v) − κ g_s(w)] >= 0, which is one convex program.
        """
        kappa = 1 / (1 + TOLERANCE)
        terms, at_w = [], self.convex.at(w)
        for j in range(self.size):
            low, high = self._w_bar_range(j, w, reach)
            terms += [self._absolute(j), KinkedTerm(unit(j, self.size), kappa * w[j], -high, -low)]
            at_w += self.slopes[j] * abs(w[j])

        # The new variables are each hinge in use, and last the dearest assignment's total.
        f, tied = self._unlabeled_values(w), self._tied_assignments(w, reach)
        hinges = sorted({side for classes in tied for side in enumerate(classes)})
        size = self.size + len(hinges) + 1
        constraints = []
        for k, (i, label) in enumerate(hinges):
            margin = (*(label * entry for entry in self.unlabeled[i]), *unit(k, len(hinges)))
            constraints += [shortfall(unit(self.size + k, size), ZERO), shortfall(margin, ONE)]
        for classes in tied:
            charges = (-self.costs[i] * int(classes[i] == label) for i, label in hinges)
            row = (*[ZERO] * self.size, *charges, ONE)
            constraints.append(shortfall(row, -kappa * self._charge(classes, f)))
        terms.append(KinkedTerm(unit(size - 1, size), ZERO, ONE, ONE))

        program = self.convex.plus(terms + constraints, -kappa * at_w, size - self.size)
        if any(constraint.at(program.minimiser) for constraint in constraints):
            raise OracleError("a constraint's price was too low")
        return bool(program.minimum >= 0)

    def _has_ties(self, w: Vector, reach: fmpq) -> bool:
        ranges = (self._w_bar_range(j, w, reach) for j in range(self.size))
        if any(low < high for low, high in ranges):
            return True
        return any(self.costs) and len(self._tied_assignments(w, reach)) > 1

    def _tied_assignments(self, w: Vector, reach: fmpq) -> list[Assignment]:
        """Those that are cheapest once each f has moved by `reach` in their favour."""
        f, tied = self._unlabeled_values(w), []
        for classes in self.assignments:
            moved = [value + reach * label for value, label in zip(f, classes, strict=True)]
            own = self._charge(classes, moved)
            if all(own <= self._charge(other, moved) for other in self.assignments):
                tied.append(classes)
        return tied

    def _w_bar_range(self, j: int, w: Vector, reach: fmpq) -> tuple[fmpq, fmpq]:
        """The slopes of (slope |t| − cap)+ near w_j, where `reach` is a share of the cap."""
        slope, cap = self.slopes[j], self.cap
        if cap is None:
            return ZERO, ZERO
        below, above = slope * w[j] - reach * cap, slope * w[j] + reach * cap
        return (
            slope if below > cap else ZERO if below > -cap else -slope,
            -slope if above < -cap else ZERO if above < cap else slope,
        )

    def _penalties(self) -> list[Choice]:
        flat = [] if self.cap is None else [Option(constant=self.cap)]
        return [[Option((self._absolute(j),)), *flat] for j in range(self.size)]

    def _absolute(self, j: int, tilt: fmpq = ZERO) -> KinkedTerm:
        """slope |w_j| − tilt w_j."""
        return KinkedTerm(unit(j, self.size), ZERO, -self.slopes[j] - tilt, self.slopes[j] - tilt)

    def _hinges(self, classes: Assignment) -> Iterable[KinkedTerm]:
        return map(_loss, self.unlabeled, classes, self.costs)

    def _unlabeled_values(self, w: Vector) -> list[fmpq]:
        return [dot(row, w) for row in self.unlabeled]

    def _charge(self, classes: Assignment, f: Sequence[fmpq]) -> fmpq:
        sides = zip(classes, self.costs, f, strict=True)
        return sum((_loss((ONE,), label, cost).at((value,)) for label, cost, value in sides), ZERO)


class SubproblemTruth(Truth):
    def __init__(self, sub: Subproblem) -> None:
        model = S3VMTruth(sub.problem)
        self.rows = model.rows
        self.program = model.subproblem(*map(rationals, (sub.w_bar, -sub.eta_bar, -sub.gamma_bar)))

    def objective(self, w: Vector) -> fmpq:
        return self.program.at(w)

    def local_program(self, w: Vector) -> Program:
        return self.program

    def standing(self, w: Vector) -> Standing:
        return Standing.against(self.program.at(w), self.program.minimum)

    def _global_minimiser(self) -> Vector:
        return self.program.minimiser
