"""What the searches of both models share: who watches them, and how two intervals become one."""

from collections.abc import Callable
from dataclasses import replace

from svmproblems import GlobalInterval, Status
from svmproblems.global_results import GlobalProgress
from verify.audits.grades import CLOSED, excess

Watcher = Callable[[GlobalProgress], None]


def combined(proved: GlobalInterval, claimed: GlobalInterval | None) -> GlobalInterval:
    """The verified interval, with a solver's claim as its lower end if that says more."""
    if claimed is None:
        return proved
    seconds = proved.seconds + claimed.seconds
    if not claimed.lower > proved.lower * (1 + 2 * CLOSED):
        return replace(proved, seconds=seconds)
    closed = excess(min(proved.upper, claimed.upper), claimed.lower) <= CLOSED
    status = Status.CONVERGED if closed else claimed.status
    return replace(
        proved, lower=claimed.lower, solver=claimed.solver, status=status, seconds=seconds
    )
