"""Algorithm 1: DCA for the sparse quadratic S3VM.

"DCA for Sparse Quadratic Kernel-Free Least Squares Semi-Supervised Support Vector Machine",
section 3. The iterate is w alone; docs/s3vm.md says why, and lists the other corrections.
"""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, replace

import numpy as np

from algorithms import lift
from algorithms.concave import Piece, Point
from svmproblems import S3VMProblem, Status, Subproblem, SubproblemResult
from svmproblems.traces import DCAStep

InnerSolver = Callable[[Subproblem, SubproblemResult | None], SubproblemResult]
"""Solves (18), given the previous result to start from, if there is one."""

# A smaller relative fall in F is rounding.
_LEAST_FALL = 1e-12


@dataclass(frozen=True, eq=False)
class State:
    """w^k, the piece of H that is linearised there, and the solve and the steps that led to it.

    `ahead` is the next state, where trying the other side of a tie has already found it.
    """

    point: Point
    piece: Piece
    inner: SubproblemResult | None = None
    steps: tuple[DCAStep, ...] = ()
    at_rest: bool = False
    ahead: "State | None" = None


@dataclass(frozen=True, eq=False)
class DCA:
    """`c2` is apart from the problem for annealing. Without `trace`, only the last step is kept."""

    problem: S3VMProblem
    rows: lift.Lift
    solve: InnerSolver
    c2: float
    ties: bool
    trace: bool
    stride: int = 1

    def start(self, point: Point, inner: SubproblemResult | None) -> State:
        return State(point, point.piece(), inner)  # Step 0

    def step(self, state: State) -> State:
        if state.ahead is not None:
            return state.ahead
        old, piece = state.point, state.piece
        sub = piece.subproblem(self.problem, self.c2)  # Step 1: (15)-(17)
        inner = self.solve(sub, state.inner)  # Step 2: (18)
        if not np.isfinite(inner.w).all():
            return replace(state, inner=replace(inner, status=Status.FAILED))
        new = Point(self.problem, self.rows, inner.w)
        if not new.objective(self.c2) <= old.objective(self.c2):  # an inexact or a stopped solve
            new = copy(old)

        # Step 3. H has finitely many pieces, so in the end the same one comes again.
        next_piece = new.piece(piece)
        at_rest = next_piece.same_as(piece) or not self._falls(old, new)

        step = DCAStep(
            w=old.w,
            w_bar=sub.w_bar,
            eta_bar=sub.eta_bar,
            gamma_bar=sub.gamma_bar,
            w_next=new.w,
            objective=new.objective(self.c2),
            inner=inner,
        )
        steps = (*state.steps, step) if self.trace else (step,)
        return State(new, piece if at_rest else next_piece, inner, steps, at_rest)

    def advance(self, state: State, iterations: int) -> State:
        for _ in range(iterations):
            state = self.step(state)
        return state

    def review(self, state: State, iteration: int) -> tuple[State, Status | None]:
        status = state.inner.status if state.inner else Status.FAILED
        if status not in (Status.CONVERGED, Status.INACCURATE):
            return state, status
        if not state.at_rest:
            return state, None
        # A critical point with a tie may be no minimiser: the other side often leads further down.
        if self.ties:
            other = state.point.piece(state.piece, other_side=True)
            if not other.same_as(state.piece):
                trial = replace(state, piece=other, at_rest=False)
                if self._falls(state.point, (beyond := self.step(trial)).point):
                    return replace(trial, ahead=beyond), None
        return state, status

    def _falls(self, old: Point, new: Point) -> bool:
        return new.objective(self.c2) < (1 - _LEAST_FALL) * old.objective(self.c2)
