"""Whom to ask about (18), cheapest first."""

import math
import time
from collections.abc import Callable

import cvxmodels
from cvxmodels import backends
from cvxmodels.sizes import first_iteration_seconds
from svmproblems import Status, Subproblem, SubproblemResult
from verify.audits.answers import offer_all
from verify.audits.references import References
from verify.certificates import precise
from verify.certificates.gap import Bracket
from verify.certificates.s3vm import Enclosure

InnerSolver = Callable[[Subproblem], SubproblemResult]
# A precise solve that should take fewer seconds than this goes before any second try in doubles.
_QUICK = 1.0


class S3VMReferences(References):
    def __init__(
        self, solver: str | None, time_limit: float | None, inner_solver: InnerSolver | None = None
    ) -> None:
        super().__init__(solver, time_limit, backends.QP_SOLVERS)
        self.inner_solver = inner_solver

    def solve(
        self, bracket: Bracket, task: str, solver: str | None = None, scale: float = 1.0
    ) -> Enclosure | None:
        """Offer a CVXPY solve to the bracket, and return its objective; None if it was not run."""
        found: list[Enclosure] = []

        def take(result: SubproblemResult) -> float:
            found.append(bracket.offer(result.solver, result.w, result.mu, result.v))
            return found[0].value

        self.ask(
            task,
            lambda name, left: cvxmodels.solve_subproblem(bracket.sub, name, left, scale=scale),
            take,
            solver=solver,
            needs=first_iteration_seconds(bracket.sub.problem),
        )
        return found[0] if found else None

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
        def solve(name: str, seconds: float) -> backends.Outcome:
            started, left = time.perf_counter(), backends.countdown(seconds)
            precise.settle(bracket, objective, left)
            unsettled = Status.INACCURATE if left() else Status.TIME_LIMIT
            status = Status.CONVERGED if bracket.settles(objective) else unsettled
            return backends.Outcome(
                solver=name, status=status, seconds=time.perf_counter() - started
            )

        if not bracket.settles(objective):
            needs = precise.expected_seconds(bracket.sub)
            self.ask(task, solve, lambda _: bracket.best.value, solver=precise.NAME, needs=needs)
