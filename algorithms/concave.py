"""F, and subgradients of its concave part: (15)-(17), corrected, with the balance band."""

from dataclasses import dataclass

import numpy as np

from algorithms import lift
from algorithms.lift import Mask
from algorithms.terms import losses
from algorithms.terms.penalties import PENALTIES
from svmproblems import S3VMProblem, Subproblem, validation
from svmproblems.step import ConvexStep
from svmproblems.validation import Array

# Closer than this to a kink of H counts as a tie.
_TIE = 1e-9
# Rows that cost nothing are ranked as if they cost this: among themselves, by f.
_NO_COST = 1e-200


@dataclass(frozen=True, eq=False)
class Piece:
    """One of the affine functions of which H is the maximum, as in (40), by its gradient.

    `positive` marks the unlabeled rows that are charged as class +1.
    """

    positive: Mask
    w_bar: Array

    def same_as(self, other: "Piece") -> bool:
        return bool((self.positive == other.positive).all() and (self.w_bar == other.w_bar).all())

    def subproblem(self, problem: S3VMProblem, share: float = 1.0) -> Subproblem:
        """(18) with this piece's gradient, and this share of the unlabeled rows' costs."""
        minus_c2 = -share * problem.costs[problem.n_labeled :]
        eta_bar = np.where(self.positive, minus_c2, 0.0)  # (15)
        gamma_bar = minus_c2 - eta_bar  # (16)
        return Subproblem(problem, self.w_bar, eta_bar, gamma_bar)


class Iterate:
    """w, with what DCA reads from it. The slacks are recomputed, never taken from a solver."""

    def __init__(self, problem: S3VMProblem, rows: lift.Lift, w: Array) -> None:
        self.problem, self.rows, self.w = problem, rows, np.array(w)
        self.penalty = PENALTIES(problem.penalty_term)
        n, cost, loss = problem.n_labeled, problem.costs, losses.LOSSES(problem.loss_term).form
        f = np.empty(problem.n_rows)
        lift.values(rows, self.w, f)
        self.f = f[n:]
        self.positive = assign(problem, self.f)
        self._supervised = self.penalty.value(np.abs(self.w)) + lift.margin_cost(rows, self.w)
        self._supervised += losses.total(loss, problem.y, cost, f)
        self._unlabeled = losses.total(loss, 2.0 * self.positive - 1, cost[n:], self.f)

    def objective(self, share: float = 1.0) -> float:
        """F of (11), with this share of the unlabeled rows' costs."""
        return self._supervised + share * self._unlabeled

    def piece(self, last: Piece | None = None, nudge: float = _TIE) -> Piece:
        """The piece of H that is active here. A tie keeps the side that it has in `last`."""
        if last is None:
            return Piece(self.positive, self.penalty.w_bar(self.w))
        nudged = np.where(last.positive, nudge, -nudge)
        nudged += self.f
        w_bar = self.penalty.w_bar(self.w, np.where(last.w_bar, nudge, -nudge))
        return Piece(assign(self.problem, nudged), w_bar)

    def across_ties(self, last: Piece, step: ConvexStep, mu: Array | None) -> Piece:
        """The active piece on the other side of every tie. `mu` solves the step for `last`."""

        def pull() -> Array:
            """A'μ - Gw. A solver that gives no multipliers is taken to hold every row."""
            gradient, scratch = np.empty((2, len(self.w)))
            lift.gram_product(self.rows, self.w, gradient, scratch)
            by_row = np.bincount(step.row, step.sign * (step.cost if mu is None else mu))
            lift.subtract_adjoint(self.rows, by_row.astype(float), gradient)
            return -gradient

        other = self.piece(last, -_TIE)
        return Piece(other.positive, self.penalty.with_zeros_freed(other.w_bar, pull))


def assign(problem: S3VMProblem, f: Array) -> Mask:
    """The cheapest permitted rows for class +1: f > 0, or as many as the band allows of those
    that save most by it."""
    positive = f > 0
    low, high = problem.positive_range
    count = np.count_nonzero(positive)
    if not low <= count <= high:
        negative = len(f) - (low if count < low else high)
        positive[:] = True
        if negative:
            saving = losses.LOSSES(problem.loss_term).saving(f)
            saving *= np.maximum(problem.costs[problem.n_labeled :], _NO_COST)
            positive[np.argpartition(saving, negative - 1)[:negative]] = False
    return positive


def linearise(problem: S3VMProblem, w: Array) -> Subproblem:
    """Subproblem (18) for a subgradient of H at w."""
    w = validation.vector("w", w, problem.n_coefficients)
    return Iterate(problem, lift.lift(problem), w).piece().subproblem(problem)
