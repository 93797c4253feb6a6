"""(18) from matrices, whatever they hold. It explains wrong answers, and is no reference."""

import cvxpy as cp
import numpy as np
import scipy.sparse

from cvxmodels import backends
from cvxmodels.terms.losses import LOSSES
from svmproblems import Status
from svmproblems.step import ConvexStep
from svmproblems.validation import Array


def solve(
    step: ConvexStep,
    G: Array,
    lifted_rows: Array,
    solver: str = "CLARABEL",
    time_limit: float | None = None,
    *,
    box: tuple[Array, Array] | None = None,
    budget: tuple[Array, float] | None = None,
    ball: tuple[Array, float] | None = None,
) -> tuple[Array, float]:
    """A minimiser, NaN if none was found, and the price of the budget if there is one.

    Args:
        box: the least and the greatest value of each coefficient.
        budget: weights, and a bound on the weighted sum of |w_j|.
        ball: a centre, and a bound on the distance from it, which is priced like a budget.
    """
    paid = step.cost > 0
    rows, cost = step.sign[paid, None] * lifted_rows[step.row[paid]], step.cost[paid]
    w, size = cp.Variable(len(G)), cp.Variable(len(G))
    losses, slack_holds = LOSSES(step.loss).stated(1 - rows @ w)
    curvature = cp.quad_form(w, cp.psd_wrap(scipy.sparse.csc_array((G + G.T) / 2)))
    value = curvature / 2 + step.slope @ size - step.w_bar @ w + cost @ losses
    constraints = [slack_holds]
    # The size of a coefficient that costs nothing would be free to run away.
    free = (step.slope if budget is None else budget[0]) == 0
    constraints += [size[free] == 0] if free.any() else []
    constraints += [] if free.all() else [size[~free] >= w[~free], size[~free] >= -w[~free]]
    if box is not None:
        constraints += [w >= box[0], w <= box[1]]
    if budget is not None:
        constraints.append(budget[0] @ size <= budget[1])
    if ball is not None:
        constraints.append(cp.norm2(w - ball[0]) <= ball[1])
    outcome = backends.solve(cp.Problem(cp.Minimize(value), constraints), solver, time_limit)
    if outcome.status not in (Status.CONVERGED, Status.INACCURATE) or not outcome.has_point:
        return np.full(len(G), np.nan), np.nan
    return np.array(w.value), float(constraints[-1].dual_value) if budget or ball else 0.0
