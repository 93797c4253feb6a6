"""Big-M values for the S3VM's mixed-integer model, derived from a known objective U.

Every term of the objective is nonnegative, so at an optimum each is at most U.
"""

import numpy as np
from scipy.spatial.distance import cdist

from cvxmodels.exact_terms import POWER_LOSSES
from svmproblems import S3VMProblem
from svmproblems.validation import Array

_MOST_ANCHORS = 200
# Below this singular value of the equilibrated rows, Σ⁻¹ is not known well enough to bound with.
_SINGULAR = 1e-6


def value_bounds(problem: S3VMProblem, known: float, X: Array) -> tuple[Array, Array]:
    """The least and the greatest f at each row of X, which must be rows of the problem.

    A labeled row has y_j f(x_j) >= 1 − U/C1, or 1 − √(U/C1) under a squared loss, and
    |f(x_i) − f(x_j)| <= √(nU) ‖x_i − x_j‖.
    """
    cost, power = problem.costs[: problem.n_labeled], POWER_LOSSES(problem.loss_term).power

    def reach(label: int) -> Array:
        anchors = np.flatnonzero((problem.y == label) & (cost > 0))[:_MOST_ANCHORS]
        apart = np.sqrt(problem.n_rows * known) * cdist(X, problem.X_labeled[anchors])
        return np.asarray(((known / cost[anchors]) ** (1 / power) - 1 + apart).min(axis=1))

    return -reach(1), reach(-1)


def coefficient_bounds(problem: S3VMProblem, known: float) -> Array:
    """The greatest |w_j| that some optimum needs; infinite where a singular Σ leaves none.

    With p = Q x̄ + b, the quadratic term is ½ tr(QΣQ) + ½‖p‖² <= U.
    """
    X, radius = problem.X, np.sqrt(2 * known)
    used = X.any(axis=0)  # the coefficients of an all-zero column only cost, so they are 0
    shifted = X - X[0]  # a mean of timestamps is too coarse to centre them with
    mean, deviation = X.mean(axis=0), shifted.std(axis=0)
    varies = deviation > 0
    each = np.where(used, np.inf, 0.0)
    each[varies] = radius / deviation[varies]
    if problem.surface == "full" and varies.any():
        # Row i of Q has Q_i'ΣQ_i <= 2U, so |Q_ij| <= √(2U Σ⁻¹_jj), and the same with i for j.
        scaled = (shifted - shifted.mean(axis=0))[:, varies] / deviation[varies] / np.sqrt(len(X))
        _, values, vectors = np.linalg.svd(scaled, full_matrices=False)
        definite = len(X) > varies.sum() and values.min() > _SINGULAR
        each[varies] *= np.linalg.norm(vectors.T / values, axis=1) if definite else np.inf

    def through_q(x: Array) -> Array:
        """A bound on |Qx|."""
        return _product(Q, np.abs(x)).sum(axis=1) if Q.ndim == 2 else _product(Q, np.abs(x))

    Q = np.minimum.outer(each, each) if problem.surface == "full" else each
    if problem.surface == "linear":
        Q = np.zeros_like(each)
    b = used * radius + through_q(mean)
    x = X[np.linalg.norm(X, axis=1).argmin()]  # c = f(x) − b'x − ½ x'Qx at any row
    f = np.abs(value_bounds(problem, known, x[None])).max()
    c = f + _product(b + through_q(x) / 2, np.abs(x)).sum()
    in_q = Q[np.triu_indices(len(Q))] if Q.ndim == 2 else Q[: problem.n_coefficients - len(b) - 1]
    return np.concatenate([in_q, b, [c]])


def _product(bound: Array, size: Array) -> Array:
    """bound · size, where no bound times nothing is nothing."""
    return np.where(size == 0, 0.0, bound) * size
