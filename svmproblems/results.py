"""What solvers return. A result is the solver's claim; the verdict on it belongs to `verify`."""

from dataclasses import dataclass, field
from enum import StrEnum

from svmproblems.problems import Subproblem
from svmproblems.traces import DCAStep, SGSResiduals, SGSState, Transition
from svmproblems.validation import Array
from svmproblems.witness_tree import TreeWitness

Probe = tuple[Subproblem, tuple[Transition[SGSState], ...]]


class Status(StrEnum):
    """Why a solver stopped. Only CONVERGED means that it met its own tolerance."""

    CONVERGED = "converged"
    ITERATION_LIMIT = "iteration limit"
    TIME_LIMIT = "time limit"
    INTERRUPTED = "interrupted"
    CYCLING = "cycling"
    INACCURATE = "inaccurate"
    FAILED = "failed"

    @property
    def remedy(self) -> str:
        return _REMEDIES[self]


_REMEDIES = {
    Status.CONVERGED: "",
    Status.ITERATION_LIMIT: "raise the iteration limit",
    Status.TIME_LIMIT: "raise the time limit",
    Status.INTERRUPTED: "let it run on",
    Status.CYCLING: "let sigma rise instead of fixing it",
    Status.INACCURATE: "standardise the columns, or bring the weights closer to 1",
    Status.FAILED: "standardise the columns, or try another solver",
}


@dataclass(frozen=True, eq=False, kw_only=True)
class SubproblemResult:
    """An answer to (18).

    Attributes:
        w: (coefficients,); NaN where the solver gave no point.
        objective: (18) recomputed from w.
        mu: (labeled + 2 unlabeled,), the hinges' multipliers -(s1, s2, s3), if any.
        v: (coefficients,), the point that goes with mu in the dual bound; None stands for w.
        state: sGS-ADMM's last state, from which a warm start resumes.
        trace: sampled iterations of sGS-ADMM.
        residuals: sGS-ADMM's residuals, each time that it tested them.
        probe: with a trace, a small subproblem and a few iterations of the same code on it,
            which use the updates that this run may leave idle.
    """

    w: Array
    objective: float
    status: Status
    iterations: int
    solver: str
    seconds: float
    mu: Array | None = None
    v: Array | None = None
    state: SGSState | None = field(default=None, repr=False)
    trace: tuple[Transition[SGSState], ...] = field(default=(), repr=False)
    residuals: tuple[SGSResiduals, ...] = field(default=(), repr=False)
    probe: Probe | None = field(default=None, repr=False)


@dataclass(frozen=True, eq=False, kw_only=True)
class S3VMResult:
    """An answer to (11).

    Attributes:
        w: (coefficients,).
        objective: F recomputed from w.
        assignment: (unlabeled,), the class, +1 or -1, that F charges each unlabeled row for.
        status: CONVERGED only if DCA came to rest and its last inner solve converged.
        iterations: the steps of the DCA run that ended at w.
        start: the solve that gave the first iterate, unless the caller or a restart gave it.
        trace: that run's steps, or only its last, all on this problem's own c2.
    """

    w: Array
    objective: float
    assignment: Array
    status: Status
    iterations: int
    solver: str
    seconds: float
    start: SubproblemResult | None = field(default=None, repr=False)
    trace: tuple[DCAStep, ...] = field(default=(), repr=False)


@dataclass(frozen=True, eq=False, kw_only=True)
class GlobalInterval:
    """verified <= lower <= the global optimum <= upper.

    Attributes:
        lower: the highest bound that anyone gives. Above `verified` it is only `solver`'s claim.
        upper: the objective recounted from `coefficients`; infinite if there is no point.
        coefficients: the best point, intercept last.
        status: CONVERGED if the interval closed.
        verified: the bound that an audit has confirmed from the raw rows. A solver leaves it at 0.
        proof: what it was confirmed by, in a few words.
        witness: for an L0/1 model, the tree that proves `verified`.
    """

    lower: float
    upper: float
    coefficients: Array | None
    status: Status
    solver: str
    seconds: float
    verified: float = 0.0
    proof: str = ""
    witness: TreeWitness | None = field(default=None, repr=False)

    @property
    def is_verified(self) -> bool:
        """Whether no part of `lower` rests on a solver's word."""
        return self.lower <= self.verified
