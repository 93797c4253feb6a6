"""(18) from matrices, whatever they hold. It explains wrong answers, and is no reference."""

from collections.abc import Mapping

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
    labeled: int,
    solver: str = "CLARABEL",
    time_limit: float | None = None,
    *,
    box: tuple[Array, Array] | None = None,
    budgets: Mapping[tuple[str, ...], float] | None = None,
    ball: tuple[Array, float] | None = None,
) -> tuple[Array, list[float]]:
    """A minimiser, NaN if none was found, and the price of each budget and of the ball.

    Args:
        labeled: how many of the step's rows C1 prices.
        box: the least and the greatest value of each coefficient.
        budgets: terms that leave the objective, with a bound on their sum.
        ball: a centre, and a bound on the distance from it.
    """
    paid = step.cost > 0
    rows, cost = step.sign[paid, None] * lifted_rows[step.row[paid]], step.cost[paid]
    is_labeled = np.flatnonzero(paid) < labeled
    w, size = cp.Variable(len(G)), cp.Variable(len(G))
    losses, slack_holds = LOSSES(step.loss).stated(1 - rows @ w)
    terms = {
        "G": cp.quad_form(w, cp.psd_wrap(scipy.sparse.csc_array((G + G.T) / 2))) / 2,
        "λ1": step.slope @ size,
        "w_bar": -step.w_bar @ w,
        "C1": (cost * is_labeled) @ losses,
        "C2": (cost * ~is_labeled) @ losses,
    }
    constraints = [slack_holds]
    # The size of a coefficient that costs nothing would be free to run away.
    free = step.slope == 0
    constraints += [size[free] == 0] if free.any() else []
    constraints += [] if free.all() else [size[~free] >= w[~free], size[~free] >= -w[~free]]
    if box is not None:
        constraints += [w >= box[0], w <= box[1]]
    priced = [] if ball is None else [cp.norm2(w - ball[0]) <= ball[1]]
    for names, most in (budgets or {}).items():
        spent = sum(terms.pop(name) for name in names)
        priced.append(spent == most if names == ("w_bar",) else spent <= most)
    model = cp.Problem(cp.Minimize(sum(terms.values())), constraints + priced)
    outcome = backends.solve(model, solver, time_limit)
    if outcome.status not in (Status.CONVERGED, Status.INACCURATE) or not outcome.has_point:
        return np.full(len(G), np.nan), [np.nan] * len(priced)
    return np.array(w.value), [np.asarray(each.dual_value).item() for each in priced]
