"""Small cases on which a few iterations of each ADMM use every term of every update.

A real run may leave some idle whatever its length: on separable rows ξ never leaves zero. So a
traced run also records a probe, the same code on one of these cases, to be judged with it.
"""

import numpy as np

from svmproblems import S3VMProblem, Subproblem, ZeroOneProblem
from svmproblems.validation import Array

SIGMA, ITERATIONS = 0.6, 12


def _overlapping_rows(count: int) -> tuple[Array, Array]:
    # Unlike Generator's, RandomState's stream is the same in every release of NumPy.
    y = np.resize([1.0, -1.0], count)
    return np.random.RandomState(0).normal(size=(count, 3)) + y[:, None] * [0.8, 0.4, 0] + 0.3, y


def subproblem() -> Subproblem:
    X, y = _overlapping_rows(48)
    # Only a row that costs next to nothing has ξ and r1 positive together, on a run from zero.
    c1, lam1 = np.resize([0.7, 0.5, 0.001], 24), np.linspace(0.15, 0.25, 10)
    problem = S3VMProblem(X[:24], y[:24], X[24:], c1=c1, c2=0.3, lam=0.1, lam1=lam1)
    positive = (X[24:, 0] > 0.3).astype(float)
    w_bar = lam1 * np.resize([0.0, 1.0, 0.0, -1.0], problem.n_coefficients)
    return Subproblem(problem, w_bar, -problem.c2 * positive, -problem.c2 * (1 - positive))


def zero_one_problem() -> ZeroOneProblem:
    return ZeroOneProblem(*_overlapping_rows(48), c=0.7)
