"""Lasso: minimise ½‖Ax − b‖² + λ‖x‖₁, with a scaled multiplier."""

import cvxpy as cp
import numpy as np

import cvxmodels
from examples.gallery.steps import Trace, soft


def data(rng: np.random.Generator, rows: int = 30, n: int = 20) -> dict:
    A = rng.normal(size=(rows, n)) / np.sqrt(rows)
    b = A @ (3 * rng.normal(size=n) * (rng.random(n) < 0.4)) + 0.1 * rng.normal(size=rows)
    return {"A": A, "b": b, "lam": 0.3}


def declare(A: np.ndarray, b: np.ndarray, lam: float) -> cvxmodels.Splitting:
    x, z = cp.Variable(A.shape[1], name="x"), cp.Variable(A.shape[1], name="z")
    terms = {"fit": cp.sum_squares(A @ x - b) / 2, "l1": lam * cp.norm1(z)}
    return cvxmodels.Splitting(terms, coupling={"u": x - z}, order=["x", "z", "u"])


def solve(A: np.ndarray, b: np.ndarray, lam: float, start: dict, sigma: float, count: int) -> Trace:
    x, z, u = start["x"], start["z"], start["u"]
    gram, eye = A.T @ A, np.eye(len(x))
    trace = [start]
    for _ in range(count):
        x = np.linalg.solve(gram + sigma * eye, A.T @ b + sigma * (z - u))
        z = soft(x + u, lam / sigma)
        u = u + x - z
        trace.append({"x": x, "z": z, "u": u, "sigma": sigma})
    return trace
