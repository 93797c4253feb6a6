"""The optimality conditions of (18), block by block. They locate a fault; the gap judges it."""

import numpy as np

from svmproblems import Subproblem
from svmproblems.validation import Array
from verify.certificates import surface
from verify.certificates.losses import conjugate
from verify.certificates.prox import soft
from verify.certificates.s3vm import by_row, margins


def kkt_residuals(sub: Subproblem, w: Array, mu: Array) -> dict[str, float]:
    """The largest residual of each block, free of units. All are 0 exactly at a KKT pair.

    "w" is for w̄ + A'μ − Gw ∈ λ1 ∂‖w‖₁, relative to the largest term in it. "xi", "eta" and
    "gamma" are for −μ_i being a slope of its loss: for a hinge, μ_i is the cost inside the margin,
    0 outside, and between the two on it.
    """
    problem, step, X = sub.problem, sub.step, sub.problem.X
    low, high, softness = conjugate(step)
    with np.errstate(all="ignore"):
        pull = surface.values_transposed(problem, by_row(step, step.sign * mu), X)
        Gw = surface.gradients_transposed(problem, surface.gradients(problem, w, X), X) / len(X)
        in_w = np.abs(w - soft(w + sub.w_bar + pull - Gw, step.slope)).max()
        terms = np.abs([pull, Gw, step.slope]).max()
        in_w /= terms or 1.0

        unit = step.cost.max()
        shortfall = 1 - margins(step, surface.decision_values(problem, w, X))
        in_mu = np.abs(mu - np.clip(mu + unit * (shortfall - softness * mu), low, high)) / unit
    xi, eta, gamma = np.split(in_mu, [problem.n_labeled, problem.n_rows])
    return {
        "w": float(in_w),
        "xi": float(xi.max()),
        "eta": float(eta.max(initial=0.0)),
        "gamma": float(gamma.max(initial=0.0)),
    }
