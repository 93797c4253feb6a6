"""Problems for the L0/1-SSVM's tests, and two slow but obvious solvers to compare with."""

import functools
import itertools
from dataclasses import replace

import numpy as np
from scipy.optimize import linprog

from svmproblems import ZeroOneProblem, datasets
from svmproblems.traces import Transition
from svmproblems.zero_one_records import ZeroOneState


@functools.cache
def standardised(name, c=1.0):
    return datasets.load(name).standardised().zero_one_problem(c)


def line(c=1.0):
    """Rows at -2, -1 | 1, 2 and an outlier at -4 of class +1.

    Giving up the outlier allows w = 1, b = 0, at 1 + C. Giving up -1 or 1 as well allows w = 2/3,
    and both w = 1/2. The constant +1 costs 2C.
    """
    return ZeroOneProblem([[-2], [-1], [1], [2], [-4]], [-1, -1, 1, 1, 1], c)


def noisy(seed, rows=40, features=3, c=1.0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, features))
    score = X @ rng.normal(size=features) / features**0.5 + 0.5 * rng.normal(size=rows)
    return ZeroOneProblem(X, np.where(score > np.median(score), 1, -1), c)


def nasty(seed, most_rows=40):
    """Ties, duplicates, constant, huge and tiny columns, offsets, outliers and extreme C."""
    rng = np.random.default_rng(seed)
    m, n = rng.integers(2, most_rows + 1), rng.choice([1, 2, 3, 6, 50])
    X = rng.normal(size=(m, n))
    y = np.where(X[:, 0] + rng.choice([0, 0.5, 5]) * rng.normal(size=m) > rng.normal() / 2, 1, -1)
    y[:2] = 1, -1

    def sometimes():
        return rng.random() < 0.25

    if sometimes():
        X = X.round()
    if sometimes():
        X = X[rng.integers(0, 1 + m // 3, m)]
    if sometimes():
        X[:, rng.integers(n)] = 3.0
    if sometimes():
        X[:, rng.integers(n)] = -X[:, 0]
    if sometimes():
        X[rng.integers(m)] *= 1e4
    if sometimes():
        X += 1e3
    if sometimes():
        X *= 10.0 ** rng.integers(-4, 5, n)
    if sometimes():
        X *= 10.0 ** rng.integers(-6, 7)
    return ZeroOneProblem(X, y, 10.0 ** rng.choice([-4, -1, 0, 0, 0, 1, 4]))


def enumerated_optimum(problem):
    """The least, over every set of kept rows, of its LP's value plus C for each other row."""
    m, n = problem.X.shape
    A = problem.X * problem.y[:, None]
    rows = -np.column_stack([A, -A, problem.y])
    best = problem.c * m
    for given_up in range(m):
        for kept in map(list, itertools.combinations(range(m), m - given_up)):
            if problem.c * given_up >= best:
                return best
            bounds = [(0, None)] * (2 * n) + [(None, None)]
            lp = linprog([1] * (2 * n) + [0], rows[kept], -np.ones(len(kept)), bounds=bounds)
            if lp.status == 0:
                best = min(best, lp.fun + problem.c * given_up)
    return best


def plain_step(problem, state, slip=None):
    """One ADMM iteration in NumPy, under the state's variants, with at most one named slip."""
    A, y, sigma, eta = problem.X * problem.y[:, None], problem.y, state.sigma, state.eta
    w, b, lam, v = state.w, state.b, state.lam, state.v
    e = np.zeros(len(y)) if slip == "s for e" else np.ones(len(y))
    h = e - A @ w + (b if slip == "+by" else -b) * y - lam / sigma
    T = (h > 0) & (h <= np.sqrt((1 if slip == "no 2 in the threshold" else 2) * problem.c / sigma))
    u = np.where(T, 0, h)
    z = np.sign(w - v) * np.maximum(np.abs(w - v) - (1 if slip == "no sigma" else 1 / sigma), 0)
    rows = T | (state.w_rows == "all")
    right = A[rows].T @ (e - u - b * y - lam / sigma)[rows] + z + (-v if slip == "-v" else v)
    w = np.linalg.solve(np.eye(len(w)) + A[rows].T @ A[rows], right)
    rows = T | (state.b_rows == "all")
    if rows.any():
        b = y[rows] @ (e - u - A @ w - lam / sigma)[rows] / (rows.sum() + (slip == "m + 1"))
    lam = lam + (1 if slip == "no eta" else eta) * sigma * (u + A @ w + b * y - e)
    lam = np.where(T | (state.lam_rows == "all"), lam, 0)
    v = v + eta * {"w - z": w - z, "w + z": w + z}.get(slip, z - w)
    return replace(state, u=u, z=z, w=w, b=b, lam=lam, v=v)


def plain_trace(problem, iterations=8, slip=None, sigma=0.7, eta=1.2, **variants):
    m, n = problem.X.shape
    zeros = {"u": np.zeros(m), "lam": np.zeros(m)} | {name: np.zeros(n) for name in "zwv"}
    state, trace = ZeroOneState(b=0.0, sigma=sigma, eta=eta, **zeros, **variants), []
    for iteration in range(1, iterations + 1):
        trace.append(Transition(iteration, state, state := plain_step(problem, state, slip)))
    return trace
