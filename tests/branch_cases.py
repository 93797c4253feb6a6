"""Problems for the exact 0/1 search and its checker."""

import itertools

import numpy as np

from svmproblems import ZeroOneProblem
from tests.zero_one_cases import noisy, standardised

NORMS = ("l1", "l2")


def heart(rows, norm="l1", c=1.0):
    whole = standardised("heart")
    return ZeroOneProblem(whole.X[:rows], whole.y[:rows], c, norm=norm)


def overlapping(norm, seed=0, rows=40, features=3):
    """Costs differ by row, and the last two rows repeat the first."""
    plain = noisy(seed, rows, features)
    X, y = plain.X.copy(), plain.y.copy()
    X[-2:], y[-2:] = X[0], y[0]
    return ZeroOneProblem(X, y, np.random.default_rng(seed).uniform(0.5, 3, rows), norm=norm)


def ticks():
    """A clock that gains a second whenever it is read."""
    return itertools.count().__next__
