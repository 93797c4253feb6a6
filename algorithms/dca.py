"""Algorithm 1: DCA for the sparse quadratic S3VM.

"DCA for Sparse Quadratic Kernel-Free Least Squares Semi-Supervised Support Vector Machine",
section 3. The iterate is w alone; docs/s3vm.md says why, and lists the other corrections.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from algorithms import lift
from algorithms.concave import Iterate, Piece
from svmproblems import S3VMProblem, Status, Subproblem, SubproblemResult
from svmproblems.traces import DCAStep

InnerSolver = Callable[[Subproblem, SubproblemResult | None], SubproblemResult]
"""Solves (18), given the previous result to start from, if there is one."""

# A smaller relative fall in F is rounding.
_LEAST_FALL = 1e-12


@dataclass(frozen=True, eq=False)
class DCAState:
    """w^k, the piece of H that is linearised there, and the solve and the k steps that led to it.

    At rest on a tie, `untried` is the piece on its other side, until that has been tried.
    """

    point: Iterate
    piece: Piece
    inner: SubproblemResult | None = None
    k: int = 0
    steps: tuple[DCAStep, ...] = ()
    at_rest: bool = False
    untried: Piece | None = None


@dataclass(frozen=True, eq=False)
class DCA:
    """Annealing charges only a `share` of C2. Without `trace`, only the last step is kept."""

    problem: S3VMProblem
    rows: lift.Lift
    solve: InnerSolver
    ties: bool
    trace: bool
    share: float = 1.0
    stride: int = 1

    def start(self, point: Iterate, inner: SubproblemResult | None) -> DCAState:
        return DCAState(point, point.piece(), inner)  # Step 0

    def step(self, state: DCAState, piece: Piece) -> DCAState:
        old, share = state.point, self.share
        sub = piece.subproblem(self.problem, share)  # Step 1: (15)-(17)
        inner = self.solve(sub, state.inner)  # Step 2: (18)
        if not np.isfinite(inner.w).all():
            return replace(state, inner=replace(inner, status=Status.FAILED))
        new = Iterate(self.problem, self.rows, inner.w)

        # Step 3. If the same piece comes again, the new point solves its own (18). F falls at least
        # as far as (18) does, so if F does not fall, it is the old point that solves its own.
        next_piece = new.piece(piece)
        fall = old.objective(share) - new.objective(share)
        at_rest = fall >= 0 and next_piece.same_as(piece)
        if not at_rest and not fall > _LEAST_FALL * min(new.objective(share), abs(inner.objective)):
            new, at_rest = old, True

        step = DCAStep(
            w=old.w, w_bar=sub.w_bar, eta_bar=sub.eta_bar, gamma_bar=sub.gamma_bar,
            w_next=new.w, objective=new.objective(share), inner=inner,
        )  # fmt: skip
        steps = (*state.steps, step) if self.trace else (step,)
        if not at_rest:
            return DCAState(new, next_piece, inner, state.k + 1, steps)
        other = new.across_ties(piece, sub.step, inner.mu) if self.ties else piece
        untried = None if other.same_as(piece) else other
        return DCAState(new, piece, inner, state.k + 1, steps, at_rest, untried)

    def advance(self, state: DCAState, iterations: int) -> DCAState:
        """Each iteration is one solve of (18)."""
        for _ in range(iterations):
            if state.untried is None:
                state = self.step(state, state.piece)
            else:  # a critical point with a tie may be no minimiser
                beyond = self.step(state, state.untried)
                enough = (1 - _LEAST_FALL) * state.point.objective(self.share)
                lower = beyond.point.objective(self.share) < enough
                state = beyond if lower else replace(state, untried=None)
        return state

    def review(self, state: DCAState, iteration: int) -> tuple[DCAState, Status | None]:
        status = state.inner.status if state.inner else Status.FAILED
        solved = status in (Status.CONVERGED, Status.INACCURATE)
        return state, None if solved and (state.untried or not state.at_rest) else status
