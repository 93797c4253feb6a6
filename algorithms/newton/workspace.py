"""Everything that the fast solver keeps between its rounds, allocated once."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from algorithms.lift import ROW_BLOCK, Indices, Sizes
from algorithms.lifted_step import LiftedStep
from svmproblems.validation import Array

PROGRESS = np.dtype(
    [
        ("sigma", "f8"),
        ("ridge", "f8"),  # added to the Hessian's diagonal, relative to it
        ("error", "f8"),  # the relative error after the last round
        ("best_error", "f8"),
        ("objective", "f8"),  # at the best point
        ("lowest", "f8"),  # the lowest objective seen
        ("gap", "f8"),  # at the last multiplier update
        ("size", "i8"),  # the length of the free list
        ("rounds", "i8"),
        ("idle", "i8"),  # rounds since anything improved
        ("updates", "i8"),  # of the multipliers
        ("factored", "?"),  # R matches the free list, the zones and sigma
        ("settled", "?"),  # w minimises the Lagrangian over the free list
        ("warm", "?"),  # w and the multipliers began as a guess
        ("started", "?"),
        ("finished", "?"),
    ]
)


class NewtonWorkspace(NamedTuple):
    progress: NDArray[np.void]
    # An entry a coefficient.
    w: Array
    best_w: Array
    gradient: Array  # of the smooth part
    direction: Array  # Newton's step, spread over all coefficients
    urge: Array  # how badly a zero coefficient wants to move
    norm: Array  # the typical size of its lifted column
    stiffness: Array  # about the root of its diagonal entry of G
    place: Indices  # in the free list, or -1
    # An entry a free coefficient, in the order of R.
    free: Indices
    side: Array  # the sign that it keeps; 0 once it has returned to zero
    g: Array  # the gradient, penalty included
    step: Array
    scratch: Array
    kept: Indices
    # An entry a row. Its multiplier sign · μ is t clipped to [low, high].
    t: Array
    low: Array
    high: Array
    bend: Array  # t falls by sigma times this as f rises; 1 for a hinge
    multiplier: Array
    best_multiplier: Array
    f: Array  # as last measured
    row_scratch: Array
    zone: NDArray[np.int8]  # -1 below low, +1 above high, 0 between: on a hinge's margin
    chosen: Indices
    knots: Array
    bends: Array
    # The Hessian's factor, and a block of lifted rows.
    R: Array
    block: Array


def matrices(capacity: int, rows: int) -> tuple[Array, Array]:
    # An odd number of cache lines a row keeps the rows of R from evicting each other.
    stride = 16 * math.ceil(capacity / 16) + 8
    return np.empty((capacity, stride)), np.empty((capacity, min(rows, ROW_BLOCK)))


def allocate(problem: LiftedStep, sizes: Sizes, capacity: int) -> NewtonWorkspace:
    d, n = len(problem.slope), len(problem.sign)
    w, best_w, gradient, direction, urge, side, g, step, scratch = np.zeros((9, d))
    place, free, kept = np.empty((3, d), dtype=np.int64)
    t, low, high, bend, multiplier, best_multiplier, f, row_scratch = np.zeros((8, n))
    knots, bends = np.empty((2, 2 * n))
    return NewtonWorkspace(
        np.zeros(1, PROGRESS), w, best_w, gradient, direction, urge, *sizes, place,
        free, side, g, step, scratch, kept,
        t, low, high, bend, multiplier, best_multiplier, f, row_scratch,
        np.zeros(n, dtype=np.int8), np.empty(n + 1, dtype=np.int64), knots, bends,
        *matrices(capacity, n),
    )  # fmt: skip
