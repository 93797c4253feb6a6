"""The augmented Lagrangian (22) of sGS-ADMM, and its argmin in any of its blocks."""

from collections.abc import Mapping, Sequence

import cvxpy as cp
import numpy as np

from cvxmodels import backends
from cvxmodels.surface import CvxSurface, decision_values
from svmproblems import Subproblem
from svmproblems.errors import UnsupportedError
from svmproblems.terms import Hinge
from svmproblems.traces import SGSState
from svmproblems.validation import Array

_NONNEGATIVE = ("xi", "eta", "gamma", "r1", "r2", "r3")


def augmented_lagrangian(
    sub: Subproblem, state: SGSState, surface: CvxSurface, free: Mapping[str, cp.Expression]
) -> cp.Expression:
    """(22), with w from `surface`, the blocks in `free` as variables and the others from `state`.

    The indicators δ+ are the variables' own sign constraints.
    """
    problem, w = sub.problem, surface.w
    if not isinstance(loss := sub.step.loss, Hinge):
        raise UnsupportedError(f"The Lagrangian (22) cannot take the loss {loss.name!r}")
    xi, eta, gamma, r1, r2, r3, z = (
        free.get(name, getattr(state, name)) for name in (*_NONNEGATIVE, "z")
    )

    def f(X: Array) -> cp.Expression:
        return (
            cp.Constant(decision_values(problem, state.w, X)) if w.is_constant() else surface.f(X)
        )

    cost = (
        surface.roughness()
        + problem.costs[: problem.n_labeled] @ xi
        + surface.l1(z)
        - sub.w_bar @ w
    )
    constraints = [
        (cp.multiply(problem.y, f(problem.X_labeled)) + xi - r1 - 1, state.s1),
        (w - z, state.s4),
    ]
    if problem.n_unlabeled:
        cost -= sub.eta_bar @ eta + sub.gamma_bar @ gamma
        unlabeled = f(problem.X_unlabeled)
        constraints += [
            (unlabeled + eta - r2 - 1, state.s2),
            (gamma - unlabeled - r3 - 1, state.s3),
        ]
    for residual, s in constraints:
        cost += s @ residual + state.sigma / 2 * cp.sum_squares(residual)
    return cost


def argmin(
    sub: Subproblem,
    state: SGSState,
    blocks: Sequence[str],
    solver: str = "CLARABEL",
    time_limit: float | None = None,
) -> tuple[dict[str, Array], backends.Outcome]:
    """Minimise (22) over the named blocks of `state` together. With no point, they are NaN."""
    surface = CvxSurface(sub.problem, None if "w" in blocks else state.w)
    free = {
        name: surface.w if name == "w" else cp.Variable(size, nonneg=name in _NONNEGATIVE)
        for name in blocks
        if (size := len(getattr(state, name)))
    }
    # Dividing by σ gives every block unit curvature or more, which suits absolute tolerances.
    cost = augmented_lagrangian(sub, state, surface, free) / state.sigma
    name = backends.require(solver, backends.QP_SOLVERS)
    outcome = backends.solve(cp.Problem(cp.Minimize(cost)), name, time_limit)
    found = {block: np.full(len(getattr(state, block)), np.nan) for block in blocks}
    if outcome.has_point:
        found |= {block: np.array(variable.value) for block, variable in free.items()}
    found |= {block: np.maximum(found[block], 0) for block in blocks if block in _NONNEGATIVE}
    return found, outcome


def value(sub: Subproblem, state: SGSState) -> float:
    """(22) at a state, by the expression that `argmin` minimises."""
    if any((getattr(state, name) < 0).any() for name in _NONNEGATIVE):
        return np.inf
    cost = augmented_lagrangian(sub, state, CvxSurface(sub.problem, state.w), {})
    return float(np.asarray(cost.value))
