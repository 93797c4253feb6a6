"""A solver of (18) to start from: `python -m verify.check --solver examples/my_solver.py:solve`.

A parameter that is named like a field of a case is given that field.
"""

import cvxpy as cp
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def solve(
    G: Array,
    A: Array,
    D: Array,
    B: Array,
    c1: float | Array,
    lam1: float | Array,
    w_bar: Array,
    eta_bar: Array,
    gamma_bar: Array,
) -> Array:
    w = cp.Variable(len(G))
    cost = cp.quad_form(w, cp.psd_wrap(G)) / 2 + cp.norm1(cp.multiply(lam1, w)) - w_bar @ w
    cost += cp.sum(cp.multiply(c1, cp.pos(1 - D @ A @ w)))
    if len(B):
        cost -= eta_bar @ cp.pos(1 - B @ w) + gamma_bar @ cp.pos(1 + B @ w)
    cp.Problem(cp.Minimize(cost)).solve(solver="CLARABEL")
    return np.array(w.value)
