"""A splitting's augmented Lagrangian at one state, and its argmin in any blocks by a solver."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import cvxpy as cp
import numpy as np

from cvxmodels import backends
from cvxmodels.splitting import Splitting
from svmproblems.validation import Array


@dataclass(frozen=True, eq=False)
class CvxLagrangian:
    """For vectors and numbers, whose only constraint is nonneg=True.

    Attributes:
        state: each variable, each unscaled multiplier, and `sigma`.
        rows: for a coupling of which only some rows count, their mask.
    """

    splitting: Splitting
    state: Mapping[str, Any]
    rows: Mapping[str, Any] = field(default_factory=dict)

    def value(self) -> float:
        """Without any term that is declared by its prox."""
        signed = (name for name, each in self.splitting.variables.items() if each.is_nonneg())
        if any((self.state[name] < 0).any() for name in signed):
            return np.inf
        return float(augmented_lagrangian(self, {}).value)

    def argmin(
        self, blocks: Sequence[str], solver: str = "CLARABEL", time_limit: float | None = None
    ) -> tuple[dict[str, Array], backends.Outcome]:
        """Over these variables together. With no point, they are NaN."""
        declared, sigma = self.splitting.variables, self.state["sigma"]
        free = {
            name: cp.Variable(declared[name].shape, nonneg=declared[name].is_nonneg())
            for name in blocks
            if name in declared
        }
        # Dividing by σ gives every block unit curvature or more, which suits absolute tolerances.
        model = cp.Problem(cp.Minimize(augmented_lagrangian(self, free) / sigma))
        outcome = backends.solve(model, backends.require(solver, backends.QP_SOLVERS), time_limit)
        found = {name: np.full(np.shape(self.state[name]), np.nan) for name in blocks}
        for name, variable in free.items() if outcome.has_point else ():
            # What no row holds stays where it is.
            point = np.array(self.state[name] if variable.value is None else variable.value)
            point = np.maximum(point, 0) if variable.is_nonneg() else point
            prox = self.splitting.prox.get(name)
            found[name] = prox(point, 1 / sigma) if prox else point
        return found, outcome


def augmented_lagrangian(at: CvxLagrangian, free: Mapping[str, cp.Variable]) -> Any:
    """With these variables free, and the others as the state has them."""

    def held(node: Any) -> Any:
        """What has no free variable becomes a number, which CVXPY need not compile."""
        if isinstance(node, cp.Variable):
            name = node.name()
            return free[name] if name in free else cp.Constant(at.state[name])
        if not node.args:
            return node
        copy = node.copy([held(argument) for argument in node.args])
        return copy if copy.variables() else cp.Constant(copy.value)

    total = sum(map(held, at.splitting.terms.values()), start=cp.Constant(0.0))
    for name, residual in at.splitting.coupling.items():
        if np.any(rows := at.rows.get(name, np.ones(residual.size, dtype=bool))):
            r = held(residual)[rows]
            total += at.state[name][rows] @ r + at.state["sigma"] / 2 * cp.sum_squares(r)
    return total
