"""A problem as the kernels see it, and the way back to its own units."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from svmproblems import ZeroOneProblem, arithmetic, memory, terms
from svmproblems.errors import TooLargeError
from svmproblems.validation import Array

Indices = NDArray[np.int64]
Index = int | np.int64  # a NumPy scalar in place of a literal saves Numba a compilation

MOST_FEATURES = 1000
WINDOW = 1024
"""A violated row is sought among this many at a time."""
_IS_SQUARED = terms.Registry[bool]("The search over rows")
_IS_SQUARED.implements(terms.OneNorm)(lambda _: False)
_IS_SQUARED.implements(terms.TwoNorm)(lambda _: True)


class System(NamedTuple):
    """What a kernel reads. A point x is (w, b), and row i's margin is A[i] @ x.

    Attributes:
        A, columns: the rows and their transpose, padded with zeros to a multiple of four columns.
        lengths: the rows' Euclidean norms.
        penalty: one an entry of x, with 0 for b. The norm is that of penalty * x.
        limits: for ℓ1, the bounds on the coefficients' multipliers: `penalty`, or a little less.
        squared: ½‖·‖² if true, else ‖·‖₁.
        margins: scratch, one a row.
        work: one entry, which counts the arithmetic done, in units of about 0.1 ns.
    """

    A: Array
    columns: Array
    lengths: Array
    costs: Array
    penalty: Array
    limits: Array
    squared: bool
    margins: Array
    work: Indices


class Frame:
    """Centred and scaled columns, with the scales moved into the penalty, and equal rows merged.

    Attributes:
        system: for the kernels.
        index: for each of its rows, the first row of X that it stands for.
        position: for each row of X, the system's row.
    """

    def __init__(self, problem: ZeroOneProblem) -> None:
        X, y, costs, squared = problem.X, problem.y, problem.costs, _IS_SQUARED(problem.norm_term)
        if (d := X.shape[1]) > MOST_FEATURES:
            raise TooLargeError(
                f"this search takes at most {MOST_FEATURES:,} features, not {d:,}: select some"
            )
        memory.require(120.0 * (X.size + 8 * len(X)), "this search", "use fewer rows")
        self._X, self._y, self._costs = X, y, costs
        _, first, group = np.unique(
            np.column_stack([X, y]) + 0.0, axis=0, return_index=True, return_inverse=True
        )
        order = np.random.default_rng(0).permutation(len(first))  # so that windows are samples
        self.index, self.position = first[order], np.argsort(order)[group.ravel()]
        # Medians, because the 0/1 loss is meant for data with outliers.
        self._centre = np.quantile(X, 0.5, axis=0, method="lower")
        halves = X[self.index] / 2 - self._centre / 2  # a difference may overflow
        distances = np.sort(np.abs(halves), axis=0)
        typical = len(first) - 1 - np.count_nonzero(distances, axis=0) // 2  # of those that differ
        # No affordable weight makes anything of a smaller distance, such as a tie up to rounding.
        faint = (2 * costs.sum()) ** (-0.5 if squared else -1.0)
        size = np.maximum(distances[typical, np.arange(d)], 1e-30 * distances[-1])
        size = np.maximum(size, np.minimum(faint, distances[-1]))
        self._scale = np.ldexp(1.0, np.clip(np.frexp(size)[1] + 1, -400, 1000))
        A = np.zeros((len(first), (d + 4) // 4 * 4))
        A[:, :d], A[:, d] = halves / (self._scale / 2), 1.0
        A *= y[self.index, None]
        penalty = np.append(1 / self._scale, 0.0)
        self.system = System(
            A,
            np.ascontiguousarray(A.T),
            np.linalg.norm(A, axis=1),
            np.bincount(self.position, costs).astype(float),
            penalty,
            penalty,
            squared,
            np.zeros(len(A)),
            np.zeros(1, np.int64),
        )

    def point(self, coefficients: Array) -> Array:
        """(w, b) as a point of the system."""
        w, x = coefficients[:-1], np.zeros(self.system.A.shape[1])
        x[: len(w)] = w * self._scale
        x[len(w)] = arithmetic.affine(self._centre[None], w, coefficients[-1])[0][0]
        return x

    def coefficients(self, x: Array) -> Array:
        """A point of the system as (w, b)."""
        d = len(self._scale)
        return arithmetic.with_intercept(x[:d] / self._scale, self._centre, x[d])

    def answer(self, x: Array) -> tuple[Array, float]:
        """(w, b), stretched until its rows on the margin are surely kept, and its objective."""
        if not x[: len(self._scale)].any():
            x = np.sign(x)
        best, least = x, math.inf
        wanted = self._costs[(self.system.A @ x < 1 - 1e-7)[self.position]].sum()
        for stretch in (0.0, *np.logspace(-13, -1, 13)):
            coefficients = self.coefficients(x * (1 + stretch))
            norm, lost = self._recount(coefficients)
            if norm + lost < least or not stretch:
                best, least = coefficients, norm + lost
            if lost <= wanted:
                break
        return best, least

    def _recount(self, coefficients: Array) -> tuple[float, float]:
        """The norm's term, and the cost of the rows that may have a margin below 1."""
        w, b = coefficients[:-1], coefficients[-1]
        f, error = arithmetic.affine(self._X, w, b) if w.any() else (b, 0.0)
        norm = w @ w / 2 if self.system.squared else np.abs(w).sum()
        return float(norm), float(self._costs[~(self._y * f - 1 >= error)].sum())
