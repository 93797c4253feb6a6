"""What the L0/1 solvers need to know of each norm."""

from typing import Any

import numpy as np

from svmproblems import terms
from svmproblems.validation import Array
from svmproblems.zero_one_records import TwoNormState, ZeroOneState


class Regulariser:
    """‖w‖^power / power, where ‖·‖ is `size`, and its part in the ADMM."""

    power: int

    def __init__(self, _: terms.Norm) -> None: ...

    def value(self, w: Array) -> float:
        with np.errstate(over="ignore"):
            return float((np.abs(w) ** self.power).sum() / self.power)

    def size(self, w: Array) -> float:
        raise NotImplementedError

    def dual_size(self, v: Array) -> float:
        raise NotImplementedError

    def start(self, w: Array, **fields: Any) -> ZeroOneState:
        """The ADMM's first state."""
        raise NotImplementedError

    def most_iterations(self, rows: int) -> int:
        """Of the ADMM by default, however cheap they are."""
        raise NotImplementedError

    def ridge(self, sigma: float) -> float:
        """What the w update adds to the diagonal of A_T'A_T."""
        raise NotImplementedError

    def misfits(self, state: ZeroOneState, pull: Array, weight: float) -> tuple[float, ...]:
        """The residuals `copy`, `dual` and `prox` of w. `pull` is A'λ, and `weight` about ‖w‖."""
        raise NotImplementedError

    def multiplier_unit(self, unit: float, weight: float) -> float:
        """What λ is measured in. `unit` is the least weight that matters."""
        raise NotImplementedError


REGULARISERS = terms.Registry[Regulariser]("The L0/1 solver")


@REGULARISERS.implements(terms.OneNorm)
class _SumOfMagnitudes(Regulariser):
    power = 1

    def size(self, w: Array) -> float:
        return self.value(w)

    def dual_size(self, v: Array) -> float:
        return float(np.abs(v).max())

    def start(self, w: Array, **fields: Any) -> ZeroOneState:
        return ZeroOneState(w=w, z=w.copy(), v=np.zeros_like(w), **fields)

    def most_iterations(self, rows: int) -> int:
        return 200_000

    def ridge(self, sigma: float) -> float:
        return 1.0

    def misfits(self, state: ZeroOneState, pull: Array, weight: float) -> tuple[float, ...]:
        z, lam1 = state.z, state.sigma * state.v
        prox = np.maximum(self.dual_size(lam1) - 1, self.size(np.abs(z) + lam1 * z) / weight)
        return self.size(z - state.w) / weight, self.dual_size(pull - lam1), prox

    def multiplier_unit(self, unit: float, weight: float) -> float:
        return unit


@REGULARISERS.implements(terms.TwoNorm)
class _HalfSquare(Regulariser):
    power = 2

    def size(self, w: Array) -> float:
        with np.errstate(over="ignore"):
            return float(np.hypot.reduce(np.abs(w)))

    def dual_size(self, v: Array) -> float:
        return self.size(v)

    def start(self, w: Array, **fields: Any) -> ZeroOneState:
        return TwoNormState(w=w, **fields)

    def most_iterations(self, rows: int) -> int:
        """A longer run creeps: w and b take turns, and each turn moves them by about 1/σ."""
        return int(np.clip(5 * rows, 4_000, 15_000))

    def ridge(self, sigma: float) -> float:
        return 1 / sigma

    def misfits(self, state: ZeroOneState, pull: Array, weight: float) -> tuple[float, ...]:
        return 0.0, self.size(state.w + pull) / weight, 0.0

    def multiplier_unit(self, unit: float, weight: float) -> float:
        return weight * weight
