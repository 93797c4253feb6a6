"""Rough points from smooth surrogates, from which the annealing starts."""

import numpy as np
from scipy import optimize, special

from algorithms.branch.frame import System
from svmproblems.validation import Array

_MOST_FITTED = 4096
_WIDTHS = (1.0, 0.6, 0.35, 0.2)
_ITERATIONS = 30


def least_squares(system: System, rows: np.ndarray) -> Array:
    """A ridge fit of these rows' margins to 1, reweighted so that outliers count for little."""
    n, rows = len(system.penalty), rows[:_MOST_FITTED]
    A = system.A[rows, :n]
    sizes = np.abs(A).sum(axis=1)
    costs = system.costs[rows] / system.costs.max() * np.minimum(1, np.median(sizes) / sizes) ** 2
    weights, x = costs, np.zeros(system.A.shape[1])
    for _ in range(4 if n < 200 else 1):
        gram = A.T @ (weights[:, None] * A)
        ridge = 1e-3 * np.diag(gram) + 0.1 * weights.mean() + 1e-12
        x[:n] = np.linalg.solve(gram + np.diag(ridge), weights @ A)
        weights = costs / (1 + (1 - A @ x[:n]) ** 2) ** 2
    system.work[0] += 2_000_000 + 4 * (len(A) + n) * n * n
    return x


def widths(rng: np.random.Generator) -> list[float]:
    factor = rng.lognormal(0.0, 0.3)
    return [factor * width for width in _WIDTHS]


def smoothed(system: System, x: Array, width: float) -> Array:
    """Descend on the objective with each row's step replaced by a sigmoid of this width."""
    price, penalty = system.costs.mean(), np.zeros(len(x))
    penalty[: len(system.penalty)] = system.penalty
    unit = 1 / np.sqrt(1 + np.minimum(penalty, 1e100) ** 2 / (price * len(system.costs)))

    def objective(z: Array) -> tuple[float, Array]:
        system.work[0] += 600_000 + len(system.A) * (6 * len(x) + 150)
        size, lost = penalty * unit * z, special.expit((1 - system.A @ (unit * z)) / width)
        if system.squared:
            norm, slope = size @ size / 2, size
        else:
            rounded = np.hypot(size, 0.02 * penalty + 1e-300)
            norm, slope = rounded.sum(), size / rounded
        gradient = penalty * slope - system.columns @ (system.costs * lost * (1 - lost)) / width
        return (norm + system.costs @ lost) / price, unit * gradient / price

    with np.errstate(all="ignore"):
        options = {"maxiter": _ITERATIONS, "maxfun": 2 * _ITERATIONS}
        found = optimize.minimize(objective, x / unit, jac=True, method="L-BFGS-B", options=options)
    return unit * found.x if np.isfinite(found.x).all() else x
