"""The CVXPY solvers that we race, in every formulation and with every option that may suit them."""

import contextlib
import math
import warnings
from dataclasses import dataclass
from typing import Any

import cvxpy as cp
import numpy as np
import scipy.sparse

from algorithms import lift
from algorithms.lifted_step import lifted
from cvxmodels.s3vm import SubproblemModel
from svmproblems import Status, Subproblem, SubproblemResult
from svmproblems.validation import Array

# Each solver's tolerances, and a ladder of values for them, loosest first.
_TOLERANCES = {
    "CLARABEL": (("tol_gap_abs", "tol_gap_rel", "tol_feas"), (1e-8, 1e-10)),
    "PIQP": (("eps_abs", "eps_duality_gap_abs", "eps_duality_gap_rel"), (1e-8, 1e-10)),
    "OSQP": (("eps_abs", "eps_rel"), (1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-10)),
    "SCS": (("eps_abs", "eps_rel"), (1e-7, 1e-8, 1e-9, 1e-11)),
}
_VARIANTS: dict[str, tuple[str, dict[str, Any]]] = {
    "Clarabel faer": ("CLARABEL", {"direct_solve_method": "faer"}),
    "PIQP": ("PIQP", {}),
    "Clarabel qdldl": ("CLARABEL", {"direct_solve_method": "qdldl"}),
    "PIQP dense": ("PIQP", {"backend": "dense"}),
    "OSQP": ("OSQP", {"max_iter": 1_000_000, "polishing": True}),
    "SCS": ("SCS", {"max_iters": 1_000_000}),
}
_LARGEST_DENSE = 4000


@dataclass(frozen=True)
class Peer:
    """`formulation` is "lifted", with the paper's matrices, or "surface", in Q, b and c."""

    variant: str
    formulation: str
    tolerance: float

    def __str__(self) -> str:
        return f"{self.variant}, {self.formulation}"

    def run(self, program: cp.Problem, w: cp.Expression, **more: Any) -> Array:
        solver, options = _VARIANTS[self.variant]
        options = options | dict.fromkeys(_TOLERANCES[solver][0], self.tolerance)
        with warnings.catch_warnings(), contextlib.suppress(cp.SolverError):
            warnings.simplefilter("ignore")  # the answer is judged, not the solver's word for it
            program.solve(solver=solver, **options, **more)
        return np.full(w.size, math.nan) if w.value is None else np.array(w.value)

    def solve(self, sub: Subproblem) -> Array:
        """From arrays to an answer."""
        if self.formulation == "surface":
            model = SubproblemModel(sub)
            return self.run(model.program, model.surface.w)
        hinges, _ = lifted(sub.step, lift.lift(sub.problem))
        w, slack = cp.Variable(len(sub.w_bar)), cp.Variable(len(hinges.cost), nonneg=True)
        cost = _regulariser(hinges.lift, sub, w) - sub.w_bar @ w + hinges.cost @ slack
        margins = (hinges.sign[:, None] * _lifted(hinges.lift)) @ w + slack >= 1
        return self.run(cp.Problem(cp.Minimize(cost), [margins]), w)


def ladders(sub: Subproblem) -> list[list[Peer]]:
    """Every variant in both formulations, each at ever tighter tolerances."""
    small = sub.problem.n_rows + 2 * sub.problem.n_coefficients <= _LARGEST_DENSE
    return [
        [Peer(variant, formulation, tolerance) for tolerance in _TOLERANCES[solver][1]]
        for formulation in ("lifted", "surface")
        for variant, (solver, options) in _VARIANTS.items()
        if small or options.get("backend") != "dense"
    ]


class InnerPeer:
    """A peer as DCA's inner solver.

    With `reuse`, the steps share one compiled program and start warm. Only vectors change between
    them, so a solver that can keep its factorisation does.
    """

    def __init__(self, peer: Peer, *, reuse: bool) -> None:
        self.peer, self.reuse = peer, reuse
        self.program: cp.Problem | None = None

    def __call__(self, sub: Subproblem, previous: SubproblemResult | None) -> SubproblemResult:
        w = self._again(sub) if self.reuse and previous else self.peer.solve(sub)
        return SubproblemResult(
            w=w,
            objective=math.nan,
            status=Status.CONVERGED,
            iterations=0,
            solver=str(self.peer),
            seconds=0.0,
        )

    def _again(self, sub: Subproblem) -> Array:
        problem = sub.problem
        if self.program is None:
            rows, n, labeled = lift.lift(problem), problem.n_unlabeled, problem.n_labeled
            self.w = w = cp.Variable(problem.n_coefficients)
            xi = cp.Variable(labeled, nonneg=True)
            eta, gamma = cp.Variable(n, nonneg=True), cp.Variable(n, nonneg=True)
            self.parameters = [cp.Parameter(size) for size in (w.size, n, n, n)]
            w_bar, eta_bar, gamma_bar, side = self.parameters
            cost = _regulariser(rows, sub, w) + problem.c1 * cp.sum(xi)
            A, B = np.split(_lifted(rows), [labeled])
            self.program = cp.Problem(
                cp.Minimize(cost - w_bar @ w - eta_bar @ eta - gamma_bar @ gamma),
                [(problem.y[:, None] * A) @ w + xi >= 1, B @ w + eta - gamma == side],
            )
        values = sub.w_bar, sub.eta_bar, sub.gamma_bar, np.sign(sub.gamma_bar - sub.eta_bar)
        for parameter, value in zip(self.parameters, values, strict=True):
            parameter.value = value
        return self.peer.run(self.program, self.w, warm_start=True)


def _lifted(rows: lift.Lift) -> Array:
    return lift.columns(rows, rows.Z).T


def _regulariser(rows: lift.Lift, sub: Subproblem, w: cp.Variable) -> cp.Expression:
    G = scipy.sparse.csc_array(lift.gram(rows))
    return cp.quad_form(w, G, assume_PSD=True) / 2 + sub.problem.lam1 * cp.norm1(w)
