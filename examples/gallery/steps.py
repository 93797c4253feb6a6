"""The proxes that the gallery's solvers share, and a way to print an audit."""

from typing import Any

import numpy as np

Trace = list[dict[str, Any]]


def soft(v: np.ndarray, k: float) -> np.ndarray:
    return np.sign(v) * np.maximum(np.abs(v) - k, 0)


def shrink_singular_values(V: np.ndarray, k: float) -> np.ndarray:
    U, s, Vt = np.linalg.svd(V, full_matrices=False)
    return U * np.maximum(s - k, 0) @ Vt


def hinge_prox(v: np.ndarray, k: float) -> np.ndarray:
    """The argmin of k max(t, 0) + ½ (t − v)², entry by entry."""
    return np.where(v > k / 2, np.maximum(v - k, 0), np.minimum(v, 0))


def show(title: str, audit: Any) -> None:
    print(f"{title}: {audit.verdict}")
    for line in (*audit.departures, *audit.slips):
        print(f"    {line}")
