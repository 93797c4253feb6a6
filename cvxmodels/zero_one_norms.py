"""The norms of the L0/1 models in CVXPY, and the solvers that suit each."""

from collections.abc import Callable

import cvxpy as cp
import numpy as np

from svmproblems import ZeroOneProblem, terms
from svmproblems.validation import Array

_LEEWAY = 1e-8


class NormModel:
    """‖w‖^power / power in CVXPY.

    Attributes:
        solver: the one that is surest on these programs.
        unsuited: those that hang on them, run to their limit or give no multipliers.
        mixed_integer_solver: one that also takes binary variables.
        noise: how far those two may overstate a bound, where the dearest row costs 1.
        metric: SciPy's name for the distance in the dual norm.
    """

    power: int
    solver: str
    unsuited: tuple[str, ...]
    mixed_integer_solver: str
    noise: float
    metric: str

    def __init__(self, _: terms.Norm) -> None: ...

    def weights(self, count: int) -> tuple[cp.Expression, Callable[[Array], cp.Expression]]:
        """New variables w, and the term of (prices * w) as a function of the prices."""
        raise NotImplementedError

    def subgradients(self, pull: cp.Expression, known: Array) -> list[cp.Constraint]:
        """What keeps A'ρ optimal, for a ρ with the same sum as one whose A'ρ is `known`."""
        raise NotImplementedError

    def value(self, w: Array) -> float:
        with np.errstate(over="ignore"):
            return float(np.sum(np.abs(w) ** self.power) / self.power)

    def radius(self, value: Array | float) -> Array:
        """The ‖w‖ whose term has this value."""
        return (self.power * np.maximum(value, 0)) ** (1 / self.power)


NORM_MODELS = terms.Registry[NormModel]("CVXPY's L0/1 model")


@NORM_MODELS.implements(terms.OneNorm)
class _OneNormModel(NormModel):
    power, noise, metric = 1, 0.0, "chebyshev"
    solver, unsuited, mixed_integer_solver = "HIGHS", ("OSQP",), "HIGHS"

    def weights(self, count: int) -> tuple[cp.Expression, Callable[[Array], cp.Expression]]:
        plus, minus = (cp.Variable(count, nonneg=True) for _ in range(2))
        return plus - minus, lambda prices: prices @ (plus + minus)

    def subgradients(self, pull: cp.Expression, known: Array) -> list[cp.Constraint]:
        return [pull <= 1, pull >= -1]


@NORM_MODELS.implements(terms.TwoNorm)
class _TwoNormModel(NormModel):
    power, noise, metric = 2, 1e-9, "euclidean"
    solver, unsuited, mixed_integer_solver = "CLARABEL", ("HIGHS", "SCIP"), "SCIP"

    def weights(self, count: int) -> tuple[cp.Expression, Callable[[Array], cp.Expression]]:
        w = cp.Variable(count)
        return w, lambda prices: cp.sum(cp.square(cp.multiply(prices, w))) / 2

    def subgradients(self, pull: cp.Expression, known: Array) -> list[cp.Constraint]:
        miss = (pull - known) / (np.abs(known).max() or 1.0)
        return [miss <= _LEEWAY, miss >= -_LEEWAY]


def norm_of(problem: ZeroOneProblem) -> NormModel:
    return NORM_MODELS(problem.norm_term)
