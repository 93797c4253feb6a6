"""The solver's own stopping test. The simplex's tolerances depend on the units; this does not."""

import numpy as np

from algorithms.zero_one.objective import violations
from algorithms.zero_one.pivots import Indices
from svmproblems import ZeroOneProblem, arithmetic, rational
from svmproblems.rational import exact, rounded
from svmproblems.validation import Array
from svmproblems.zero_one_records import MARGIN_TOLERANCE

_GAP = 9e-7


def has_least_norm(
    problem: ZeroOneProblem,
    coefficients: Array,
    rho: Array,
    rows: Indices,
    free: Indices,
    signs: Array,
) -> bool:
    """Whether ρ, or failing that the exact multipliers of this basis, close the LP's gap.

    Any ρ ≥ 0 on the kept rows with y'ρ = 0 shows that ‖w‖₁ ≥ Σρ / ‖A'ρ‖∞.
    """
    norm = np.abs(coefficients[:-1]).sum()
    if norm == 0:
        return True
    X, y = problem.X[rows], problem.y[rows]
    kept = violations(problem, coefficients)[rows] <= MARGIN_TOLERANCE

    def balanced(weights: Array) -> Array | None:
        """y_i ρ_i, scaled so that Σρ = 2."""
        weights = np.where(kept & (weights > 0), weights, 0)
        positive, negative = weights[y > 0].sum(), weights[y < 0].sum()
        if not (positive > 0 and negative > 0):
            return None
        return np.where(y > 0, weights / positive, -weights / negative)

    with np.errstate(all="ignore"):
        if (signed := balanced(rho[rows])) is not None:
            centred = X - X[0]
            rounding = (2 * len(rows) + 8) * arithmetic.EPSILON * (np.abs(signed) @ np.abs(centred))
            if norm * (np.abs(signed @ centred) + rounding).max() <= 2 * (1 + _GAP):
                return True
    basis = np.column_stack([X * y[:, None], y])[:, free]
    solved = rational.solve(exact(basis.T), exact(signs))
    if solved is None or (signed := balanced(solved)) is None:
        return False
    return bool(norm * np.abs(rounded(signed @ exact(X))).max() <= 2 * (1 + _GAP))
