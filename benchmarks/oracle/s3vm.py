"""The S3VM (11) and its subproblem (18), exactly, with costs by row and slopes by coefficient."""

import itertools
import math
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from flint import fmpq, fmpq_mat

from benchmarks.oracle.enumeration import Option, global_minimiser
from benchmarks.oracle.penalties import EXACT_PENALTIES
from benchmarks.oracle.program import (
    ONE,
    PROHIBITIVE,
    ZERO,
    ConvexTerm,
    KinkedTerm,
    OracleError,
    Program,
    SquaredTerm,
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
EXACT_LOSSES: dict[str, Callable[[Vector, fmpq], ConvexTerm]] = {
    "hinge": lambda row, cost: shortfall(row, ONE, cost),
    "squared_hinge": lambda row, cost: SquaredTerm(row, cost, two_sided=False),
    "squares": lambda row, cost: SquaredTerm(row, cost, two_sided=True),
}
# Under a smooth h, DCA may never end. It is left at this excess, or after so many steps.
_AT_REST, _MOST_DCA_STEPS = rational(1e-11), 40
_MOST_CUTS, _SHARE_BITS = 60, 80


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


class S3VMTruth(Truth):
    def __init__(self, problem: S3VMProblem) -> None:
        X = [rationals(x) for x in (*problem.X_labeled, *problem.X_unlabeled)]
        entries = entries_of_q(problem.surface, len(X[0]))
        self.rows = [lifted(x, entries) for x in X]
        self.size = size = len(self.rows[0])
        self.unlabeled = self.rows[len(problem.y) :]
        self.costs = rationals(np.full(len(self.unlabeled), problem.c2))
        slopes = np.full(size, 0.0 if problem.penalty == "none" else problem.lam1)
        slopes[-1] *= problem.penalise_intercept
        self.slopes = rationals(slopes)
        self.penalty = EXACT_PENALTIES[problem.penalty](self.slopes, problem)
        self._stated_loss = EXACT_LOSSES[problem.loss]

        J = fmpq_mat([row for x in X for row in gradient_rows(x, entries)])
        G = tuple(tuple(row) for row in (J.transpose() * J / len(X)).tolist())
        costs = rationals(np.full(len(problem.y), problem.c1))
        self.convex = Program(size, G, tuple(self._losses(self.rows, map(int, problem.y), costs)))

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
        return self.penalty.at(w) + self.convex.at(w) + charged

    def subproblem(self, w_bar: Vector, as_positive: Vector, as_negative: Vector) -> Program:
        """(18), where the last two are −η̄ and −γ̄."""
        terms = [self.penalty.absolute(j, tilt) for j, tilt in enumerate(w_bar)]
        return self.convex.plus([*terms, *self._both_sides(as_positive, as_negative)])

    def local_program(self, w: Vector) -> Program:
        f = self._unlabeled_values(w)
        classes = min(self.assignments, key=lambda each: self._charge(each, f))
        w_bar = self.penalty.w_bars(w, ZERO, ZERO).one()
        if (w_bar, classes) not in self._solved:
            self._solved[w_bar, classes] = self.subproblem(w_bar, *self._sides([classes], [ONE]))
        return self._solved[w_bar, classes]

    def descend(self, w: Vector) -> Vector:
        if self.penalty.polyhedral:
            return super().descend(w)
        for _ in range(_MOST_DCA_STEPS):
            program = self.local_program(w)
            before, w = program.at(w), program.minimiser
            if before <= program.minimum * (1 + _AT_REST):
                break
        return w

    def standing(self, w: Vector) -> Standing:
        """Critical means within the tolerance in (18), for some subgradient that ties allow.

        Two values tie if they are within TIE. Moving each by TIE / 2 makes only such ties, and
        moving each by TIE makes all of them, so a fail is judged by the first and a pass by the
        second.
        """
        program = self.local_program(w)
        plain = Standing.against(program.at(w), program.minimum)
        tied = self._has_ties(w, TIE / 2)
        surely = plain.may_pass or (tied and self._is_critical(w, TIE / 2) is True)
        perhaps = surely or (self._has_ties(w, TIE) and self._is_critical(w, TIE) is not False)
        return Standing(perhaps, not surely, plain.excess, tied)

    def _global_minimiser(self) -> Vector:
        sides = [
            Option(tuple(self._losses(self.unlabeled, each, self.costs)))
            for each in self.assignments
        ]
        return global_minimiser(self.convex, [sides, *self.penalty.choices()])

    def _is_critical(self, w: Vector, reach: fmpq) -> bool | None:
        """Whether some subgradient s has κ g_s(w) <= min_v g_s(v), for κ = 1 / (1 + tolerance).

        (18), here g_s, is linear in s and convex in v. So by the minimax theorem the best w̄ can be
        chosen after v, inside one convex program. The best mixture of tied assignments is found by
        cutting planes, each from an exact solve. None if they run out.
        """
        kappa, tied = 1 / (1 + TOLERANCE), self._tied_assignments(w, reach)
        base, constraints = self._against_every_w_bar(w, reach, kappa)
        at_w = [kappa * self._charge(classes, self._unlabeled_values(w)) for classes in tied]
        shares, cuts = [ONE / len(tied)] * len(tied), []
        for _ in range(_MOST_CUTS):
            v = base.plus(self._both_sides(*self._sides(tied, shares))).minimiser
            _require_kept(constraints, v)
            rest, f = base.at(v), self._unlabeled_values(v)
            cuts.append(
                [rest + self._charge(each, f) - x for each, x in zip(tied, at_w, strict=True)]
            )
            if dot(cuts[-1], shares) >= 0:
                return True
            shares, most = _best_mixture(cuts)
            if most < 0:
                return False
        return None

    def _against_every_w_bar(
        self, w: Vector, reach: fmpq, kappa: fmpq
    ) -> tuple[Program, list[KinkedTerm]]:
        """max over w̄ of g(v) − κ g(w), without the unlabeled rows; and its constraints.

        Dropping the r least of some gains u_j leaves min over θ of Σ max(u_j, θ) − rθ. So the new
        variables are each of those maxima, and last θ.
        """
        ranges, optional, dropped = self.penalty.w_bars(w, reach, self.objective(w))
        size = self.size + len(optional) + 1
        terms, constraints = [KinkedTerm(unit(size - 1, size), ZERO, *[fmpq(-dropped)] * 2)], []
        for j, (low, high) in enumerate(ranges):
            terms.append(self.penalty.absolute(j))
            if j not in optional:
                terms.append(KinkedTerm(unit(j, size), kappa * w[j], -high, -low))
                continue
            gain = unit(optional.index(j), len(optional))
            terms.append(KinkedTerm((*[ZERO] * self.size, *gain), ZERO, ONE, ONE))
            constraints.append(shortfall((*[ZERO] * self.size, *gain, -ONE), ZERO))
            for end in {low, high}:
                row = (*(end * entry for entry in unit(j, self.size)), *gain)
                constraints.append(shortfall(row, end * kappa * w[j]))
        at_w = sum(self.penalty.sizes(w), self.convex.at(w))
        return self.convex.plus(terms + constraints, -kappa * at_w, size - self.size), constraints

    def _has_ties(self, w: Vector, reach: fmpq) -> bool:
        w_bars = self.penalty.w_bars(w, reach, self.objective(w))
        return w_bars.tied or len(self._tied_assignments(w, reach)) > 1

    def _tied_assignments(self, w: Vector, reach: fmpq) -> list[Assignment]:
        """Those that are cheapest once each f has moved by `reach` in their favour.

        Of those that differ only on rows which cost nothing, one is given.
        """
        f, tied = self._unlabeled_values(w), {}
        for classes in self.assignments:
            moved = [value + reach * label for value, label in zip(f, classes, strict=True)]
            own = self._charge(classes, moved)
            if all(own <= self._charge(other, moved) for other in self.assignments):
                tied[tuple(itertools.compress(classes, self.costs))] = classes
        return list(tied.values())

    def _sides(self, mixed: Sequence[Assignment], shares: Sequence[fmpq]) -> list[Vector]:
        """−η̄ and −γ̄ for a mixture of assignments."""
        return [
            tuple(
                cost * dot(shares, (fmpq(int(classes[i] == label)) for classes in mixed))
                for i, cost in enumerate(self.costs)
            )
            for label in (1, -1)
        ]

    def _both_sides(self, as_positive: Vector, as_negative: Vector) -> list[ConvexTerm]:
        positive = self._losses(self.unlabeled, itertools.repeat(1), as_positive)
        return positive + self._losses(self.unlabeled, itertools.repeat(-1), as_negative)

    def _losses(
        self, rows: Iterable[Vector], labels: Iterable[int], costs: Vector
    ) -> list[ConvexTerm]:
        return [
            self._stated_loss(tuple(label * entry for entry in row), cost)
            for row, label, cost in zip(rows, labels, costs, strict=False)
            if cost
        ]

    def _unlabeled_values(self, w: Vector) -> list[fmpq]:
        return [dot(row, w) for row in self.unlabeled]

    def _charge(self, classes: Assignment, f: Sequence[fmpq]) -> fmpq:
        losses = self._losses(((value,) for value in f), classes, self.costs)
        return sum((loss.at((ONE,)) for loss in losses), ZERO)


def _best_mixture(cuts: Sequence[Sequence[fmpq]]) -> tuple[list[fmpq], fmpq]:
    """Shares near those whose least product with a cut is greatest, and that greatest value."""
    count = len(cuts[0])
    constraints = [shortfall(unit(k, count), ZERO) for k in range(count)]
    constraints += [shortfall((*cut, -ONE), ZERO) for cut in cuts]
    constraints.append(KinkedTerm((ONE,) * count, ONE, -PROHIBITIVE, PROHIBITIVE))
    gain = KinkedTerm(unit(count, count + 1), ZERO, -ONE, -ONE)
    point = Program(count + 1, (), (gain, *constraints)).minimiser
    _require_kept(constraints, point)
    # Rounded, or the digits would double with each cut.
    shares = [
        fmpq((share * 2**_SHARE_BITS).floor(), 2**_SHARE_BITS) for share in point[: count - 1]
    ]
    return [*shares, 1 - sum(shares, ZERO)], point[-1]


def _require_kept(constraints: Iterable[KinkedTerm], point: Vector) -> None:
    if any(constraint.at(point) for constraint in constraints):
        raise OracleError("a constraint's price was too low")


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
