"""One step's subproblem (18) as CVXPY code that a student can read and run."""

import numpy as np

from svmproblems import Subproblem

_HEAD = """\
Q, b, c = cp.Variable((2, 2), symmetric=True), cp.Variable(2), cp.Variable()
w = cp.hstack([Q[0, 0], Q[0, 1], Q[1, 1], b[0], b[1], c])
f = lambda X: cp.sum(cp.multiply(X @ Q, X), axis=1) / 2 + X @ b + c
cost = cp.sum_squares(X @ Q + cp.outer(np.ones({rows}), b)) / (2 * {rows})  # ½ w'Gw, on all rows
cost += {lam1:g} * cp.norm1(w) - np.array([{w_bar}]) @ w  # λ₁‖w‖₁, less the tangent of h
cost += {c1:g} * cp.sum(cp.pos(1 - cp.multiply(y, f(X_labeled))))  # {labeled} labeled rows"""
_HINGE = "cost += {c2:g} * cp.sum(cp.pos(1 {sign} f(X_{side})))  # {count} rows guessed {name}"
_SOLVE = 'cp.Problem(cp.Minimize(cost)).solve(solver="CLARABEL")'


def statement(sub: Subproblem) -> str:
    """For two features. X_positive and X_negative are the unlabeled rows on each side."""
    problem = sub.problem
    head = _HEAD.format(
        rows=problem.n_rows,
        labeled=problem.n_labeled,
        lam1=problem.lam1,
        c1=problem.c1,
        w_bar=", ".join(f"{slope + 0:g}" for slope in sub.w_bar),
    )
    kinds = (("-", "positive", "+1", sub.eta_bar), ("+", "negative", "−1", sub.gamma_bar))
    hinges = [
        _HINGE.format(c2=problem.c2, sign=sign, side=side, count=count, name=name)
        for sign, side, name, slopes in kinds
        if (count := np.count_nonzero(slopes))
    ]
    return "\n".join([head, *hinges, _SOLVE])
