"""Algorithm 2: the symmetric Gauss-Seidel ADMM for subproblem (18), in the form (20).

"DCA for Sparse Quadratic Kernel-Free Least Squares Semi-Supervised Support Vector Machine",
section 3, with the corrections listed in docs/s3vm.md.

The paper's three groups of constraints have one form, so they are stacked: P = (DA; B; -B),
slack = (ξ, η, γ), r = (r1, r2, r3), s = (s1, s2, s3) and cost = (C1 e, -η̄, -γ̄).
"""

from typing import NamedTuple

import numpy as np

from algorithms import sgs_system
from algorithms.compiled import Flag, kernel
from algorithms.prox import soft
from algorithms.sgs_system import SGSSystem
from svmproblems.validation import Array


class Data(NamedTuple):
    y: Array  # the diagonal of D
    copies: Array  # how often each data row occurs
    cost: Array
    slope: Array  # λ1, for each coefficient that is penalised
    w_bar: Array


class Variables(NamedTuple):
    w_half: Array
    w: Array
    z: Array
    s4: Array
    slack: Array
    r: Array
    s: Array


class Scratch(NamedTuple):
    right: Array  # an entry a coefficient
    rho: Array  # an entry a data row
    f: Array  # an entry a data row
    Pw: Array  # an entry a constraint


@kernel
def iterate(
    data: Data,
    system: SGSSystem,
    v: Variables,
    scratch: Scratch,
    sigma: float,
    tau: float,
    times: int,
) -> None:
    w_half, w, z, s4, slack, r, s = v
    cost, Pw = data.cost, scratch.Pw
    for left in range(times - 1, -1, -1):
        for j in range(len(w)):
            scratch.right[j] = data.w_bar[j] - s4[j] + sigma * z[j]
        sgs_system.load(system, scratch.right)

        # Step 1. Only P w_half is used, so w_half itself is written out just once, for the record.
        _minimise_in_w(data, system, v, scratch, sigma, w_half, left > 0)  # (24)

        # Step 2
        for i in range(len(s)):
            slack[i] = max(r[i] + 1 - Pw[i] - (cost[i] + s[i]) / sigma, 0.0)  # (25)-(27)

        # Step 3, with the old r and z
        _minimise_in_w(data, system, v, scratch, sigma, w, np.bool_(False))  # (29)

        # Steps 4 and 5, at the new w
        for i in range(len(s)):
            r[i] = max(Pw[i] + slack[i] + s[i] / sigma - 1, 0.0)  # (30)-(32)
            s[i] += tau * sigma * (Pw[i] + slack[i] - r[i] - 1)
        for j in range(len(w)):
            z[j] = soft(w[j] + s4[j] / sigma, data.slope[j] / sigma)  # (33)
            s4[j] += tau * sigma * (w[j] - z[j])


@kernel
def _minimise_in_w(
    data: Data,
    system: SGSSystem,
    v: Variables,
    scratch: Scratch,
    sigma: float,
    w: Array,
    only_Pw: Flag,
) -> None:
    """Solve [G + σ (P'P + I)] w = w̄ - s4 + σz - P'(s + σ (slack - r - e)), and update Pw."""
    pull = scratch.Pw
    for i in range(len(pull)):
        pull[i] = -v.s[i] - sigma * (v.slack[i] - v.r[i] - 1)
    fold(data, pull, scratch.rho)
    sgs_system.solve(system, scratch.rho, w, scratch.f, only_Pw)
    unfold(data.y, scratch.f, scratch.Pw)


@kernel
def unfold(y: Array, f: Array, Pw: Array) -> None:
    """Pw, from f(x) on each data row."""
    for i in range(len(y)):
        Pw[i] = y[i] * f[i]
    unlabeled, positive, negative = f[len(y) :], Pw[len(y) :], Pw[len(f) :]
    for i in range(len(unlabeled)):
        positive[i], negative[i] = unlabeled[i], -unlabeled[i]


@kernel
def fold(data: Data, x: Array, rho: Array) -> None:
    """The weights on the data rows for which P'x = Σ ρ_i g_i."""
    y, copies = data.y, data.copies[len(data.y) :]
    for i in range(len(y)):
        rho[i] = data.copies[i] * y[i] * x[i]
    unlabeled, positive, negative = rho[len(y) :], x[len(y) :], x[len(rho) :]
    for i in range(len(unlabeled)):
        unlabeled[i] = copies[i] * (positive[i] - negative[i])
