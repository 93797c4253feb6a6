"""The fast solver's rounds, put under the driver."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from algorithms import driver, lift
from algorithms.blas import single_thread
from algorithms.duality_gap import GapTest
from algorithms.lift import Hinges
from algorithms.newton import rounds, workspace
from algorithms.newton.screening import Solution, solve_screened
from svmproblems import InputError, S3VMProblem, Status, Subproblem, SubproblemResult, validation
from svmproblems.validation import Array

TOLERANCE = 1e-9
MAX_ITERATIONS = 1000
# The duality gap, rounding included, that must confirm the rounds' own estimate.
_GAP = 5e-7
# The first sigma, as a multiple of the cheapest hinge's cost.
_COLD_SIGMA, _WARM_SIGMA = 3.0, 30.0
_BYTES_PER_HINGE = 130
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
        self.sizes = self.gap.sizes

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
        started, problem, done = time.perf_counter(), sub.problem, 0
        tolerance = validation.weight("tolerance", tolerance)

        def solve_directly(part: Hinges, guess: Solution | None) -> Solution:
            nonlocal done
            method = _Rounds(problem, part, self.sizes, guess, tolerance)
            run = driver.drive(
                method,
                method.snapshot(),
                max_iterations=max(max_iterations - done, 1) if done else max_iterations,
                time_limit=time_limit and time_limit - (time.perf_counter() - started),
                progress=progress and (lambda rounds: progress(done + rounds)),
            )
            done += method.rounds
            mu = np.abs(method.work.best_multiplier)
            return Solution(run.state.w, mu, run.state.objective, run.status)

        hinges, position = lift.hinges(sub, self.rows)
        mu = np.zeros(problem.n_rows + problem.n_unlabeled)
        guess = None
        if warm_start is not None:
            w = validation.vector("the warm start", warm_start.w, problem.n_coefficients)
            known = mu if warm_start.mu is None else warm_start.mu
            if np.shape(known) != mu.shape:
                raise InputError(f"the warm start must have {len(mu)} multipliers")
            guess = Solution(w, np.take(known, position))
        found = solve_screened(hinges, guess, solve_directly)
        mu[position] = found.mu
        gap = self.gap(hinges, found.w, found.mu)
        return SubproblemResult(
            w=found.w,
            objective=gap.objective,
            status=_confirmed(found.status, gap.relative, tolerance),
            iterations=done,
            solver="newton",
            seconds=time.perf_counter() - started,
            mu=mu,
        )


def _confirmed(status: Status, gap: float, tolerance: float) -> Status:
    """The rounds price one coefficient at a time, and so misjudge a move of several together."""
    if status not in (Status.CONVERGED, Status.INACCURATE):
        return status
    enough = max(tolerance, _GAP) if status is Status.CONVERGED else tolerance
    return Status.CONVERGED if gap <= enough else Status.INACCURATE


class _Rounds:
    """One solve. The factor is too large to copy, so it only ever advances its latest state."""

    def __init__(
        self,
        problem: S3VMProblem,
        hinges: Hinges,
        sizes: lift.Sizes,
        guess: Solution | None,
        tolerance: float,
    ) -> None:
        self.problem, self.hinges, self.tolerance = problem, hinges, tolerance
        d, n = len(hinges.slope), len(hinges.sign)
        self.stride = 50 if n * d < _SMALL else 1
        free = np.count_nonzero(guess.w) if guess else 0
        free += d - np.count_nonzero(hinges.slope)
        capacity = self._affordable(max(2 * int(free) + 20, min(3 * n, _FIRST_CAPACITY)))
        self.work = work = workspace.allocate(hinges, sizes, capacity)
        if guess is not None:
            work.w[:], work.multiplier[:] = guess.w, guess.mu
        rounds.start(hinges, work, (_WARM_SIGMA if guess else _COLD_SIGMA) * hinges.cost.min())

    @property
    def rounds(self) -> int:
        return int(self.work.progress["rounds"][0])

    def _affordable(self, capacity: int) -> int:
        capacity = min(capacity, self.problem.n_coefficients)
        needed = 8 * capacity**2 + _BYTES_PER_HINGE * len(self.hinges.sign)
        self.problem.require_memory(needed, "the fast solver")
        return capacity

    def snapshot(self, *, finished: bool = False) -> Round:
        state = self.work.progress[0]
        return Round(
            self.work.best_w.copy(), float(state["objective"]), float(state["best_error"]), finished
        )

    def advance(self, state: Round, iterations: int) -> Round:
        goal = self.rounds + iterations
        with single_thread():
            while (
                outcome := rounds.run(self.hinges, self.work, iterations, self.tolerance)
            ) == rounds.FULL:
                capacity = self._affordable(len(self.work.R) * 3 // 2 + 20)
                larger = workspace.matrices(capacity, len(self.hinges.sign))
                self.work = self.work._replace(R=larger["R"], block=larger["block"])
                self.work.progress["factored"] = False
                iterations = goal - self.rounds
        return self.snapshot(finished=outcome == rounds.FINISHED)

    def review(self, state: Round, iteration: int) -> tuple[Round, Status | None]:
        if not state.finished:
            return state, None
        if state.error <= self.tolerance:
            return state, Status.CONVERGED
        return state, Status.INACCURATE if np.isfinite(state.objective) else Status.FAILED


def steps(sub: Subproblem, *, tolerance: float = TOLERANCE) -> Iterator[Round]:
    """The rounds of a cold solve on all rows, one at a time."""
    solver = Newton(sub.problem)
    hinges, _ = lift.hinges(sub, solver.rows)
    method = _Rounds(sub.problem, hinges, solver.sizes, None, tolerance)
    method.stride = 1
    return (step.after for step in driver.transitions(method, method.snapshot()))
