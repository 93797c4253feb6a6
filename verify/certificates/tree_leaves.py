"""The bound at each leaf of a search tree, with every rounding error taken against it.

A conflict has multipliers μ, positive on kept and free rows and negative on lost ones, with
Σ μ_i y_i = 0. At a point of the leaf that keeps the conflict's free rows, Σ μ_i (margin_i − 1) ≥ 0.
So w'v ≥ Σμ with v = Σ μ_i y_i x_i, and ‖w‖ ≥ Σμ / ‖v‖ in the dual norm. Infeasible rows are the
case of a v that is 0 but for rounding, and need no rule of their own.

If conflict j is the first whose free rows a point keeps, the point has that norm, and loses a row
of each earlier conflict. That costs their weights, less whatever they charge a row beyond its cost.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from svmproblems import ZeroOneProblem, terms
from svmproblems.validation import Array
from svmproblems.witness_tree import TreePiece

FREE, LOST, KEPT = range(3)

_EPSILON = 2.0**-52  # twice the unit roundoff, which also covers the errors of the error terms
_TINY = 2.0**-1000  # above any sum of underflows
_HUGE = 2.0**900  # below any overflow of sums


class FlawedTreeError(Exception):
    """The tree breaks a rule, and so proves nothing."""


def _least_l1(ratios: Array) -> Array:
    return 1 / (ratios.max(axis=1) + _TINY)


def _least_l2(ratios: Array) -> Array:
    return 0.5 / (np.square(ratios).sum(axis=1) + _TINY)


_LEAST_NORM = terms.Registry[Callable[[Array], Array]]("The checker of trees")
_LEAST_NORM.implements(terms.OneNorm)(lambda _: _least_l1)
_LEAST_NORM.implements(terms.TwoNorm)(lambda _: _least_l2)


class Rows:
    """The data of the proof.

    Attributes:
        signed: y_i (x_i − centre), to half a unit in the last place. Σ μ_i y_i = 0, so no centre
            changes v; this one keeps an offset out of the rounding errors.
        costs: at most the sum over a row's copies for the first of them, and 0 for the others.
        least_norm: the norm's term, from the entries of |v| / Σμ.
    """

    def __init__(self, problem: ZeroOneProblem) -> None:
        X, y, costs = problem.X, problem.y, problem.costs
        with np.errstate(over="ignore"):
            self.signed = y[:, None] * (X - np.sort(X, axis=0)[(len(X) - 1) // 2])
        self.sizes, self.y = np.abs(self.signed), y.astype(np.int64)
        seen: dict[bytes, int] = {}
        keys = np.column_stack([X, y]) + 0.0  # −0 is 0
        first = [seen.setdefault(key.tobytes(), i) for i, key in enumerate(keys)]
        total = np.minimum(np.bincount(first, costs, len(X)), _HUGE)
        self.costs = _down(total, np.bincount(first, minlength=len(X)))
        self.least_norm = _LEAST_NORM(problem.norm_term)


def leaf_bounds(rows: Rows, sides: NDArray[np.uint8], piece: TreePiece) -> Array:
    """For each leaf, a number that no point in it has an objective below."""
    (n_leaves, m), counts, weights = sides.shape, piece.counts, piece.weights
    leaf = np.repeat(np.arange(n_leaves), counts)
    cells = np.repeat(leaf * m, piece.sizes) + piece.rows
    side = sides.ravel()[cells]
    if ((side == LOST) != (piece.multipliers < 0)).any():
        raise FlawedTreeError("a multiplier has the wrong sign for its row's side")
    if not ((weights >= 0) & (weights <= _HUGE)).all():
        raise FlawedTreeError("a conflict's weight is negative or out of range")

    # One column a conflict, and a last one for the points that lose a row of each.
    longest = int(counts.max())
    place = np.arange(len(leaf)) - (np.cumsum(counts) - counts)[leaf]
    norms, paid = np.zeros((2, n_leaves, longest + 1))
    norms[leaf, place], paid[leaf, place + 1] = _norms(rows, piece), weights
    least = (norms + np.cumsum(paid, axis=1)).min(axis=1)

    charges = np.repeat(weights, piece.sizes) * (side == FREE)
    loads = np.bincount(cells, charges, n_leaves * m)
    terms = np.bincount(cells, minlength=n_leaves * m)
    beyond = (loads * (1 + _EPSILON * (terms + 1))).reshape(n_leaves, m) - rows.costs
    excess = np.maximum(beyond, 0.0).sum(axis=1) * (1 + _EPSILON * (m + 2))
    gross = _down((sides == LOST) @ rows.costs + least, m + longest)
    return _down(gross - excess - _TINY, 0)


def _norms(rows: Rows, piece: TreePiece) -> Array:
    """For each conflict, the least norm's term of the points that keep its free rows."""
    m, d = rows.signed.shape
    starts = np.append(0, np.cumsum(piece.sizes, dtype=np.int64))

    def matrix(entries: np.ndarray) -> sparse.csr_array:
        return sparse.csr_array((entries, piece.rows, starts), shape=(len(piece.sizes), m))

    rounded = piece.multipliers.astype(float)
    absolute = matrix(np.abs(rounded))
    if (absolute @ np.ones(m) > 2.0**62).any():
        raise FlawedTreeError("a conflict's multipliers are too large to add exactly")
    whole = matrix(piece.multipliers)
    if (whole @ rows.y).any():
        raise FlawedTreeError("a conflict's multipliers do not cancel the intercept")
    gain = whole @ np.ones(m, np.int64)
    with np.errstate(all="ignore"):
        error = (absolute @ rows.sizes) * (_EPSILON * (piece.sizes[:, None] + 3.0)) + _TINY
        v = np.abs(matrix(rounded) @ rows.signed) + error
        least = rows.least_norm(v / gain[:, None])
        return np.where((gain > 0) & (least > 0), _down(np.minimum(least, _HUGE), d + 8), 0.0)


def _down(values: Array, roundings: int | NDArray[np.int64]) -> Array:
    """At most the exact value of a nonnegative result that was rounded so many times."""
    return np.maximum(values * (1 - _EPSILON * (roundings + 2)) - _TINY, 0.0)
