"""Wrong solvers. The first five have faults that people have asked about in public."""

import numpy as np

from examples.gallery.steps import Trace, shrink_singular_values, soft


def wrong_sign_of_z(b: np.ndarray, lam: float, start: dict, sigma: float, count: int) -> Trace:
    z, y, trace = start["z"], start["y"], [start]
    D = np.diff(np.eye(len(b)), axis=0)
    for _ in range(count):
        x = np.linalg.solve(np.eye(len(b)) + sigma * D.T @ D, b - D.T @ (sigma * z + y))  # wrong
        z = soft(D @ x + y / sigma, lam / sigma)
        y = y + sigma * (D @ x - z)
        trace.append({"x": x, "z": z, "y": y, "sigma": sigma})
    return trace


def multiplier_assigned(
    A: np.ndarray, b: np.ndarray, start: dict, sigma: float, count: int
) -> Trace:
    z, u, trace = start["z"], start["u"], [start]
    for _ in range(count):
        x = np.linalg.lstsq(A, b + z - u)[0]
        z = soft(A @ x - b + u, 1 / sigma)
        u = A @ x - z - b  # wrong
        trace.append({"x": x, "z": z, "u": u, "sigma": sigma})
    return trace


def not_rescaled(
    A: np.ndarray, b: np.ndarray, lam: float, start: dict, sigma: float, count: int
) -> Trace:
    z, u, trace = start["z"], start["u"], [start]
    for k in range(1, count + 1):
        x = np.linalg.solve(A.T @ A + sigma * np.eye(len(z)), A.T @ b + sigma * (z - u))
        z = soft(x + u, lam / sigma)
        u = u + x - z
        trace.append({"x": x, "z": z, "u": u, "sigma": sigma})
        if k % 4 == 0:
            sigma = 2 * sigma  # wrong: u must be halved with it
    return trace


def sigma_raised_early(M: np.ndarray, lam: float, start: dict, sigma: float, count: int) -> Trace:
    S, Y, trace = start["S"], start["Y"], [start]
    for _ in range(count):
        L = shrink_singular_values(M - S + Y / sigma, 1 / sigma)
        S = soft(M - L + Y / sigma, lam / sigma)
        sigma = 1.2 * sigma  # wrong: it belongs after the next line
        Y = Y + sigma * (M - L - S)
        trace.append({"L": L, "S": S, "Y": Y, "sigma": sigma})
    return trace


def argument_scaled(
    A: np.ndarray, b: np.ndarray, lam: float, start: dict, sigma: float, count: int
) -> Trace:
    z, u, trace = start["z"], start["u"], [start]
    for _ in range(count):
        x = np.linalg.solve(A.T @ A + sigma * np.eye(len(z)), A.T @ b + sigma * (z - u))
        z = soft((x + u) / sigma, lam)  # wrong
        u = u + x - z
        trace.append({"x": x, "z": z, "u": u, "sigma": sigma})
    return trace


def two_slips(
    M: np.ndarray, E: np.ndarray, C: float, start: dict, sigma: float, count: int
) -> Trace:
    t, z, u, v, trace = start["t"], start["z"], start["u"], start["v"], [start]
    for _ in range(count):
        w = np.linalg.solve(M.T @ M + np.eye(len(E)), M.T @ (1 - t - u) + E @ z - v)
        t = (1 - M @ w - u) - np.clip(1 - M @ w - u, 0, C)  # wrong: C / σ
        z = E.T @ (w + v) / (len(E) // len(z))  # wrong: a plain mean has no ridge
        u = u + M @ w + t - 1
        v = v + w - E @ z
        trace.append({"w": w, "t": t, "z": z, "u": u, "v": v, "sigma": sigma})
    return trace


def norm_added(
    A: np.ndarray, b: np.ndarray, lam: float, L: float, start: dict, count: int
) -> Trace:
    x, trace = start["x"], [start]
    for _ in range(count):
        gradient = A.T @ (A @ x - b) + lam * x / (np.linalg.norm(x) or 1.0)  # wrong: minus
        x = soft(x - gradient / L, lam / L)
        trace.append({"x": x})
    return trace
