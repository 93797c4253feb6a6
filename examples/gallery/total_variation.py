"""Denoising by total variation: minimise ½‖x − b‖² + λ‖Dx‖₁, with an unscaled multiplier."""

import cvxpy as cp
import numpy as np

import cvxmodels
from examples.gallery.steps import Trace, soft


def data(rng: np.random.Generator, n: int = 40) -> dict:
    return {"b": np.repeat(3 * rng.normal(size=n // 5), 5) + 0.5 * rng.normal(size=n), "lam": 0.6}


def declare(b: np.ndarray, lam: float) -> cvxmodels.Splitting:
    x, z = cp.Variable(len(b), name="x"), cp.Variable(len(b) - 1, name="z")
    terms = {"fit": cp.sum_squares(x - b) / 2, "tv": lam * cp.norm1(z)}
    return cvxmodels.Splitting(terms, coupling={"y": cp.diff(x) - z}, order=["x", "z", "y"])


def solve(b: np.ndarray, lam: float, start: dict, sigma: float, count: int) -> Trace:
    x, z, y = start["x"], start["z"], start["y"]
    eye = np.eye(len(b))
    D = np.diff(eye, axis=0)
    trace = [start]
    for _ in range(count):
        x = np.linalg.solve(eye + sigma * (D.T @ D), b + D.T @ (sigma * z - y))
        z = soft(D @ x + y / sigma, lam / sigma)
        y = y + sigma * (D @ x - z)
        trace.append({"x": x, "z": z, "y": y, "sigma": sigma})
    return trace
