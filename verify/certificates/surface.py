"""The surface f(x) = ½ x'Qx + b'x + c on raw rows: its values, its gradients, their transposes.

Every map has only nonnegative constants, so applying it to absolute values gives the size of the
terms that it adds, which bounds its rounding error. Given rationals, the maps are exact.
"""

import functools
import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from svmproblems import S3VMProblem, rational
from svmproblems.validation import Array

Indices = NDArray[np.intp]
ROUNDOFF = float(np.finfo(float).eps) / 2


@functools.lru_cache(maxsize=4)
def _upper_triangle(features: int) -> tuple[Indices, ...]:
    return tuple(np.triu_indices(features))


def split(problem: S3VMProblem, w: Array) -> tuple[Array, Array, Array]:
    """(Q, b, c). Unless the surface is full, Q is just its diagonal."""
    m = problem.n_features
    in_q, b, c = w[: -m - 1], w[-m - 1 : -1], w[-1]
    if problem.surface != "full":
        return (in_q if in_q.size else np.zeros_like(b)), b, c
    rows, columns = _upper_triangle(m)
    Q = np.empty((m, m), dtype=w.dtype)
    Q[rows, columns] = Q[columns, rows] = in_q
    return Q, b, c


def join(problem: S3VMProblem, Q: Array, b: Array, c: float) -> Array:
    """The inverse of `split`."""
    if problem.surface == "full":
        Q = Q[_upper_triangle(problem.n_features)]
    return np.concatenate([[] if problem.surface == "linear" else Q, b, [c]])


def positions(problem: S3VMProblem) -> tuple[Indices, Indices]:
    """Each coefficient's (i, j), i <= j: it multiplies x_i x_j, where x_m stands for 1."""
    m = problem.n_features
    each = np.arange(m)
    in_q = _upper_triangle(m) if problem.surface == "full" else (each, each)
    first, second = (side[: problem.n_coefficients - m - 1] for side in in_q)
    return np.concatenate([first, each, [m]]), np.concatenate([second, np.full(m + 1, m)])


def times(X: Array, Q: Array) -> Array:
    """Row i is Q x_i, for Q as `split` gives it."""
    if Q.ndim == 1:
        return X * Q
    return rational.product(X, Q) if Q.dtype == object else X @ Q


def gradients(problem: S3VMProblem, w: Array, X: Array) -> Array:
    """Row i is Q x_i + b."""
    Q, b, _ = split(problem, w)
    return times(X, Q) + b


def decision_values(problem: S3VMProblem, w: Array, X: Array) -> Array:
    """f at each row."""
    Q, b, c = split(problem, w)
    return np.einsum("ij,ij->i", times(X, Q) / 2 + b, X) + c


def evaluation_error(problem: S3VMProblem) -> float:
    """A bound on the rounding of the two maps above, as a share of the size of their terms."""
    return (2 * problem.n_features + 6) * ROUNDOFF


def values_transposed(problem: S3VMProblem, weights: Array, X: Array) -> Array:
    """The gradient in w of Σ weights_i f(x_i)."""

    def part(rows: slice) -> Array:
        weighted = X[rows] * weights[rows, None]
        in_q = _gradient_in_q(problem, X[rows], weighted) / 2
        return join(problem, in_q, weighted.sum(axis=0), weights[rows].sum())

    return _sum_in_batches(part, len(X))


def gradients_transposed(problem: S3VMProblem, Y: Array, X: Array) -> Array:
    """The gradient in w of Σ Y_i'(Q x_i + b)."""

    def part(rows: slice) -> Array:
        return join(problem, _gradient_in_q(problem, X[rows], Y[rows]), Y[rows].sum(axis=0), 0.0)

    return _sum_in_batches(part, len(X))


def summation_error(rows: int) -> float:
    """A bound on the rounding of the two transposes, as a share of the size of their terms."""
    batch = _batch_size(rows)
    return (min(rows, batch) + rows // batch + 10) * ROUNDOFF


def lifted_rows(problem: S3VMProblem, X: Array, coefficients: Indices) -> Array:
    """The chosen columns of the matrix that takes w to f(X)."""
    i, j = (side[coefficients] for side in positions(problem))
    padded = with_ones(X)
    return padded[:, i] * padded[:, j] / np.where((i == j) & (j < problem.n_features), 2, 1)


def with_ones(X: Array) -> Array:
    """The rows (x, 1), in X's own kind of number."""
    return np.column_stack([X, 0 * X[:, 0] + 1])


def gram(problem: S3VMProblem, X: Array, coefficients: Indices | slice = slice(None)) -> Array:
    """The chosen rows and columns of G, for which w'Gw is the mean of ‖Qx + b‖² over these rows."""
    first, second = (side[coefficients] for side in positions(problem))
    padded = with_ones(X)
    moments = times(padded.T, padded) / len(X) if problem.surface == "full" else None
    G = np.full((len(first), len(first)), 0 * X[0, 0])
    for r in np.setdiff1d([first, second], problem.n_features):
        # Entry r of Qx + b takes each coefficient that sits in row r, times its other factor.
        in_row = np.flatnonzero((first == r) | (second == r))
        other = first[in_row] + second[in_row] - r
        G[np.ix_(in_row, in_row)] += (
            times(padded[:, other].T, padded[:, other]) / len(X)
            if moments is None
            else moments[np.ix_(other, other)]
        )
    return G


def _gradient_in_q(problem: S3VMProblem, X: Array, Y: Array) -> Array:
    """Of Σ Y_i'Q x_i. An entry off the diagonal appears in Q twice."""
    if problem.surface != "full":
        return np.einsum("ij,ij->j", X, Y)
    product = X.T @ Y
    both = product + product.T
    np.fill_diagonal(both, product.diagonal())
    return both


def _batch_size(rows: int) -> int:
    return max(256, math.isqrt(rows))


def _sum_in_batches(part: Callable[[slice], Array], rows: int) -> Array:
    """Two levels of summation make the worst rounding grow as √rows, not as rows."""
    batch = _batch_size(rows)
    total = part(slice(0, batch))
    for start in range(batch, rows, batch):
        total += part(slice(start, start + batch))
    return total
