"""The blocks of the L0/1-SSVM's augmented Lagrangian, minimised exactly, and (17) at an iterate.

    L = N + Σ_{u_i > 0} c_i + λ'r + σ/2 ‖r‖²,    r = u + Aw + by − e

N is ‖z‖₁ + σ/2 ‖z − w + v‖² in the ℓ1 model, and ½‖w‖² in the ℓ2 model. Each function reads the
blocks that are held from `state`.
"""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from svmproblems import ZeroOneProblem, terms
from svmproblems.validation import Array
from svmproblems.zero_one_records import ZeroOneState
from verify.certificates.prox import soft
from verify.certificates.zero_one import ROUNDING, prox_distance


class NormInADMM(Protocol):
    """N."""

    def value(self, state: ZeroOneState) -> float: ...

    def anchor(self, state: ZeroOneState) -> tuple[Array, float]:
        """(a, k), such that N depends on w as σk/2 ‖w − a‖²."""

    def residuals(
        self, state: ZeroOneState, pull: Array, reach: float, cost: float
    ) -> tuple[float, dict[str, list[Any]]]:
        """The size by which multipliers are measured, and the parts of (17) that hold w.

        `pull` is A'λ, `reach` the largest entry of X, and `cost` the largest of a row.
        """


IN_ADMM = terms.Registry[NormInADMM]("The check of the L0/1 ADMM")


@IN_ADMM.implements(terms.OneNorm)
class _ThroughACopy:
    def __init__(self, _: terms.Norm) -> None: ...

    def value(self, state: ZeroOneState) -> float:
        copy = state.z - state.w + state.v
        return float(np.abs(state.z).sum() + state.sigma / 2 * copy @ copy)

    def anchor(self, state: ZeroOneState) -> tuple[Array, float]:
        return state.z + state.v, 1.0

    def residuals(
        self, state: ZeroOneState, pull: Array, reach: float, cost: float
    ) -> tuple[float, dict[str, list[Any]]]:
        unit = cost / max(cost * reach, 1.0)  # the least weight that matters, to a margin or (12)
        z, lam1, weight = state.z, state.sigma * state.v, np.abs(state.w).sum() + unit
        return unit, {
            "copy": [np.abs(z - state.w).sum() / weight],
            "dual": [pull - lam1],
            "prox": [soft(lam1, 1.0), np.abs(z) @ np.abs(np.sign(z) + lam1) / weight],
        }


@IN_ADMM.implements(terms.TwoNorm)
class _Directly:
    def __init__(self, _: terms.Norm) -> None: ...

    def value(self, state: ZeroOneState) -> float:
        return float(state.w @ state.w / 2)

    def anchor(self, state: ZeroOneState) -> tuple[Array, float]:
        return np.zeros_like(state.w), 1 / state.sigma

    def residuals(
        self, state: ZeroOneState, pull: Array, reach: float, cost: float
    ) -> tuple[float, dict[str, list[Any]]]:
        weight = np.linalg.norm(state.w) + 1 / max(reach, cost**-0.5)
        dual = np.linalg.norm(state.w + pull) / weight
        return float(weight**2), {"copy": [0.0], "dual": [dual], "prox": []}


def constraint(problem: ZeroOneProblem, state: ZeroOneState) -> Array:
    """r."""
    return state.u + problem.y * (problem.X @ state.w + state.b) - 1


def term_sizes(problem: ZeroOneProblem, state: ZeroOneState) -> Array:
    """The size of the terms that make up each row's r + λ/σ."""
    return 1 + np.abs(problem.X) @ np.abs(state.w) + abs(state.b) + np.abs(state.lam) / state.sigma


def value(problem: ZeroOneProblem, state: ZeroOneState, rows: NDArray[np.bool_]) -> float:
    """L, with the margin terms of the given rows only."""
    r = constraint(problem, state)[rows]
    cost = IN_ADMM(problem.norm_term).value(state) + problem.costs @ (state.u > 0)
    return float(cost + state.lam[rows] @ r + state.sigma / 2 * r @ r)


def size(problem: ZeroOneProblem, state: ZeroOneState, rows: NDArray[np.bool_]) -> float:
    """Of the terms that `value` adds up."""
    weights = np.abs(np.concatenate([state.z, state.w, state.v]))
    squared = np.append(term_sizes(problem, state)[rows], weights)
    cost = IN_ADMM(problem.norm_term).value(state) + problem.costs.sum()
    return float(cost + weights.sum() + state.sigma * squared @ squared)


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
    """Of each row's best u ≤ 0 and its best u at its cost, the cheaper.

    Where they cost the same, both are right, and the one nearer to `found` is taken.
    """
    h, (clamped, paying) = free_u(problem, state), branches
    saving = 1 - state.sigma * ((clamped - h) ** 2 - (paying - h) ** 2) / (2 * problem.costs)
    nearer = np.abs(found - clamped) <= np.abs(found - paying)
    return np.where(np.where(np.abs(saving) <= tolerance, nearer, saving > 0), clamped, paying)


def best_z(state: ZeroOneState) -> Array:
    return soft(state.w - state.v, 1 / state.sigma)


def best_w(
    problem: ZeroOneProblem, state: ZeroOneState, rows: NDArray[np.bool_]
) -> tuple[Array, float]:
    """The minimiser over the given rows' terms, and the share by which rounding can move it."""
    centre, k = IN_ADMM(problem.norm_term).anchor(state)
    if not rows.any():
        return centre, ROUNDING
    X, y = problem.X[rows], problem.y[rows]
    wanted = y * (1 - state.u - state.lam / state.sigma)[rows] - state.b
    left, singular, right = np.linalg.svd(X, full_matrices=False)
    step = (singular / (k + singular**2) * ((wanted - X @ centre) @ left)) @ right
    least = singular[-1] if len(singular) == len(centre) else 0.0
    return centre + step, float(ROUNDING * (k + singular[0] ** 2) / (k + least**2))


def best_b(problem: ZeroOneProblem, state: ZeroOneState, rows: NDArray[np.bool_]) -> float:
    """The minimiser over the given rows' terms. With no rows, b stays."""
    wanted = problem.y * (1 - state.u - state.lam / state.sigma) - problem.X @ state.w
    return float(wanted[rows].mean()) if rows.any() else state.b


def residuals(problem: ZeroOneProblem, state: ZeroOneState) -> dict[str, float]:
    """The worst entries of (17) at γ2 = 1/σ, named as in `ZeroOneResiduals`.

    None depends on the columns' units. Together they bound how far ‖w‖ is, relatively, from the
    least that keeps the same rows.
    """
    u, lam, signed = state.u, state.lam, problem.y * state.lam
    unit, parts = IN_ADMM(problem.norm_term).residuals(
        state, signed @ problem.X, np.abs(problem.X).max(), problem.costs.max()
    )
    parts = {"margin": [constraint(problem, state)], **parts}
    parts["dual"].append(signed.sum() / unit)
    parts["prox"] += [
        np.where(u == 0, np.maximum(lam, 0), lam) / unit,
        prox_distance(u, u - lam / state.sigma, problem.costs / state.sigma),
    ]
    return {name: float(np.abs(np.hstack(each)).max()) for name, each in parts.items()}
