"""Each loss of a row's shortfall s = 1 − margin, as a few numbers that the kernels read."""

import math
from typing import NamedTuple

import numpy as np

from algorithms.compiled import kernel, summing_kernel
from svmproblems import terms
from svmproblems.validation import Array

LOSSES = terms.Registry["SolverLoss"]("The fast solver")


class LossForm(NamedTuple):
    """loss(s) is the greatest m s − ½ softness m² over least ≤ m ≤ most.

    A row's multiplier μ is its cost · m. Either the softness is 0 and the loss is linear wherever
    it is not zero, or `most` is infinite and it is quadratic there.
    """

    least: float
    most: float
    softness: float


class SolverLoss:
    form: LossForm

    def __init__(self, _: terms.Loss) -> None: ...

    def saving(self, f: Array) -> Array:
        """A row's loss as class -1, less its loss as class +1."""
        raise NotImplementedError


@LOSSES.implements(terms.Hinge)
class Hinge(SolverLoss):
    form = LossForm(0.0, 1.0, 0.0)

    def saving(self, f: Array) -> Array:
        return f + f.clip(-1, 1)


@LOSSES.implements(terms.SquaredHinge)
class SquaredHinge(SolverLoss):
    form = LossForm(0.0, math.inf, 0.5)

    def saving(self, f: Array) -> Array:
        return 4 * f + np.sign(f) * np.maximum(np.abs(f) - 1, 0) ** 2


@LOSSES.implements(terms.Squares)
class Squares(SolverLoss):
    form = LossForm(-math.inf, math.inf, 0.5)

    def saving(self, f: Array) -> Array:
        return 4 * f


@kernel
def derivative(form: LossForm, s: float) -> float:
    """The m that is best at s."""
    if form.softness:
        return max(s * (1 / form.softness), form.least)
    return form.most if s > 0 else form.least


@kernel
def complementarity(form: LossForm, cost: float, s: float, mu: float) -> float:
    """How far the multiplier μ falls short of giving cost · loss(s)."""
    best = cost * derivative(form, s)
    if form.softness:
        return (best - mu) * (s - form.softness * (best + mu) / (2 * cost))
    return (best - mu) * s


@summing_kernel
def total(form: LossForm, sign: Array, cost: Array, f: Array) -> float:
    """Σ cost · loss(1 − sign · f)."""
    result = 0.0
    for i in range(len(sign)):
        s = 1 - sign[i] * f[i]
        m = derivative(form, s)
        result += cost[i] * m * (s - form.softness * m / 2)
    return result
