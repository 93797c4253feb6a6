"""The paper's lifted matrices, applied without being formed.

With x̃ = (x, 1), entry j of a lifted row g_x is scale_j · x̃[p_j] · x̃[q_j]. Row r of the matrix
[Q b] holds the coefficients slots[r], and ½ w'Gw adds up ½ w[slots[r]]' S w[slots[r]] over r,
where S is the second moment of the matching entries of x̃.
"""

import functools
import math
from typing import NamedTuple, TypeAlias

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from algorithms.blas import add_outer, axpy
from algorithms.compiled import kernel, summing_kernel
from svmproblems import InputError, S3VMProblem
from svmproblems.problems import Surface, coefficient_count
from svmproblems.validation import Array

Indices: TypeAlias = NDArray[np.int64]
Mask: TypeAlias = NDArray[np.bool_]

EPSILON = 2.0**-52
# Rows are taken in blocks that stay in the fastest cache.
_BLOCK = 1024
# Lifted rows enter a Hessian this many at a time.
ROW_BLOCK = 256
_LARGEST_FEATURE = 1e60
_MOST_CANCELLATION = 1e5


class Lift(NamedTuple):
    """Z is (features + 1, rows) and holds each x̃ as a column; the rest is described above."""

    Z: Array
    p: Indices
    q: Indices
    scale: Array
    slots: Indices
    moments: Array


@functools.lru_cache(maxsize=8)
def layout(m: int, surface: Surface) -> tuple[Indices, Indices, Array, Indices]:
    """p, q, scale and slots for m features."""
    each = np.arange(m)
    if surface == "full":
        p, q = np.triu_indices(m)
    else:
        p = q = each if surface == "diagonal" else each[:0]
    scale = np.concatenate([np.where(p == q, 0.5, 1.0), np.ones(m + 1)])
    slots = np.empty((m, {"full": m + 1, "diagonal": 2, "linear": 1}[surface]), dtype=np.int64)
    if surface == "full":
        slots[p, q] = slots[q, p] = np.arange(len(p))
    else:
        slots[:, 0] = each
    slots[:, -1] = len(p) + each
    return np.concatenate([p, each, [m]]), np.concatenate([q, np.full(m + 1, m)]), scale, slots


def lift(problem: S3VMProblem) -> Lift:
    """All rows, the labeled ones first."""
    m, n = problem.n_features, problem.n_rows
    problem.require_memory(16 * n * (m + 1), "the model")
    Z = np.empty((m + 1, n))
    Z[:m, : problem.n_labeled] = problem.X_labeled.T
    Z[:m, problem.n_labeled :] = problem.X_unlabeled.T
    Z[m] = 1.0
    if max(Z.max(), -Z.min()) > _LARGEST_FEATURE:
        raise InputError(f"features beyond {_LARGEST_FEATURE:g} overflow: standardise the columns")
    if problem.surface == "full":
        moments = (Z @ Z.T / n)[None]
    elif problem.surface == "diagonal":
        moments = np.ones((m, 2, 2))
        moments[:, 0, 0] = np.einsum("ij,ij->i", Z[:m], Z[:m]) / n
        moments[:, 0, 1] = moments[:, 1, 0] = Z[:m].mean(axis=1)
    else:
        moments = np.ones((1, 1, 1))
    return Lift(Z, *layout(m, problem.surface), moments)


class Sizes(NamedTuple):
    norm: Array
    stiffness: Array


def sizes(rows: Lift) -> Sizes:
    """What a unit of each coefficient does to f, and to f's gradient."""
    rms = np.sqrt(np.einsum("ij,ij->i", rows.Z, rows.Z) / rows.Z.shape[1])
    left, right = rms[rows.p], rms[rows.q]
    stiffness = np.maximum(left, right)
    stiffness[-len(rms) :] = 1.0  # b
    stiffness[-1] = 0.0  # c
    return Sizes(rows.scale * left * right, stiffness)


@kernel
def values(rows: Lift, w: Array, out: Array) -> None:
    """out_i = f(x_i) = g_i'w."""
    for start in range(0, len(out), _BLOCK):
        f = out[start : start + _BLOCK]
        for i in range(len(f)):
            f[i] = 0.0
        for j in range(len(w)):
            if w[j] != 0:
                left, right = rows.Z[rows.p[j], start:], rows.Z[rows.q[j], start:]
                weight = w[j] * rows.scale[j]
                for i in range(len(f)):
                    f[i] += weight * left[i] * right[i]


@summing_kernel
def subtract_adjoint(rows: Lift, weights: Array, out: Array) -> None:
    """out -= Σ weights_i g_i."""
    for start in range(0, len(weights), _BLOCK):
        part = weights[start : start + _BLOCK]
        for j in range(len(out)):
            left, right = rows.Z[rows.p[j], start:], rows.Z[rows.q[j], start:]
            total = 0.0
            for i in range(len(part)):
                total += part[i] * left[i] * right[i]
            out[j] -= rows.scale[j] * total


