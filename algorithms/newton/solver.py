"""The fast solver's rounds, put under the driver."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from algorithms import clock, driver, lift
from algorithms.blas import single_thread
from algorithms.duality_gap import Gap, GapTest
from algorithms.lifted_step import LiftedStep, lifted
from algorithms.newton import rounds, workspace
from algorithms.newton.screening import StepSolution, solve_screened
from algorithms.newton.workspace import NewtonWorkspace
from svmproblems import InputError, S3VMProblem, Status, Subproblem, SubproblemResult, validation
from svmproblems.validation import Array

TOLERANCE = 1e-9
MAX_ITERATIONS = 1000
# The duality gap, rounding included, that must confirm the rounds' own estimate.
_GAP = 5e-7
_BYTES_PER_ROW = 160
_FIRST_CAPACITY = 1500
# Rounds run in one compiled call while rows x coefficients is below this.
_SMALL = 500_000


@dataclass(frozen=True, eq=False)
class Round:
    """The best point so far, and the solver's estimate of its relative error."""

    w: Array
    objective: float
    error: float
    finished: bool


class Newton:
    """Solves any number of subproblems of one problem, whose lift it keeps."""

    def __init__(self, problem: S3VMProblem) -> None:
        self.rows = lift.lift(problem)
        self.gap = GapTest(problem, self.rows)

    def solve(
        self,
        sub: Subproblem,
        warm_start: SubproblemResult | None = None,
        *,
        tolerance: float = TOLERANCE,
        max_iterations: int = MAX_ITERATIONS,
        time_limit: float | None = None,
        progress: driver.Progress | None = None,
    ) -> SubproblemResult:
        started, problem, done = clock.now(), sub.problem, 0
        tolerance = validation.weight("tolerance", tolerance)

        def solve_directly(part: LiftedStep, guess: StepSolution | None) -> StepSolution:
            nonlocal done
            method = _Rounds(problem, part, tolerance)
            run = driver.drive(
                method,
                method.start(self.gap.sizes, guess),
                max_iterations=max(max_iterations - done, 1) if done else max_iterations,
                time_limit=time_limit and time_limit - (clock.now() - started),
                progress=progress and (lambda rounds: progress(done + rounds)),
            )
            done += int(run.state.progress["rounds"][0])
            best, mu = _best(run.state), part.sign * run.state.best_multiplier
            return StepSolution(best.w, mu, best.objective, run.status)

        step, position = lifted(sub.step, self.rows)
        mu = np.zeros(len(sub.step.cost))
        guess = None
        if warm_start is not None:
            w = validation.vector("the warm start", warm_start.w, problem.n_coefficients)
            known = mu if warm_start.mu is None else warm_start.mu
            if np.shape(known) != mu.shape:
                raise InputError(f"the warm start must have {len(mu)} multipliers")
            guess = StepSolution(w.copy(), np.take(known, position))
        found = solve_screened(step, guess, solve_directly)
        gap = self.gap(step, found.w, found.mu)
        if step.loss.softness and _confirmed(found.status, gap, tolerance) is Status.INACCURATE:
            found = solve_directly(step, found)  # screening's sums of squares may have lost digits
            gap = self.gap(step, found.w, found.mu)
        mu[position] = found.mu
        return SubproblemResult(
            w=found.w,
            objective=gap.objective,
            status=self.gap.vouched(_confirmed(found.status, gap, tolerance), step),
            iterations=done,
            solver="the fast solver",
            seconds=clock.now() - started,
            mu=mu,
        )


def _confirmed(status: Status, gap: Gap, tolerance: float) -> Status:
    """The rounds price one coefficient at a time, and so misjudge a move of several together."""
    if status not in (Status.CONVERGED, Status.INACCURATE):
        return status
    enough = max(tolerance, _GAP) if status is Status.CONVERGED else tolerance
    return Status.CONVERGED if gap.relative <= enough else Status.INACCURATE


def _best(work: NewtonWorkspace) -> Round:
    state = work.progress[0]
    objective, error = float(state["objective"]), float(state["best_error"])
    return Round(work.best_w.copy(), objective, error, bool(state["finished"]))


class _Rounds:
    """One solve. Its state is the workspace, which is too large to copy and changes in place."""

    def __init__(self, problem: S3VMProblem, step: LiftedStep, tolerance: float) -> None:
        self.problem, self.step, self.tolerance = problem, step, tolerance
        self.stride = 50 if len(step.sign) * len(step.slope) < _SMALL else 1

    def start(self, sizes: lift.Sizes, guess: StepSolution | None) -> NewtonWorkspace:
        step = self.step
        free = (np.count_nonzero(guess.w) if guess else 0) + len(step.slope)
        free -= np.count_nonzero(step.slope)
        capacity = max(2 * int(free) + 20, min(3 * len(step.sign), _FIRST_CAPACITY))
        work = workspace.allocate(step, sizes, self._affordable(capacity))
        if guess is not None:
            work.w[:], work.multiplier[:], work.progress["warm"] = guess.w, guess.mu, True
        return work

    def _affordable(self, capacity: int) -> int:
        capacity = min(capacity, self.problem.n_coefficients)
        needed = 8 * capacity**2 + _BYTES_PER_ROW * len(self.step.sign)
        self.problem.require_memory(needed, "the fast solver")
        return capacity

    def advance(self, work: NewtonWorkspace, iterations: int) -> NewtonWorkspace:
        done = work.progress["rounds"]
        goal = done[0] + iterations
        with single_thread():
            while not rounds.run(self.step, work, goal - done[0], self.tolerance):
                capacity = self._affordable(len(work.R) * 3 // 2 + 20)
                R, block = workspace.matrices(capacity, len(self.step.sign))
                work = work._replace(R=R, block=block)
                work.progress["factored"] = False
        return work

    def review(self, work: NewtonWorkspace, _: int) -> tuple[NewtonWorkspace, Status | None]:
        state = work.progress[0]
        if not state["finished"]:
            return work, None
        if state["best_error"] <= self.tolerance:
            return work, Status.CONVERGED
        return work, Status.INACCURATE if np.isfinite(state["objective"]) else Status.FAILED


def steps(sub: Subproblem, *, tolerance: float = TOLERANCE) -> Iterator[Round]:
    """The rounds of a cold solve on all rows, one at a time."""
    rows = lift.lift(sub.problem)
    method = _Rounds(sub.problem, lifted(sub.step, rows)[0], tolerance)
    method.stride = 1
    moves = driver.transitions(method, method.start(lift.sizes(rows), None))
    return (_best(move.after) for move in moves)
