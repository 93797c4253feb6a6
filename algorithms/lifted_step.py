"""A `ConvexStep` as the kernels read it, and the objective of (18)."""

from typing import NamedTuple

import numpy as np

from algorithms.compiled import kernel
from algorithms.lift import Indices, Lift
from algorithms.terms import losses
from svmproblems.step import ConvexStep
from svmproblems.validation import Array


class LiftedStep(NamedTuple):
    """½ w'Gw + slope'|w| - w_bar'w + Σ cost · loss(1 - sign · g'w) + constant.

    `lift` holds one column of Z a loss, and every cost is positive.
    """

    lift: Lift
    slope: Array
    w_bar: Array
    sign: Array
    cost: Array
    loss: losses.LossForm
    constant: float = 0.0


def lifted(step: ConvexStep, rows: Lift) -> tuple[LiftedStep, Indices]:
    """The losses that cost something, and their places in the stack."""
    n = rows.Z.shape[1]
    position, (sign, cost) = np.full(n, -1), np.empty((2, n))
    if not _one_a_row(step.row, step.sign, step.cost, position, sign, cost):
        position = np.flatnonzero(step.cost > 0)
        sign, cost = step.sign[position], step.cost[position]
        rows = rows._replace(Z=rows.Z.take(step.row[position], axis=1))
    # Numba would compile every kernel a second time for read-only arrays.
    slope, w_bar, form = step.slope.copy(), step.w_bar.copy(), losses.LOSSES(step.loss).form
    return LiftedStep(rows, slope, w_bar, sign, cost, form), position


@kernel
def _one_a_row(
    row: Indices, signs: Array, costs: Array, position: Indices, sign: Array, cost: Array
) -> bool:
    """If each row has just one loss that costs something, so that Z needs no copy, list them."""
    count = 0
    for k in range(len(row)):
        position[row[k]] = k if costs[k] > 0 else position[row[k]]
        count += costs[k] > 0
    for i in range(len(position)):
        if count != len(position) or position[i] < 0:
            return False
        sign[i], cost[i] = signs[position[i]], costs[position[i]]
    return True


@kernel
def objective(step: LiftedStep, w: Array, f: Array, margin_cost: float) -> float:
    """(18) at w, given f on each of the step's rows, and ½ w'Gw."""
    total = step.constant + margin_cost + losses.total(step.loss, step.sign, step.cost, f)
    for j in range(len(w)):
        total += (step.slope[j] - (step.w_bar[j] if w[j] > 0 else -step.w_bar[j])) * abs(w[j])
    return total
