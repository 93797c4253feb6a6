"""The stopping test of both solvers of (18): how far above the optimum can this point be?

Take multipliers μ in the loss's range (0 ≤ μ ≤ cost for the hinge) and a subgradient u of the
penalty at 0, and let e = A'μ - Gw - u. Then the objective at w exceeds that at w + d by at most

    the losses' and the penalty's complementarity gaps at w  +  e'd - ½ d'Gd.

μ is moved until e is zero at c, which G does not see. The last two terms are then at most ½ e'G⁺e,
in any units. Rounding counts against the point throughout.
"""

import functools
import math
from typing import NamedTuple

import numpy as np

from algorithms import lift, lifted_step
from algorithms.compiled import kernel, summing_kernel
from algorithms.curvature import RowAxes
from algorithms.free_rays import FreeRays
from algorithms.lift import EPSILON, Lift
from algorithms.lifted_step import LiftedStep
from algorithms.terms.losses import LossForm, complementarity
from svmproblems import S3VMProblem, Status
from svmproblems.validation import Array

_NEGLIGIBLE = 1e-11


class Gap(NamedTuple):
    """The objective, the share of it that may be excess, and the share that rounding hides."""

    objective: float
    relative: float
    rounding: float


class GapTest:
    """For any number of subproblems of one problem, whose rows these are."""

    def __init__(self, problem: S3VMProblem, rows: Lift) -> None:
        self.rows, self.surface, self.sizes = rows, problem.surface, lift.sizes(rows)
        self.unsigned = rows._replace(moments=np.abs(rows.moments))
        self.by_row = np.empty((2, 0))  # kept, since fresh pages cost a tall solve a tenth more
        # Away from c, G curves by at least this much in every direction, if it is positive.
        spectrum = np.linalg.eigvalsh(rows.moments)
        self.least_curvature = float(spectrum.min() - math.sqrt(EPSILON) * spectrum.max())

    @functools.cached_property
    def axes(self) -> RowAxes:
        return RowAxes(self.rows, self.surface)

    @functools.cached_property
    def _rays(self) -> FreeRays:
        return FreeRays(self.rows, self.axes)

    def vouched(self, status: Status, step: LiftedStep) -> Status:
        """A small gap is no convergence where the estimate for flat directions may be far out."""
        doubtful = (
            status is Status.CONVERGED and self.least_curvature <= 0 and self._rays.exist(step)
        )
        return Status.INACCURATE if doubtful else status

    def __call__(self, step: LiftedStep, w: Array, mu: Array) -> Gap:
        e, rounding, scratch = np.empty(len(w)), np.empty(len(w)), np.empty(len(w))
        if len(self.by_row[0]) != len(mu):
            self.by_row = np.empty((2, len(mu)))
        pull, f = self.by_row[0], self.by_row[1]
        objective, gap, blur, strongest, squares = _measure(
            step, self.unsigned, self.sizes.norm, w, mu, pull, f, e, rounding, scratch
        )
        objective += lift.margin_cost(self.rows, w)
        # Finding the rows' axes would cost a small solve a third of its time.
        if objective > 0 and squares < _NEGLIGIBLE * objective * self.least_curvature:
            gap += blur + squares / self.least_curvature / 2
        else:
            with np.errstate(all="ignore"):
                gain, hidden = self._gain(step, w, objective, strongest, e, rounding)
            gap, blur = gap + blur + gain, blur + hidden
        relative, share = (x / objective if abs(x) < objective else 1.0 for x in (gap, blur))
        return Gap(objective, relative, share)

    def _gain(
        self, step: LiftedStep, w: Array, objective: float, strongest: float, e: Array, error: Array
    ) -> tuple[float, float]:
        """The most that e'd - ½ d'Gd can be, and the part of that which is rounding."""
        seen, unseen = self.axes.leverage(e), self.axes.leverage(error, signed=False)
        hidden, flat_seen, flat_hidden = unseen.norm, 0.0, 0.0
        if seen.flat is not None and unseen.flat is not None:
            # Along thin axes e cannot be measured, but the rows can hardly pull there.
            count = len(seen.flat)
            force = self.rows.Z.shape[1] * strongest + 2 * np.linalg.norm(w[:count])
            hidden += self.axes.thickness * float(force)
            reach = self._reach(step, w, objective)[:count]
            flat_seen, flat_hidden = float(seen.flat @ reach), float(unseen.flat @ reach)
        gain = flat_seen + flat_hidden + np.square(seen.norm + hidden) / 2
        return float(gain), float(flat_hidden + np.square(hidden) / 2)

    def _reach(self, step: LiftedStep, w: Array, objective: float) -> Array:
        """How far each coefficient may move where G is flat: until it outweighs every term of f,
        or its penalty the whole objective. This alone is an estimate, and not a bound."""
        norm = self.sizes.norm
        largest_term = max(1.0, (np.abs(w) * norm).max())
        by_effect = np.where(norm > 0, largest_term / norm, 0.0)
        return np.abs(w) + np.fmin(by_effect, objective / (step.slope - np.abs(step.w_bar)))


