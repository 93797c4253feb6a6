"""The dual SDP of the S3VM with the loss "squares". It only proposes multipliers.

max Σ cγ/(2c + γ) − ½t    subject to    [H − B'ΓB  h − z; (h − z)'  t] ⪰ 0,  γ ≥ 0,  |z| ≤ slope
"""

import numpy as np
import scipy.linalg

from cvxmodels import backends
from svmproblems import S3VMProblem
from svmproblems.validation import Array

# A bound needs few digits, and an interior-point method's work grows with the size's sixth power.
_OPTIONS = {"eps_abs": 1e-5, "eps_rel": 1e-5}


def setup_seconds(problem: S3VMProblem) -> float:
    """A rough cost of compiling and factorising, which no time limit can interrupt."""
    entries = (problem.n_unlabeled + 20) * problem.n_coefficients**2
    return 1e-6 * entries + 2e-10 * entries * min(problem.n_unlabeled, problem.n_coefficients**2)


def propose(
    H: Array, h: Array, B: Array, costs: Array, slope: Array, time_limit: float
) -> tuple[Array, Array] | None:
    """(γ, z), or None if H is singular or the solver gives no point."""
    import cvxpy as cp

    try:
        L = np.linalg.cholesky(H)
        whiten = scipy.linalg.solve_triangular(L, np.eye(len(H)), lower=True)
    except ValueError:  # LinAlgError is one, and so is SciPy's refusal of an overflow
        return None
    # In these variables H is I, and each row's own limit on its share is 1.
    rows = B @ whiten.T
    leverage = np.square(rows).sum(axis=1)
    outer = np.einsum("ij,ik->jki", rows, rows / leverage[:, None]).reshape(-1, len(B))
    share, z, t = cp.Variable(len(B), nonneg=True), cp.Variable(len(h)), cp.Variable((1, 1))
    taken = cp.reshape(outer @ share, H.shape, order="C")
    border = cp.reshape(whiten @ (h - cp.multiply(slope, z)), (-1, 1), order="C")
    priced = np.flatnonzero(costs)
    ratio = cp.multiply(1 / (2 * costs * leverage)[priced], share[priced])  # γ / 2c
    model = cp.Problem(
        cp.Minimize(costs[priced] @ cp.inv_pos(1 + ratio) + cp.sum(t) / 2),
        [cp.bmat([[np.eye(len(H)) - taken, border], [border.T, t]]) >> 0, cp.abs(z) <= 1],
    )
    if not backends.solve(model, "SCS", time_limit, _OPTIONS).has_point:
        return None
    return np.asarray(share.value) / leverage, slope * np.asarray(z.value)
