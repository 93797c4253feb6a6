"""The L0/1-SSVM's ADMM (18), one formula a variable, and the ways in which it goes wrong."""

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


def _u(p: ZeroOneProblem, old: Any, sign_of_b: float = -1.0, price: float = 2.0) -> Array:
    h = 1 - _Aw(p, old.w) + sign_of_b * old.b * p.y - old.lam / old.sigma
    return np.where((h > 0) & (h <= np.sqrt(price * p.costs / old.sigma)), 0.0, h)


def _rows(new: Any, variant: str) -> Any:
    return (new.u == 0) | (variant == "all")


def solve_for_w(p: ZeroOneProblem, old: Any, new: Any, anchor: Any, ridge: float = 1.0) -> Array:
    T = _rows(new, old.w_rows)
    A = p.y[T, None] * p.X[T]
    target = (1 - new.u - old.b * p.y - old.lam / old.sigma)[T]
    return np.linalg.solve(ridge * np.eye(p.n_features) + A.T @ A, A.T @ target + anchor)


def _b(p: ZeroOneProblem, old: Any, new: Any, w: Array) -> float:
    wanted = (p.y * (1 - new.u - _Aw(p, w) - old.lam / old.sigma))[_rows(new, old.b_rows)]
    return float(wanted.mean() if wanted.size else old.b)


def _lam(p: ZeroOneProblem, old: Any, new: Any, step: float) -> Array:
    moved = old.lam + step * (new.u + _Aw(p, new.w) + new.b * p.y - 1)
    return np.where(_rows(new, old.lam_rows), moved, 0.0)


# p is the problem, o the old iterate, and n the new one so far.
FORMULAS: dict[str, Formula] = {
    "u": lambda p, o, n: _u(p, o),  # (19)
    "z": lambda p, o, n: soft(o.w - o.v, 1 / o.sigma),  # (20)
    "w": lambda p, o, n: solve_for_w(p, o, n, n.z + o.v),  # (21)
    "b": lambda p, o, n: _b(p, o, n, n.w),  # (22)
    "lam": lambda p, o, n: _lam(p, o, n, o.eta * o.sigma),  # (23)
    "v": lambda p, o, n: o.v + o.eta * (n.z - n.w),  # (24)
}

MISTAKES = (
    Mistake(
        key="plus-by",
        name="the sign of by",
        place="L0/1 (19)",
        printed="h = e − Aw + by − λ/σ",
        correct="h = e − Aw − by − λ/σ",
        misprint=True,
        formulas={"u": lambda p, o, n: _u(p, o, sign_of_b=1.0)},
    ),
    Mistake(
        key="v-with-w-minus-z",
        name="v updated with w − z",
        place="L0/1 (18)",
        printed="v = v + η(w − z)",
        correct="v = v + η(z − w)",
        misprint=True,
        formulas={"v": lambda p, o, n: o.v + o.eta * (n.w - n.z)},
    ),
    Mistake(
        key="v-with-w-plus-z",
        name="v updated with w + z",
        place="L0/1 (24)",
        printed="v = v + η(w + z)",
        correct="v = v + η(z − w)",
        misprint=True,
        formulas={"v": lambda p, o, n: o.v + o.eta * (n.w + n.z)},
    ),
    Mistake(
        key="prox-without-2",
        name="a hard threshold without its 2",
        place="L0/1 (19)",
        printed="u = 0 where 0 < h ≤ √(C/σ)",
        correct="u = 0 where 0 < h ≤ √(2C/σ)",
        formulas={"u": lambda p, o, n: _u(p, o, price=1.0)},
    ),
    Mistake(
        key="z-threshold-without-sigma",
        name="a threshold without 1/σ",
        place="L0/1 (20)",
        printed="z = soft(w − v, 1)",
        correct="z = soft(w − v, 1/σ)",
        formulas={"z": lambda p, o, n: soft(o.w - o.v, 1.0)},
    ),
    Mistake(
        key="w-with-minus-v",
        name="the sign of v in w",
        place="L0/1 (21)",
        printed="the right side has z − v",
        correct="it has z + v",
        formulas={"w": lambda p, o, n: solve_for_w(p, o, n, n.z - o.v)},
    ),
    Mistake(
        key="b-at-old-w",
        name="b at the old w",
        place="L0/1 (22)",
        printed="b uses w^k",
        correct="b uses w^(k+1)",
        formulas={"b": lambda p, o, n: _b(p, o, n, o.w)},
    ),
    Mistake(
        key="lam-step-without-sigma",
        name="the step of λ without σ",
        place="L0/1 (23)",
        printed="λ = λ + η(u + Aw + by − e)",
        correct="λ = λ + ησ(u + Aw + by − e)",
        formulas={"lam": lambda p, o, n: _lam(p, o, n, o.eta)},
    ),
)
