"""Least absolute deviations: minimise ‖Ax − b‖₁, with a scaled multiplier."""

import cvxpy as cp
import numpy as np

import cvxmodels
from examples.gallery.steps import Trace, soft


def data(rng: np.random.Generator, rows: int = 40, n: int = 8) -> dict:
    A = rng.normal(size=(rows, n))
    return {"A": A, "b": A @ rng.normal(size=n) + rng.standard_t(2, size=rows)}


def declare(A: np.ndarray, b: np.ndarray) -> cvxmodels.Splitting:
    x, z = cp.Variable(A.shape[1], name="x"), cp.Variable(len(b), name="z")
    return cvxmodels.Splitting({"l1": cp.norm1(z)}, {"u": A @ x - z - b}, order=["x", "z", "u"])


def solve(A: np.ndarray, b: np.ndarray, start: dict, sigma: float, count: int) -> Trace:
    x, z, u = start["x"], start["z"], start["u"]
    pseudoinverse = np.linalg.pinv(A)
    trace = [start]
    for _ in range(count):
        x = pseudoinverse @ (b + z - u)
        z = soft(A @ x - b + u, 1 / sigma)
        u = u + A @ x - z - b
        trace.append({"x": x, "z": z, "u": u, "sigma": sigma})
    return trace
