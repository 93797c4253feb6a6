"""The blocks of the L0/1-SSVM's augmented Lagrangian, minimised exactly, and (17) at an iterate.

    L = ‖z‖₁ + C #{u > 0} + λ'r + σ/2 ‖r‖² + σ/2 ‖z − w + v‖²,    r = u + Aw + by − e

Each function reads the blocks that are held from `state`.
"""

import numpy as np
from numpy.typing import NDArray

from svmproblems import ZeroOneProblem
from svmproblems.validation import Array
from svmproblems.zero_one_records import ZeroOneState
from verify.certificates.prox import soft
from verify.certificates.zero_one import ROUNDING, prox_distance


def constraint(problem: ZeroOneProblem, state: ZeroOneState) -> Array:
    """r."""
    return state.u + problem.y * (problem.X @ state.w + state.b) - 1


def term_sizes(problem: ZeroOneProblem, state: ZeroOneState) -> Array:
    """The size of the terms that make up each row's r + λ/σ."""
    return 1 + np.abs(problem.X) @ np.abs(state.w) + abs(state.b) + np.abs(state.lam) / state.sigma


def value(problem: ZeroOneProblem, state: ZeroOneState, rows: NDArray[np.bool_]) -> float:
    """L, with the margin terms of the given rows only."""
    r, copy = constraint(problem, state)[rows], state.z - state.w + state.v
    cost = np.abs(state.z).sum() + problem.c * np.sum(state.u > 0)
    return float(cost + state.lam[rows] @ r + state.sigma / 2 * (r @ r + copy @ copy))


def size(problem: ZeroOneProblem, state: ZeroOneState, rows: NDArray[np.bool_]) -> float:
    """Of the terms that `value` adds up."""
    weights = np.abs(state.z) + np.abs(state.w) + np.abs(state.v)
    terms = np.append(term_sizes(problem, state)[rows], weights)
    return float(weights.sum() + problem.c * problem.n_rows + state.sigma * terms @ terms)


def free_u(problem: ZeroOneProblem, state: ZeroOneState) -> Array:
    """h of (19): the u that makes r + λ/σ vanish."""
    return 1 - problem.y * (problem.X @ state.w + state.b) - state.lam / state.sigma


def cheaper_branch(
    problem: ZeroOneProblem,
    state: ZeroOneState,
    branches: tuple[Array, Array],
    found: Array,
    tolerance: float,
) -> Array:
    """Of each row's best u ≤ 0 and its best u at the price C, the cheaper.

    Where they cost the same, both are right, and the one nearer to `found` is taken.
    """
    h, (clamped, paying) = free_u(problem, state), branches
    saving = 1 - state.sigma * ((clamped - h) ** 2 - (paying - h) ** 2) / (2 * problem.c)
    nearer = np.abs(found - clamped) <= np.abs(found - paying)
    return np.where(np.where(np.abs(saving) <= tolerance, nearer, saving > 0), clamped, paying)


def best_z(state: ZeroOneState) -> Array:
    return soft(state.w - state.v, 1 / state.sigma)


def best_w(
    problem: ZeroOneProblem, state: ZeroOneState, rows: NDArray[np.bool_]
) -> tuple[Array, float]:
    """The minimiser over the given rows' terms, and the share by which rounding can move it."""
    centre = state.z + state.v
    if not rows.any():
        return centre, ROUNDING
    X, y = problem.X[rows], problem.y[rows]
    wanted = y * (1 - state.u - state.lam / state.sigma)[rows] - state.b
    left, singular, right = np.linalg.svd(X, full_matrices=False)
    step = (singular / (1 + singular**2) * ((wanted - X @ centre) @ left)) @ right
    least = singular[-1] if len(singular) == len(centre) else 0.0
    return centre + step, float(ROUNDING * (1 + singular[0] ** 2) / (1 + least**2))


def best_b(problem: ZeroOneProblem, state: ZeroOneState, rows: NDArray[np.bool_]) -> float:
    """The minimiser over the given rows' terms. With no rows, b stays."""
    wanted = problem.y * (1 - state.u - state.lam / state.sigma) - problem.X @ state.w
    return float(wanted[rows].mean()) if rows.any() else state.b


def residuals(problem: ZeroOneProblem, state: ZeroOneState) -> dict[str, float]:
    """The worst entries of (17) at γ2 = 1/σ, named as in `ZeroOneResiduals`.

    None depends on the columns' units. Together they bound how far ‖w‖₁ is, relatively, from the
    least that keeps the same rows. `unit` is the least weight that matters, to a margin or to (12).
    """
    z, lam, lam1 = state.z, state.lam, state.sigma * state.v
    unit = problem.c / max(problem.c * np.abs(problem.X).max(), 1.0)
    signed, weight = problem.y * lam, np.abs(state.w).sum() + unit
    wrong_multipliers = np.where(state.u == 0, np.maximum(lam, 0), lam)
    parts = {
        "margin": [constraint(problem, state)],
        "copy": [np.abs(z - state.w).sum() / weight],
        "dual": [signed @ problem.X - lam1, signed.sum() / unit],
        "prox": [
            soft(lam1, 1.0),
            np.abs(z) @ np.abs(np.sign(z) + lam1) / weight,
            wrong_multipliers / unit,
            prox_distance(state.u, state.u - lam / state.sigma, problem.c / state.sigma),
        ],
    }
    return {name: float(np.abs(np.hstack(terms)).max()) for name, terms in parts.items()}
