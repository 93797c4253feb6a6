"""Guess the multipliers of (18) from a point alone. For an accurate point no solver is needed."""

import numpy as np

from svmproblems.validation import Array
from verify.certificates import surface
from verify.certificates.dual_bound import Dual

_ON_MARGIN = 1e-6
_ZERO = 1e-7
_ROUNDS = 8
_MOST_WORK = 1e10


def guess_multipliers(dual: Dual, w: Array) -> Array:
    """μ is known off the margin. On it, fit A'μ − Gw to the box's faces where w is nonzero."""
    problem, step, shortfall = dual.problem, dual.step, dual.shortfall(w)
    if dual.softness.any():  # a smooth loss has one slope at each point
        return np.clip(np.nan_to_num(shortfall / dual.softness), dual.low, dual.high)
    on_margin = np.abs(shortfall) <= _ON_MARGIN
    mu = step.cost * np.where(on_margin, 0.5, shortfall > 0)
    rows = np.flatnonzero(on_margin & (step.cost > 0))
    column = np.sqrt(np.where(dual.curvature.diagonal > 0, dual.curvature.diagonal, 1.0))
    size = np.abs(w) * column
    support = np.flatnonzero((size > _ZERO * size.max()) | (dual.floor == dual.ceiling))
    if not 0 < len(rows) * len(support) * min(len(rows), len(support)) <= _MOST_WORK:
        return mu

    h = dual.point(mu, surface.gradients(problem, w, dual.X), w).h
    wanted = ((np.where(w > 0, dual.ceiling, dual.floor) - h) / column)[support]
    A = surface.lifted_rows(problem, dual.X[step.row[rows]], support) / column[support]
    A *= (step.sign * step.cost)[rows, None]
    if not (np.isfinite(A).all() and np.isfinite(wanted).all()):
        return mu
    # Each μ_i is (½ + share_i) of its cost. One that leaves its range stays at the end of it.
    share, free = np.zeros(len(rows)), np.ones(len(rows), dtype=bool)
    for _ in range(_ROUNDS):
        share[free] += np.linalg.lstsq(A[free].T, wanted - A.T @ share)[0]
        outside = np.abs(share) > 0.5
        share, free = share.clip(-0.5, 0.5), free & ~outside
        if not (outside.any() and free.any()):
            break
    mu[rows] += share * step.cost[rows]
    return mu
