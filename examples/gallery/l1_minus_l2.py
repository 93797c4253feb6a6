"""A DC program: minimise ½‖Ax − b‖² + λ(‖x‖₁ − ‖x‖₂).

With L ≥ ‖A‖², g is (L/2)‖x‖² + λ‖x‖₁ and h is the rest, so that each step is a soft threshold.
"""

import cvxpy as cp
import numpy as np

import cvxmodels
from examples.gallery import lasso
from examples.gallery.steps import Trace, soft


def data(rng: np.random.Generator) -> dict:
    given = lasso.data(rng)
    return given | {"L": 1.1 * np.linalg.norm(given["A"], 2) ** 2}


def declare(A: np.ndarray, b: np.ndarray, lam: float, L: float) -> cvxmodels.DCProgram:
    x = cp.Variable(A.shape[1], name="x")
    rest = L * np.eye(x.size) - A.T @ A
    return cvxmodels.DCProgram(
        g={"square": L / 2 * cp.sum_squares(x), "l1": lam * cp.norm1(x)},
        h={"rest": cp.quad_form(x, rest) / 2, "data": (A.T @ b) @ x, "l2": lam * cp.norm2(x)},
    )


def solve(A: np.ndarray, b: np.ndarray, lam: float, L: float, start: dict, count: int) -> Trace:
    x = start["x"]
    rest = L * np.eye(len(x)) - A.T @ A
    trace = [start]
    for _ in range(count):
        length = np.linalg.norm(x) or 1.0
        x_bar = rest @ x + A.T @ b + lam * x / length
        x = soft(x_bar / L, lam / L)
        trace.append({"x_bar": x_bar, "x": x})
    return trace