@kernel
def add_outer_products(
    rows: Lift, chosen: Indices, factor: float, weights: Array, coefficients: Indices, old: int,
    H: Array, block: Array, roots: Array,
) -> None:  # fmt: skip
    """Add factor · Σ weights_i g_i g_i' over the chosen rows to H's upper triangle, from column
    `old` on. H has a row for each of `coefficients`; `block` and `roots` are scratch."""
    for start in range(0, len(chosen), block.shape[1]):
        part = chosen[start : start + block.shape[1]]
        for b in range(len(part)):
            roots[b] = math.sqrt(weights[part[b]])
        for a in range(len(coefficients)):
            j, lifted = coefficients[a], block[a]
            left, right, scale = rows.Z[rows.p[j]], rows.Z[rows.q[j]], rows.scale[j]
            for b in range(len(part)):
                row = np.uint64(part[b])  # unsigned: no test for wrap-around
                lifted[b] = scale * left[row] * right[row] * roots[b]
        add_outer(H, old, len(coefficients), factor, block, len(part))


@kernel
def gram_product(rows: Lift, w: Array, out: Array, scratch: Array) -> None:
    """out = Gw. `scratch` is as long as a row of slots."""
    for j in range(len(out)):
        out[j] = 0.0
    for r in range(len(rows.slots)):
        slots, S = rows.slots[r], rows.moments[r % len(rows.moments)]
        for a in range(len(slots)):
            scratch[a] = 0.0
        for a in range(len(slots)):
            if w[slots[a]] != 0:
                axpy(w[slots[a]], S[a], scratch)
        for a in range(len(slots)):
            out[slots[a]] += scratch[a]


def gram(rows: Lift) -> scipy.sparse.coo_array:
    """G itself, for those who must factor it."""
    shape = (*rows.slots.shape, rows.slots.shape[1])
    entries, i, j = (
        np.broadcast_to(part, shape).ravel()
        for part in (rows.moments, rows.slots[:, :, None], rows.slots[:, None, :])
    )
    return scipy.sparse.coo_array((entries, (i, j)), shape=(len(rows.p),) * 2)


def columns(rows: Lift, Z: Array) -> Array:
    """The lifted rows g_x themselves, one for each column x̃ of Z."""
    return Z[rows.p] * Z[rows.q] * rows.scale[:, None]


@kernel
def quadratic_form(rows: Lift, w: Array) -> tuple[float, float]:
    """½ w'Gw from the moments, and the sum of the sizes of its terms."""
    total = size = 0.0
    for r in range(len(rows.slots)):
        slots, S = rows.slots[r], rows.moments[r % len(rows.moments)]
        for a in range(len(slots)):
            if w[slots[a]] != 0:
                for b in range(len(slots)):
                    term = w[slots[a]] * S[a, b] * w[slots[b]]
                    total, size = total + term, size + abs(term)
    return total / 2, size / 2


def margin_cost(rows: Lift, w: Array) -> float:
    """½ w'Gw, where `rows` are all the rows. Where the moments cancel, it takes each gradient."""
    total, size = quadratic_form(rows, w)
    if not size > _MOST_CANCELLATION * total:
        return total
    W, Z = w[rows.slots], rows.Z
    gradients = W @ Z if W.shape[1] == len(Z) else W[:, :1] * Z[:-1] + W[:, 1:]
    return float(np.vdot(gradients, gradients)) / (2 * Z.shape[1])


def unpack(problem: S3VMProblem, w: Array) -> tuple[Array, Array, float]:
    """The surface (Q, b, c) that w stands for."""
    m = problem.n_features
    p, q, _, _ = layout(m, problem.surface)
    Q = np.zeros((m, m))
    Q[p[: -m - 1], q[: -m - 1]] = Q[q[: -m - 1], p[: -m - 1]] = w[: -m - 1]
    return Q, np.array(w[-m - 1 : -1]), float(w[-1])


def decision_values(problem: S3VMProblem, w: Array, X: Array) -> Array:
    """f at each row of X, which is (any number, features)."""
    m = problem.n_features
    if np.shape(X)[1:] != (m,) or np.shape(w) != (coefficient_count(m, problem.surface),):
        raise InputError(f"expected {m} features and {problem.n_coefficients} coefficients")
    Z = np.ones((m + 1, len(X)))
    Z[:m] = np.transpose(X)
    f = np.empty(len(X))
    values(Lift(Z, *layout(m, problem.surface), np.ones((1, 1, 1))), np.array(w, dtype=float), f)
    return f
