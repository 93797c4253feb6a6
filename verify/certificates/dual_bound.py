"""A lower bound on (18) from any multipliers, in doubles with their rounding enclosed.

Take μ in the losses' range, and a matrix Y that stands for the gradients Qx_i + b. M takes w to its
gradients, so that G = M'M (means over the rows). Let h = A'μ − M'Y. For every w,

    (18) >= Σ (μ − ½ softness μ²) − ½‖Y‖² + ½‖Mw − Y‖² + Σ_j (λ1|w_j| − w̄_j w_j − h_j w_j).

The last sum is nonnegative if h lies in the box [−λ1 − w̄, λ1 − w̄]. Whatever may lie outside,
rounding included, is paid for through |w_j| <= κ_j ‖Mw‖. Where no κ is proved there is no bound.
"""

import math
from dataclasses import dataclass

import numpy as np

from svmproblems import Subproblem
from svmproblems.validation import Array
from verify.certificates import surface
from verify.certificates.curvature import Curvature
from verify.certificates.losses import conjugate
from verify.certificates.s3vm import by_row, margins

# Far more than all the products in one h_j can lose by underflow.
_UNDERFLOW = 1e-290


@dataclass(frozen=True, eq=False)
class DualPoint:
    """(μ, Y) with its h.

    Attributes:
        v: a point whose gradients are Y, but for rounding. The bound does not read it.
        rounding: a bound on the error of each h_j.
        lever: how far each h_j can move when c's row is moved by 1, by shrinking its heavier side.
    """

    mu: Array
    Y: Array
    v: Array
    h: Array
    rounding: Array
    lever: Array


class Dual:
    """The dual of one subproblem."""

    def __init__(self, sub: Subproblem, curvature: Curvature) -> None:
        self.problem, self.curvature, self.X = sub.problem, curvature, curvature.X
        self.step = step = sub.step
        self.low, self.high, self.softness = conjugate(step)
        self.floor, self.ceiling = -step.slope - step.w_bar, step.slope - step.w_bar
        self._underflow = _UNDERFLOW * self._reads_the_rows()

    def _reads_the_rows(self) -> Array:
        """False for the coefficients that only multiply columns of zeros, whose h_j is exact."""
        first, second = surface.positions(self.problem)
        nonzero = np.append(self.X.any(axis=0), True)
        return np.asarray(nonzero[first] | nonzero[second])

    def shortfall(self, w: Array) -> Array:
        return 1 - margins(self.step, surface.decision_values(self.problem, w, self.X))

    def point(self, mu: Array, Y: Array, v: Array) -> DualPoint:
        """Clip μ into its range, and evaluate h from the raw rows."""
        problem, step, X = self.problem, self.step, self.X
        mu = np.clip(mu, self.low, self.high)
        h = surface.values_transposed(problem, by_row(step, step.sign * mu), X)
        h -= surface.gradients_transposed(problem, Y, X) / len(X)
        pull = surface.values_transposed(problem, by_row(step, np.abs(mu)), np.abs(X))
        terms = pull + surface.gradients_transposed(problem, np.abs(Y), np.abs(X)) / len(X)
        rounding = surface.summation_error(len(X)) * terms + self._underflow
        return DualPoint(mu, Y, v, h, rounding, 2.01 * pull / (pull[-1] or 1.0))

    def bound(self, point: DualPoint) -> float:
        """A number that the optimum is not below; 0, which always is one, if nothing better."""
        total, norm = point.mu.sum(), np.sqrt(np.square(point.Y).sum() / len(point.Y))
        size, soft = np.abs(point.mu).sum(), (self.softness * np.square(point.mu)).sum()
        above, below = point.h + point.rounding, point.h - point.rounding
        # With c's row at 0, h is orthogonal to G's null space, along which f is constant. So with
        # no penalty, the last sum is the same at all points that have the same gradients.
        penalised = self.floor.any() or self.ceiling.any()
        kappa = self.curvature.reach if penalised else self.curvature.reach_of_a_representative

        def shrunk_by(theta: float) -> float:
            """The box holds 0, so θ(μ, Y) is inside it wherever the box has room."""
            outside = np.maximum(theta * above - self.ceiling, self.floor - theta * below)
            # An excess in c's row is removed by shrinking the μ on that side by that much in all.
            in_c = np.maximum(outside[-1], 0)
            outside = (outside + in_c * point.lever)[:-1].clip(0)
            paid = np.flatnonzero(outside)
            cost = np.square(theta * norm + outside[paid] @ kappa[paid]) / 2
            cost += theta**2 * soft / 2
            value = theta * total - in_c - cost - 256 * surface.ROUNDOFF * (size + cost)
            return float(value) if math.isfinite(value) else 0.0

        return max(0.0, *(shrunk_by(theta) for theta in self._shrinkages(above, below)))

    def _shrinkages(self, above: Array, below: Array) -> list[float]:
        """1, and for each decade the largest θ that brings in all that are out by less."""
        out_above, out_below = above > self.ceiling, below < self.floor
        needed = np.concatenate(
            [self.ceiling[out_above] / above[out_above], self.floor[out_below] / below[out_below]]
        )
        thetas = {needed[needed > 1 - 10.0**-digits].min(initial=1.0) for digits in range(14)}
        return [1.0, *(theta * (1 - 8 * surface.ROUNDOFF) for theta in thetas)]