@kernel
def _measure(
    step: LiftedStep, unsigned: Lift, norm: Array, w: Array, mu: Array,
    pull: Array, f: Array, e: Array, rounding: Array, scratch: Array,
) -> tuple[float, float, float, float, float]:  # fmt: skip
    """Write e and its rounding error. Return the objective without G, the complementarity gap,
    the rounding error of that, the largest multiplier, and a bound on ‖e‖²."""
    _balance(step, w[-1], mu, pull)
    lift.values(step.lift, w, f)
    error_in_f = 0.0
    for j in range(len(w)):
        e[j] = abs(w[j])
        error_in_f += EPSILON * e[j] * norm[j]
    gap = blur = mass = strongest = squares = 0.0
    for i in range(len(f)):
        s, cost, held = 1 - step.sign[i] * f[i], step.cost[i], step.sign[i] * pull[i]
        here = complementarity(step.loss, cost, s, held)
        worst = complementarity(step.loss, cost, s + error_in_f, held)
        worst = max(worst, complementarity(step.loss, cost, s - error_in_f, held))
        gap, blur = gap + here, blur + worst - here
        mass, strongest = mass + abs(held), max(strongest, abs(held))

    lift.gram_product(unsigned, e, rounding, scratch)
    lift.gram_product(step.lift, w, e, scratch)
    lift.subtract_adjoint(step.lift, pull, e)
    for j in range(len(w)):
        wanted, error = -e[j], 2 * EPSILON * (rounding[j] + mass * norm[j])
        low, high = -step.slope[j] - step.w_bar[j], step.slope[j] - step.w_bar[j]
        u = min(max(wanted, low), high)
        exact = j == len(w) - 1 or (w[j] == 0 and low + error < wanted < high - error)
        if w[j] != 0 and not exact:
            u = high if w[j] > 0 else low
        e[j], rounding[j] = (0.0, 0.0) if exact else (wanted - u, error)
        gap += max(low * w[j], high * w[j]) - u * w[j]
        squares += (abs(e[j]) + rounding[j]) ** 2
    return lifted_step.objective(step, w, f, 0.0), gap, blur, strongest, squares


@summing_kernel
def _balance(step: LiftedStep, c: float, mu: Array, pull: Array) -> None:
    """Write sign · μ to `pull`, moved so that its sum is a subgradient of the penalty on c."""
    low, high = -step.slope[-1] - step.w_bar[-1], step.slope[-1] - step.w_bar[-1]
    total = room = 0.0
    for i in range(len(mu)):
        pull[i] = min(max(mu[i], step.loss.least * step.cost[i]), step.loss.most * step.cost[i])
        total += step.sign[i] * pull[i]
        room += _room(step.loss, step.cost[i], pull[i])
    # The multipliers between their bounds are those of rows on the margin, and move for free.
    goal = high if c > 0 else low if c < 0 else min(max(total, low), high)
    shift = min(max((goal - total) / room, -1.0), 1.0) if room > 0 else 0.0
    up = down = 0.0
    for i in range(len(mu)):
        pull[i] = step.sign[i] * pull[i] + shift * _room(step.loss, step.cost[i], pull[i])
        up, down = up + max(pull[i], 0.0), down + max(-pull[i], 0.0)
    if not low <= up - down <= high:
        keep_up = (high + down) / up if up - down > high else 1.0
        keep_down = (up - low) / down if up - down < low else 1.0
        for i in range(len(mu)):
            pull[i] *= keep_up if pull[i] > 0 else keep_down


@kernel
def _room(loss: LossForm, cost: float, mu: float) -> float:
    """How far μ may move either way, up to its row's cost."""
    return min(mu - loss.least * cost, loss.most * cost - mu, cost)
