"""The norms of the L0/1 models, from their definitions. Each model charges ‖w‖^p / p."""

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from svmproblems import terms
from svmproblems.arithmetic import EPSILON
from svmproblems.rational import Rationals, exact, rounded
from svmproblems.validation import Array
from verify.certificates.prox import soft
from verify.certificates.zero_one_lp import RationalSimplex
from verify.certificates.zero_one_qp import RationalNearestPoints


class ExactMethod(Protocol):
    """Pivots in rationals to the least norm that keeps some rows.

    Attributes:
        x, rho: (b, w) and its multipliers, once `pivot` has returned False.
        held: rows that are then on the margin.
    """

    x: Rationals
    rho: Rationals
    held: list[int]

    def pivot(self) -> bool: ...


class JudgedNorm:
    """What the certificate needs of a norm.

    Attributes:
        symbol, equation, subject: the term, the model's number and its name, for reports.
        program: the kind of problem that a fixed pattern leaves.
        kkt, p_stationary: the equations of those conditions.
        exact_method: takes X and y with the likeliest rows to be held first, the features that
            are likely in use, and the ‖w‖ of a point that keeps the rows.
    """

    power: int
    symbol: str
    program: str
    kkt: str
    p_stationary: str
    exact_method: Callable[[Array, Array, list[int], float], ExactMethod]

    def __init__(self, term: terms.Norm) -> None:
        self.equation, self.subject = term.equation, f"the {term.model} {term.equation}"

    def size(self, w: Array) -> float:
        """‖w‖."""
        raise NotImplementedError

    def dual_size(self, magnitudes: NDArray[Any]) -> Any:
        """The dual norm or a little more, in the arithmetic of its argument."""
        raise NotImplementedError

    def gradient(self, w: Array, support: NDArray[np.bool_]) -> Array:
        """Of ‖w‖; NaN where it has a kink, if only the weights of `support` count as nonzero."""
        raise NotImplementedError

    def misfits(self, w: Array, pull: Array) -> tuple[float, float]:
        """What the KKT and the proximal equation of w miss by, as shares of the norm's term.

        `pull` is A'ρ / ‖w‖^(p − 1).
        """
        raise NotImplementedError


NORMS = terms.Registry[JudgedNorm]("The certificate")


@NORMS.implements(terms.OneNorm)
class _JudgedOneNorm(JudgedNorm):
    power, symbol, program, exact_method = 1, "‖w‖₁", "LP", RationalSimplex
    kkt, p_stationary = "(14)", "(17)"

    def size(self, w: Array) -> float:
        return float(np.abs(w).sum())

    def dual_size(self, magnitudes: NDArray[Any]) -> Any:
        return magnitudes.max()

    def gradient(self, w: Array, support: NDArray[np.bool_]) -> Array:
        return np.where(support, np.sign(w), np.nan)

    def misfits(self, w: Array, pull: Array) -> tuple[float, float]:
        share, gamma1 = np.abs(w) / self.size(w), np.abs(w).max()
        moved = soft(w + gamma1 * pull, gamma1)
        return float(share @ np.abs(np.sign(w) - pull)), share @ np.abs(w - moved) / gamma1


@NORMS.implements(terms.TwoNorm)
class _JudgedTwoNorm(JudgedNorm):
    power, symbol, program, exact_method = 2, "½‖w‖²", "QP", RationalNearestPoints
    kkt, p_stationary = "(9)", "(9)"

    def size(self, w: Array) -> float:
        return float(np.hypot.reduce(np.abs(w)))

    def dual_size(self, magnitudes: NDArray[Any]) -> Any:
        if not (largest := magnitudes.max()) > 0:
            return largest
        rounding = 1 + (int(np.count_nonzero(magnitudes)) + 4) * EPSILON
        if magnitudes.dtype == object:
            return largest * exact(self.size(rounded(magnitudes / largest)) * rounding).item()
        return largest * (self.size(magnitudes / largest) * rounding)

    def gradient(self, w: Array, support: NDArray[np.bool_]) -> Array:
        return w / (self.size(w) or 1.0)

    def misfits(self, w: Array, pull: Array) -> tuple[float, float]:
        """Both are ½‖w − A'ρ‖², which is what that equation adds to the duality gap."""
        miss = w / self.size(w) - pull
        return float(miss @ miss), float(miss @ miss)
