"""The losses, from their definitions. s = 1 − margin is a row's shortfall.

Each is also  cost · loss = max over low <= μ <= high of μs − ½ softness μ²,  which gives the bound.
"""

from typing import Protocol

import numpy as np

from svmproblems import terms
from svmproblems.step import ConvexStep
from svmproblems.validation import Array


class JudgedLoss(Protocol):
    softness: float
    """For a cost of 1. It is 0 only for a loss with a kink at the margin."""

    def value(self, shortfall: Array, slack: Array) -> Array:
        """The loss at its largest within `slack` of each shortfall, or for a negative slack at its
        least. Exact on rationals."""

    def saving(self, f: Array) -> Array:
        """The loss at the margin −f less that at f, with no cancellation."""

    def multiplier_range(self, cost: Array) -> tuple[Array, Array]:
        """(low, high), which holds 0."""


LOSSES = terms.Registry[JudgedLoss]("The certificate")


@LOSSES.implements(terms.Hinge)
class Hinge:
    softness = 0.0

    def __init__(self, _: terms.Loss) -> None: ...

    def value(self, shortfall: Array, slack: Array) -> Array:
        return np.maximum(shortfall + slack, 0)

    def saving(self, f: Array) -> Array:
        return f + f.clip(-1, 1)

    def multiplier_range(self, cost: Array) -> tuple[Array, Array]:
        return np.zeros_like(cost), cost


@LOSSES.implements(terms.SquaredHinge)
class SquaredHinge:
    softness = 0.5

    def __init__(self, _: terms.Loss) -> None: ...

    def value(self, shortfall: Array, slack: Array) -> Array:
        return np.maximum(shortfall + slack, 0) ** 2

    def saving(self, f: Array) -> Array:
        return np.where(np.abs(f) < 1, 4 * f, np.sign(f) * (1 + np.abs(f)) ** 2)

    def multiplier_range(self, cost: Array) -> tuple[Array, Array]:
        return np.zeros_like(cost), np.where(cost > 0, np.inf, 0.0)


@LOSSES.implements(terms.Squares)
class Squares:
    softness = 0.5

    def __init__(self, _: terms.Loss) -> None: ...

    def value(self, shortfall: Array, slack: Array) -> Array:
        return np.maximum(np.abs(shortfall) + slack, 0) ** 2

    def saving(self, f: Array) -> Array:
        return 4 * f

    def multiplier_range(self, cost: Array) -> tuple[Array, Array]:
        return np.where(cost > 0, -np.inf, 0.0), np.where(cost > 0, np.inf, 0.0)


def conjugate(step: ConvexStep) -> tuple[Array, Array, Array]:
    """low, high and softness for each stacked loss."""
    loss = LOSSES(step.loss)
    softness = loss.softness / np.where(step.cost > 0, step.cost, np.inf)
    return *loss.multiplier_range(step.cost), softness
