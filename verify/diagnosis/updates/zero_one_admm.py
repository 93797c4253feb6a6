"""The L0/1-SSVM's ADMM (18), one formula a variable."""

from typing import Any

import numpy as np

from svmproblems import ZeroOneProblem
from svmproblems.validation import Array
from verify.certificates.prox import soft
from verify.diagnosis.lifted import LARGEST_ORDER
from verify.diagnosis.mistakes import Formula, Mistake


def model(problem: ZeroOneProblem) -> ZeroOneProblem | None:
    return problem if problem.n_features <= LARGEST_ORDER else None


def _Aw(p: ZeroOneProblem, w: Array) -> Array:
    return p.y * (p.X @ w)


def hard_threshold(
    p: ZeroOneProblem, old: Any, sign_of_b: float = -1.0, price: float = 2.0
) -> Array:
    h = 1 - _Aw(p, old.w) + sign_of_b * old.b * p.y - old.lam / old.sigma
    return np.where((h > 0) & (h <= np.sqrt(price * p.costs / old.sigma)), 0.0, h)


def _rows(new: Any, variant: str) -> Any:
    return (new.u == 0) | (variant == "all")


def solve_for_w(p: ZeroOneProblem, old: Any, new: Any, anchor: Any, ridge: float = 1.0) -> Array:
    T = _rows(new, old.w_rows)
    A = p.y[T, None] * p.X[T]
    target = (1 - new.u - old.b * p.y - old.lam / old.sigma)[T]
    return np.linalg.solve(ridge * np.eye(p.n_features) + A.T @ A, A.T @ target + anchor)


def mean_for_b(p: ZeroOneProblem, old: Any, new: Any, w: Array) -> float:
    wanted = (p.y * (1 - new.u - _Aw(p, w) - old.lam / old.sigma))[_rows(new, old.b_rows)]
    return float(wanted.mean() if wanted.size else old.b)


def moved_lam(p: ZeroOneProblem, old: Any, new: Any, step: float) -> Array:
    moved = old.lam + step * (new.u + _Aw(p, new.w) + new.b * p.y - 1)
    return np.where(_rows(new, old.lam_rows), moved, 0.0)


# p is the problem, o the old iterate, and n the new one so far.
FORMULAS: dict[str, Formula] = {
    "u": lambda p, o, n: hard_threshold(p, o),  # (19)
    "z": lambda p, o, n: soft(o.w - o.v, 1 / o.sigma),  # (20)
    "w": lambda p, o, n: solve_for_w(p, o, n, n.z + o.v),  # (21)
    "b": lambda p, o, n: mean_for_b(p, o, n, n.w),  # (22)
    "lam": lambda p, o, n: moved_lam(p, o, n, o.eta * o.sigma),  # (23)
    "v": lambda p, o, n: o.v + o.eta * (n.z - n.w),  # (24)
}

MISTAKES: tuple[Mistake, ...] = ()
