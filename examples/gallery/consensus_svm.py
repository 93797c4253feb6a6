"""A linear SVM whose rows are shared among workers: minimise ½‖z‖² + C Σ (1 − y x'z)+.

Each worker has its own copy of the weights, and w holds them end to end. M has a block of rows
y x' for each worker, t is 1 − Mw, and E repeats z once for each worker.
"""

import cvxpy as cp
import numpy as np
from scipy.linalg import block_diag

import cvxmodels
from examples.gallery.steps import Trace, hinge_prox


def data(rng: np.random.Generator, workers: int = 3, rows: int = 12, n: int = 5) -> dict:
    X = rng.normal(size=(workers, rows, n))
    y = np.sign(X @ rng.normal(size=n) + rng.normal(size=(workers, rows)))
    return {"M": block_diag(*(y[..., None] * X)), "E": np.tile(np.eye(n), (workers, 1)), "C": 0.7}


def declare(M: np.ndarray, E: np.ndarray, C: float) -> cvxmodels.Splitting:
    w, z = cp.Variable(len(E), name="w"), cp.Variable(E.shape[1], name="z")
    t = cp.Variable(len(M), name="t")
    return cvxmodels.Splitting(
        terms={"hinge": C * cp.sum(cp.pos(t)), "ridge": cp.sum_squares(z) / 2},
        coupling={"u": M @ w + t - 1, "v": w - E @ z},
        order=["w", ("t", "z"), ("u", "v")],
    )


def solve(M: np.ndarray, E: np.ndarray, C: float, start: dict, sigma: float, count: int) -> Trace:
    w, t, z, u, v = (start[name] for name in "wtzuv")
    gram, eye, workers = M.T @ M, np.eye(len(w)), len(w) // len(z)
    trace = [start]
    for _ in range(count):
        w = np.linalg.solve(gram + eye, M.T @ (1 - t - u) + E @ z - v)
        t = hinge_prox(1 - M @ w - u, C / sigma)
        z = sigma * (E.T @ (w + v)) / (1 + sigma * workers)
        u = u + M @ w + t - 1
        v = v + w - E @ z
        trace.append({"w": w, "t": t, "z": z, "u": u, "v": v, "sigma": sigma})
    return trace
