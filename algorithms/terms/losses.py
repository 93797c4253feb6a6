"""Each loss of a row's shortfall s = 1 − margin, as a few numbers that the kernels read."""

from typing import NamedTuple

from algorithms.compiled import kernel, summing_kernel
from svmproblems import terms
from svmproblems.validation import Array

LOSSES = terms.Registry["SolverLoss"]("The fast solver")


class LossForm(NamedTuple):
    """loss(s) is the greatest m s over least ≤ m ≤ most. A row's multiplier μ is its cost · m."""

    least: float
    most: float


class SolverLoss:
    form: LossForm

    def __init__(self, _: terms.Loss) -> None: ...

    def saving(self, f: Array) -> Array:
        """A row's loss as class -1, less its loss as class +1."""
        raise NotImplementedError


@LOSSES.implements(terms.Hinge)
class Hinge(SolverLoss):
    form = LossForm(0.0, 1.0)

    def saving(self, f: Array) -> Array:
        return f + f.clip(-1, 1)


@kernel
def derivative(form: LossForm, s: float) -> float:
    """The m that is best at s."""
    return form.most if s > 0 else form.least


@kernel
def complementarity(form: LossForm, cost: float, s: float, mu: float) -> float:
    """How far the multiplier μ falls short of giving cost · loss(s). With μ = 0, that is all."""
    return (cost * derivative(form, s) - mu) * s


@summing_kernel
def total(form: LossForm, sign: Array, cost: Array, f: Array) -> float:
    """Σ cost · loss(1 − sign · f)."""
    result = 0.0
    for i in range(len(sign)):
        result += complementarity(form, cost[i], 1 - sign[i] * f[i], 0.0)
    return result
