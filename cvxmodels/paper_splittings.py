"""The papers' ADMMs, declared as anyone's would be."""

from collections.abc import Mapping
from typing import Any

import cvxpy as cp
import numpy as np

from cvxmodels.splitting import Splitting
from cvxmodels.surface import CvxSurface
from svmproblems import Subproblem, ZeroOneProblem, terms
from svmproblems.errors import UnsupportedError
from svmproblems.validation import Array
from svmproblems.zero_one_records import ZeroOneState

_NORM_TERMS = terms.Registry[Any]("The CVXPY model of the L0/1 ADMM")


def sgs_admm(sub: Subproblem, tau: float = 1.0) -> Splitting:
    """The augmented Lagrangian (22), with the blocks of Algorithm 2."""
    problem = sub.problem
    if not isinstance(loss := sub.step.loss, terms.Hinge):
        raise UnsupportedError(f"The Lagrangian (22) cannot take the loss {loss.name!r}")
    surface = CvxSurface(problem)
    w, z = surface.w, cp.Variable(problem.n_coefficients, name="z")
    xi, r1 = _slacks(problem.n_labeled, "xi", "r1")
    cost = {
        "G": surface.roughness(),
        "w_bar": -sub.w_bar @ w,
        "l1": surface.l1(z),
        "C1": problem.costs[: problem.n_labeled] @ xi,
    }
    coupling = {"s1": cp.multiply(problem.y, surface.f(problem.X_labeled)) + xi - r1 - 1}
    slacks, copies = ["xi"], ["r1"]
    if problem.n_unlabeled:
        eta, gamma, r2, r3 = _slacks(problem.n_unlabeled, "eta", "gamma", "r2", "r3")
        f = surface.f(problem.X_unlabeled)
        cost |= {"eta_bar": -sub.eta_bar @ eta, "gamma_bar": -sub.gamma_bar @ gamma}
        coupling |= {"s2": f + eta - r2 - 1, "s3": gamma - f - r3 - 1}
        slacks, copies = ["xi", "eta", "gamma"], ["r1", "r2", "r3"]
    coupling["s4"] = w - z
    order = ["w", slacks, "w", [*copies, "z"], list(coupling)]
    return Splitting(cost, coupling, order, dual_step=tau)


def _slacks(count: int, *names: str) -> list[cp.Variable]:
    return [cp.Variable(count, name=name, nonneg=True) for name in names]


def zero_one_admm(problem: ZeroOneProblem, like: ZeroOneState) -> Splitting:
    """(19) to (24), with the dual step and the readings of a state. Its v is σ times (24)'s."""
    u, b = cp.Variable(problem.n_rows, name="u"), cp.Variable(name="b")
    w = cp.Variable(problem.n_features, name="w")
    cost, copy, first = _NORM_TERMS(problem.norm_term).stated(w)
    A = problem.y[:, None] * problem.X
    coupling = {"lam": u + A @ w + b * problem.y - 1, **copy}

    def cheaper_branch(h: Array, t: float) -> Array:
        """The best u ≤ 0, or else h itself, which pays the row's cost."""
        kept = np.minimum(h, 0)
        return np.where((kept - h) ** 2 / 2 <= t * problem.costs, kept, h)

    def working_set(old: Mapping[str, Any], new: Mapping[str, Any]) -> Array:
        """The rows that (19) has moved to zero, even if its h was wrong."""
        h = 1 - A @ old["w"] - old["b"] * problem.y - old["lam"] / old["sigma"]
        return np.asarray((new["u"] == 0) & (h != 0))

    over_t = [name for name in ("w", "b", "lam") if getattr(like, f"{name}_rows") != "all"]
    return Splitting(
        cost,
        coupling,
        order=["u", *first, "w", "b", list(coupling)],
        dual_step=like.eta,
        prox={"u": cheaper_branch},
        rows={name: {"lam": working_set} for name in over_t},
    )


_Stated = tuple[dict[str, cp.Expression], dict[str, cp.Expression], list[str]]
"""A norm's term, the coupling to its copy of w, and the block that updates the copy."""


@_NORM_TERMS.implements(terms.OneNorm)
class _OfTheCopy:
    def __init__(self, _: terms.Norm) -> None: ...

    def stated(self, w: cp.Variable) -> _Stated:
        z = cp.Variable(w.size, name="z")
        return {"l1": _sparsity_term(z)}, {"v": z - w}, ["z"]


def _sparsity_term(z: cp.Variable) -> cp.Expression:
    return cp.norm1(z)


@_NORM_TERMS.implements(terms.TwoNorm)
class _OfTheWeights:
    def __init__(self, _: terms.Norm) -> None: ...

    def stated(self, w: cp.Variable) -> _Stated:
        return {"ridge": cp.sum_squares(w) / 2}, {}, []
