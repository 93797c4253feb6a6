"""Ask other solvers about a subproblem, within one time limit. Their answers are only proposals."""

import math
import time
from collections.abc import Callable, Sequence

import cvxmodels
from cvxmodels import backends
from cvxmodels.sizes import first_iteration_seconds
from svmproblems import S3VMProblem, Status, Subproblem, SubproblemResult, TooLargeError
from svmproblems.traces import SGSState
from svmproblems.validation import Array
from verify.audits.answers import offer_all
from verify.audits.verdicts import ReferenceRun
from verify.certificates import precise
from verify.certificates.gap import Bracket
from verify.certificates.s3vm import Enclosure

InnerSolver = Callable[[Subproblem], SubproblemResult]
DEFAULT_TIME_LIMIT = 60.0
# A precise solve that should take fewer seconds than this goes before any second try in doubles.
_QUICK = 1.0


class References:
    """A CVXPY solver (or None), a time limit for all its calls, and the record of those calls."""

    def __init__(
        self, solver: str | None, time_limit: float | None, inner_solver: InnerSolver | None = None
    ) -> None:
        self.solver = None if solver is None else backends.require(solver, backends.QP_SOLVERS)
        self.inner_solver = inner_solver
        self.runs: list[ReferenceRun] = []
        backends.countdown(time_limit)  # refuses a bad limit
        self._limit = math.inf if time_limit is None else time_limit

    @property
    def seconds_left(self) -> float:
        return max(0.0, self._limit - sum(run.seconds for run in self.runs))

    def can_run(self, problem: S3VMProblem, task: str) -> bool:
        """Whether a solve may start. If a solver was named and it may not, the record says why."""
        if self.solver is None:
            return False
        # No limit interrupts compilation or a factorisation, so do not start what cannot finish.
        if first_iteration_seconds(problem) < self.seconds_left:
            return True
        large = first_iteration_seconds(problem) >= self._limit > 0
        self.skip(task, "too large for the time limit" if large else "the time limit was used up")
        return False

    def skip(self, task: str, reason: str) -> None:
        self.runs.append(ReferenceRun(solver=str(self.solver), task=task, status=None, note=reason))

    def solve(
        self, bracket: Bracket, task: str, solver: str | None = None, scale: float = 1.0
    ) -> Enclosure | None:
        """Offer a CVXPY solve to the bracket, and return its objective; None if it was not run."""
        if not self.can_run(bracket.sub.problem, task):
            return None
        name = str(solver or self.solver)
        try:
            result = cvxmodels.solve_subproblem(bracket.sub, name, self.seconds_left, scale=scale)
        except TooLargeError as error:
            self.skip(task, str(error))
            return None
        found = bracket.offer(name, result.w, result.mu, result.v)
        self.record(name, task, result.status, result.seconds, found.value)
        return found

    def minimise_lagrangian(
        self, sub: Subproblem, state: SGSState, blocks: Sequence[str], task: str
    ) -> dict[str, Array] | None:
        """CVXPY's argmin of (22) in some blocks; None if it was not run."""
        if not self.can_run(sub.problem, task):
            return None
        from cvxmodels.lagrangians import argmin

        try:
            found, outcome = argmin(sub, state, blocks, str(self.solver), self.seconds_left)
        except TooLargeError as error:
            self.skip(task, str(error))
            return None
        self.record(outcome.solver, task, outcome.status, outcome.seconds)
        return found

    def record(
        self, solver: str, task: str, status: Status, seconds: float, objective: float = math.nan
    ) -> None:
        self.runs.append(
            ReferenceRun(
                solver=solver, task=task, status=status, seconds=seconds, objective=objective
            )
        )

    def try_without_cvxpy(self, bracket: Bracket, objective: Enclosure) -> None:
        if self.inner_solver is not None and not bracket.settles(objective):
            offer_all(bracket, [self.inner_solver(bracket.sub)])
        if not bracket.settles(objective):
            bracket.guess()

    def settle(self, bracket: Bracket, objective: Enclosure, task: str) -> None:
        """Gather proposals, cheapest first, until the objective is shown to be right or wrong."""
        self.try_without_cvxpy(bracket, objective)
        if bracket.settles(objective) or self.solve(bracket, task) is not None:
            self.try_harder(bracket, objective, task)

    def try_harder(self, bracket: Bracket, objective: Enclosure, task: str) -> None:
        """After a solve that did not settle it: many more digits, a rescaled objective, SCS."""
        if precise.expected_seconds(bracket.sub) < _QUICK:
            self._solve_precisely(bracket, objective, task)
        for solver in ("CLARABEL", "SCS"):
            if not bracket.settles(objective) and 0 < bracket.best.high < math.inf:
                self.solve(bracket, f"{task}, rescaled", solver, 1 / bracket.best.high)
            if solver == "CLARABEL" and precise.expected_seconds(bracket.sub) >= _QUICK:
                self._solve_precisely(bracket, objective, task)

    def _solve_precisely(self, bracket: Bracket, objective: Enclosure, task: str) -> None:
        if bracket.settles(objective):
            return
        if precise.expected_seconds(bracket.sub) > self.seconds_left:
            note = "too large for the time limit"
            self.runs.append(ReferenceRun(solver=precise.NAME, task=task, status=None, note=note))
            return
        started, left = time.perf_counter(), backends.countdown(self.seconds_left)
        precise.settle(bracket, objective, left)
        unsettled = Status.INACCURATE if left() else Status.TIME_LIMIT
        status = Status.CONVERGED if bracket.settles(objective) else unsettled
        self.record(precise.NAME, task, status, time.perf_counter() - started, bracket.best.value)
