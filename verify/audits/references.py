"""How every audit asks other solvers: within one time limit, with a record of each call.

Their answers are only proposals.
"""

import math
from collections.abc import Callable
from typing import Any, TypeVar

from cvxmodels import backends
from svmproblems import TooLargeError
from verify.audits.verdicts import ReferenceRun

DEFAULT_TIME_LIMIT = 60.0
Result = TypeVar("Result")


class References:
    """A CVXPY solver (or None), a time limit for all calls, and the record of those calls."""

    def __init__(
        self,
        solver: str | None,
        time_limit: float | None,
        among: tuple[str, ...] = backends.SOLVERS,
    ) -> None:
        self.solver = None if solver is None else backends.require(solver, among)
        self.runs: list[ReferenceRun] = []
        backends.countdown(time_limit)  # refuses a bad limit
        self._limit = math.inf if time_limit is None else time_limit

    @property
    def seconds_left(self) -> float:
        return max(0.0, self._limit - sum(run.seconds for run in self.runs))

    def ask(
        self,
        task: str,
        solve: Callable[[str, float], Result],
        take: Callable[[Result], float] = lambda _: math.nan,
        *,
        solver: str | None = None,
        needs: float = -math.inf,
    ) -> Result | None:
        """Call solve(solver, seconds left), unless there is no reference or it cannot finish.

        Args:
            take: verifies the result, and returns its recounted objective.
            solver: one to use in place of the named reference.
            needs: the seconds that no limit can interrupt, such as compiling and factorising.
        """
        if self.solver is None:
            return None
        name = solver or self.solver
        if needs >= self.seconds_left:
            large = needs >= self._limit > 0
            reason = "too large for the time limit" if large else "the time limit was used up"
            self.skip(task, reason, name)
            return None
        try:
            result = solve(name, self.seconds_left)
        except TooLargeError as error:
            self.skip(task, str(error), name)
            return None
        self.record(task, result, take(result))
        return result

    def skip(self, task: str, reason: str, solver: str | None = None) -> None:
        name = str(solver or self.solver)
        self.runs.append(ReferenceRun(solver=name, task=task, status=None, note=reason))

    def record(self, task: str, result: Any, objective: float) -> None:
        claims = {name: getattr(result, name) for name in ("solver", "status", "seconds")}
        self.runs.append(ReferenceRun(task=task, objective=objective, **claims))
