"""Iterates of the S3VM's solvers, in the paper's letters, as anyone's solver can record them."""

from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from svmproblems.validation import Array

State = TypeVar("State")


@dataclass(frozen=True, eq=False)
class Transition(Generic[State]):
    """One iteration, counted from 1. It ran with the parameters (σ, τ) of `before`."""

    iteration: int
    before: State
    after: State


@dataclass(frozen=True, eq=False, kw_only=True)
class SGSState:
    """The variables of Algorithm 2 after an iteration.

    w_half, w, z and s4 have an entry a coefficient; xi, r1 and s1 one a labeled row; the rest one
    an unlabeled row. w_half is the w^{l+½} of the iteration that led here.
    """

    w_half: Array
    xi: Array
    eta: Array
    gamma: Array
    w: Array
    r1: Array
    r2: Array
    r3: Array
    z: Array
    s1: Array
    s2: Array
    s3: Array
    s4: Array
    sigma: float
    tau: float


@dataclass(frozen=True, kw_only=True)
class SGSResiduals:
    """Relative residuals of (20): its four constraints, stationarity in w, and the gap."""

    iteration: int
    sigma: float
    labeled: float
    positive: float
    negative: float
    copy: float
    dual: float
    gap: float


@dataclass(frozen=True, eq=False, kw_only=True)
class DCAStep:
    """One step of Algorithm 1: linearise at w, then solve (18) for w_next.

    The linearisation is kept as raw arrays, because a wrong one may not make a valid Subproblem.
    `objective` is the solver's own F(w_next), and `inner` the solve's SubproblemResult, if any.
    """

    w: Array
    w_bar: Array
    eta_bar: Array
    gamma_bar: Array
    w_next: Array
    objective: float | None = None
    inner: Any = field(default=None, repr=False)
