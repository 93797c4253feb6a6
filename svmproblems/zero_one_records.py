"""What L0/1-SSVM solvers return and record, in the paper's letters. These are claims, unjudged."""

from dataclasses import dataclass, field
from typing import Literal, get_args

import numpy as np

from svmproblems.problems import ZeroOneProblem
from svmproblems.results import Status
from svmproblems.traces import Transition
from svmproblems.validation import Array

MARGIN_TOLERANCE = 1e-6
"""Rows on the margin land a rounding error to either side, so a row counts once u_i exceeds it."""

Rows = Literal["working_set", "all"]
ROWS: tuple[Rows, ...] = get_args(Rows)
READINGS = ("w_rows", "b_rows", "lam_rows")
"""The fields by which a state declares how it reads (21), (22) and (23)."""


@dataclass(frozen=True, eq=False, kw_only=True)
class ZeroOneState:
    """The variables of the ADMM (18) after an iteration, and the parameters of the next one.

    Attributes:
        u, lam: (rows,), the margin violations and their multipliers λ.
        z, w, v: (features,), the sparse copy, the weights and the scaled multipliers λ1/σ.
        sigma, eta: the penalty and the dual step.
        w_rows: the rows that the w update (21) sums over.
        lam_rows: the rows whose multipliers (23) updates. The rest are set to zero.
        b_rows: the rows that the b update (22) averages over. With none, b stays.
    """

    u: Array
    z: Array
    w: Array
    b: float
    lam: Array
    v: Array
    sigma: float
    eta: float = 1.0
    w_rows: Rows = "working_set"
    lam_rows: Rows = "working_set"
    b_rows: Rows = "all"


@dataclass(frozen=True, eq=False, kw_only=True)
class TwoNormState(ZeroOneState):
    """The same for the ℓ2 model (9), whose ADMM has no copy of w: z and v are empty."""

    z: Array = field(default_factory=lambda: np.zeros(0))
    v: Array = field(default_factory=lambda: np.zeros(0))
    b_rows: Rows = "working_set"


Probe = tuple[ZeroOneProblem, tuple[Transition[ZeroOneState], ...]]


@dataclass(frozen=True, kw_only=True)
class ZeroOneResiduals:
    """The largest residuals of (17) at an iterate, free of any units, and its objective.

    Attributes:
        margin: of u + Aw + by = e.
        copy: of z = w.
        dual: of A'λ = λ1 (for (9), w + A'λ = 0) and y'λ = 0.
        prox: of the two proximal equations: −λ1 ∈ ∂‖z‖₁, λ ≤ 0 only where u = 0, and u at γ2 = 1/σ.
    """

    iteration: int
    sigma: float
    margin: float
    copy: float
    dual: float
    prox: float
    objective: float

    @property
    def largest(self) -> float:
        return float(np.max([self.margin, self.copy, self.dual, self.prox]))


@dataclass(frozen=True, eq=False, kw_only=True)
class ADMMRun:
    """The ADMM by itself. The finish makes any point P-stationary, so it says nothing of this.

    Attributes:
        state: the last iterate.
        best: (features + 1,), the iterate with the lowest objective among those tested.
        tolerance: what the residuals had to reach for the status CONVERGED.
        residuals: one entry each time that they were tested; the last belongs to `state`.
        trace: sampled iterations, if they were asked for.
        probe: with a trace, a small problem and a few iterations of the same code on it.
    """

    state: ZeroOneState = field(repr=False)
    best: Array = field(repr=False)
    status: Status
    iterations: int
    tolerance: float
    seconds: float
    residuals: tuple[ZeroOneResiduals, ...] = field(default=(), repr=False)
    trace: tuple[Transition[ZeroOneState], ...] = field(default=(), repr=False)
    probe: Probe | None = field(default=None, repr=False)


@dataclass(frozen=True, eq=False, kw_only=True)
class ZeroOneResult:
    """An answer to (12), or to the ℓ2 model (9).

    Attributes:
        w: (features,); NaN where the solver gave no point.
        objective: recounted from w and b.
        status: CONVERGED if the method came to its end. That is no claim of global optimality.
        relaxed: the objective of the relaxation that was solved in its place, if any.
        rho: (rows,), the multipliers of (14), if the solver has some.
        admm: the ADMM's own run, apart from the finish and the search.
        stages: the objective after each stage, by name, in order.
    """

    w: Array
    b: float
    objective: float
    status: Status
    solver: str
    seconds: float
    relaxed: float | None = None
    rho: Array | None = field(default=None, repr=False)
    admm: ADMMRun | None = field(default=None, repr=False)
    stages: dict[str, float] = field(default_factory=dict)

    @property
    def coefficients(self) -> Array:
        """(features + 1,): w, then b."""
        return np.append(self.w, self.b)
