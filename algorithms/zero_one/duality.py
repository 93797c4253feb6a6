"""The solver's own stopping test. A finish's tolerances depend on the units; this does not."""

from collections.abc import Callable

import numpy as np

from algorithms.zero_one.norms import REGULARISERS
from algorithms.zero_one.objective import violations
from algorithms.zero_one.pivots import Indices
from svmproblems import ZeroOneProblem, arithmetic
from svmproblems.rational import Rationals, exact, rounded
from svmproblems.validation import Array
from svmproblems.zero_one_records import MARGIN_TOLERANCE

_GAP = 9e-7


def has_least_norm(
    problem: ZeroOneProblem,
    coefficients: Array,
    rho: Array,
    rows: Indices,
    exact_rho: Callable[[], Rationals | None],
) -> bool:
    """Whether ρ on the rows that are held, or failing that their exact ρ, closes the gap.

    Any ρ ≥ 0 on the kept rows with y'ρ = 0 shows that ‖w‖ ≥ Σρ / ‖A'ρ‖, in the dual norm.
    """
    norm = REGULARISERS(problem.norm_term)
    size, allowed = norm.size(coefficients[:-1]), 2 * (1 + _GAP / norm.power)
    if size == 0:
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
            if size * norm.dual_size(np.abs(signed @ centred) + rounding) <= allowed:
                return True
    if (solved := exact_rho()) is None or (signed := balanced(solved)) is None:
        return False
    return size * norm.dual_size(rounded(signed @ exact(X))) <= allowed
