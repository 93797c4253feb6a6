"""Where DCA starts again: linearisations near the best point so far, and far from it."""

import numpy as np

from algorithms.concave import Iterate, Piece, assign
from svmproblems import Subproblem

# A coefficient of this size is where every penalty has flattened, if it ever does.
_FAR = 1e100


def perturbed(best: Iterate, attempt: int, rng: np.random.Generator) -> Subproblem:
    """A changed choice of classes and of flat coefficients. The kinds of change take turns."""
    problem, penalty = best.problem, best.penalty
    X, f, w = problem.X_unlabeled, best.f, best.w
    spread = float(f.std()) if len(f) else 0.0
    kind = attempt % 5
    if kind == 0:  # other coefficients where the penalty is flat
        redrawn = rng.random(len(w)) < rng.uniform(0.1, 1.0)
        signs = np.where(w != 0, np.sign(w), rng.choice([-1.0, 1.0], len(w)))
        flat = np.abs(penalty.w_bar(w)) > penalty.slope / 2
        w = signs * (flat != redrawn) * _FAR * rng.uniform(1, 2, len(w))
    elif not len(f):
        w = rng.integers(-1, 2, len(w)) * _FAR * rng.uniform(1, 2, len(w))
    elif kind == 1:  # the rows around one row, likely a costly one, change class together
        centre = int(np.argmin(np.abs(f) + rng.exponential(0.5, len(f))))
        near = np.argsort(((X - X[centre]) ** 2).sum(axis=1))
        count = int(np.exp(rng.uniform(0, np.log(1 + len(f) / 2))))
        f = f.copy()
        f[near[:count]] = (-1 if best.positive[centre] else 1) * (1 + np.abs(f).max())
    elif kind == 2:  # the least certain rows change class at random
        f = f + rng.normal(0, rng.uniform(0.3, 1.0) * max(spread, 0.5), len(f))
    elif kind == 3:  # the threshold moves, as far as one class for all
        f = f - np.quantile(f, np.clip(rng.uniform(-0.2, 1.2), 0, 1)) + rng.normal(0, 1e-6)
    else:  # a random hyperplane, with no memory of the best point
        f = (X - X[rng.integers(len(X))]) @ rng.normal(size=X.shape[1])
        w = np.zeros(len(w))
    return Piece(assign(problem, f), penalty.w_bar(w)).subproblem(problem)
