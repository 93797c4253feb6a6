"""Robust PCA: minimise ‖L‖_* + λ‖S‖₁ with L + S = M, with an unscaled multiplier."""

import cvxpy as cp
import numpy as np

import cvxmodels
from examples.gallery.steps import Trace, shrink_singular_values, soft


def data(rng: np.random.Generator, rows: int = 10, columns: int = 8) -> dict:
    outliers = 4 * rng.normal(size=(rows, columns)) * (rng.random((rows, columns)) < 0.15)
    return {"M": rng.normal(size=(rows, 2)) @ rng.normal(size=(2, columns)) + outliers, "lam": 0.3}


def declare(M: np.ndarray, lam: float) -> cvxmodels.Splitting:
    L, S = cp.Variable(M.shape, name="L"), cp.Variable(M.shape, name="S")
    terms = {"rank": cp.normNuc(L), "l1": lam * cp.sum(cp.abs(S))}
    return cvxmodels.Splitting(terms, coupling={"Y": M - L - S}, order=["L", "S", "Y"])


def solve(M: np.ndarray, lam: float, start: dict, sigma: float, count: int) -> Trace:
    L, S, Y = start["L"], start["S"], start["Y"]
    trace = [start]
    for _ in range(count):
        L = shrink_singular_values(M - S + Y / sigma, 1 / sigma)
        S = soft(M - L + Y / sigma, lam / sigma)
        Y = Y + sigma * (M - L - S)
        trace.append({"L": L, "S": S, "Y": Y, "sigma": sigma})
    return trace
