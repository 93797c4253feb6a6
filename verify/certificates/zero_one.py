"""The L0/1 models from their definitions: the objective, KKT (14) and P-stationarity (17).

Near a point, the rows that it gives up stay given up and no other can be given up for less than its
cost. So it is a local minimiser exactly if it has the least norm among the points that keep its
kept rows, and multipliers ρ of that program prove (14) and (17) as well. Anyone may propose ρ.

Nothing rests on an allowance. Which rows are kept is exact, and a bound pays for its own rounding.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from svmproblems import ZeroOneProblem, arithmetic
from svmproblems.arithmetic import EPSILON
from svmproblems.rational import Rationals, exact, rounded
from svmproblems.validation import Array
from svmproblems.zero_one_records import MARGIN_TOLERANCE
from verify.certificates.norms import NORMS, JudgedNorm

ROUNDING = 16 * np.finfo(float).eps
"""A sum is trusted to this share of its terms' sizes, as if the data's last digits were off."""

_MOST_WORK = 4e9
_ROUNDINGS_TRIED = 6


def prox_distance(u: Array, h: Array, weight: Array | float) -> Array:
    """How far each u_i is from the prox of weight · [· > 0] at h_i, which has two values at a tie.

    The prox takes the cheaper of min(h, 0), at ½ (h)+², and h, at `weight`.
    """
    with np.errstate(all="ignore"):
        excess = np.where(weight > 0, np.maximum(h, 0) ** 2 / (2 * weight) - 1, math.inf)
    clamped = np.where(excess <= 1e-9, np.abs(u - np.minimum(h, 0)), math.inf)
    paying = np.where(excess >= -1e-9, np.abs(u - h), math.inf)
    return np.minimum(clamped, paying)


@dataclass(frozen=True, eq=False)
class ZeroOnePoint:
    """Finite coefficients (w, b) of a problem. A row counts once u_i exceeds `margin`."""

    problem: ZeroOneProblem
    coefficients: Array
    margin: float = MARGIN_TOLERANCE

    @property
    def w(self) -> Array:
        return self.coefficients[:-1]

    @cached_property
    def _enclosure(self) -> tuple[Array, Array]:
        return arithmetic.affine(self.problem.X, self.w, self.coefficients[-1])

    @property
    def f(self) -> Array:
        return self._enclosure[0]

    @cached_property
    def u(self) -> Array:
        return 1 - self.problem.y * self.f

    @cached_property
    def u_error(self) -> Array:
        """A bound on the rounding in u."""
        return self._enclosure[1] + 2 * EPSILON * np.abs(self.u)

    @cached_property
    def lost(self) -> NDArray[np.bool_]:
        """The rows whose exact u_i exceeds the margin, or overflows to NaN."""
        lost = ~(self.u <= self.margin)
        doubt = np.isfinite(self.u) & ~(np.abs(self.u - self.margin) > self.u_error)
        if doubt.any():
            point, used = exact(self.coefficients), np.flatnonzero(self.w)
            f = exact(self.problem.X[np.ix_(doubt, used)]) @ point[used] + point[-1]
            lost[doubt] = 1 - exact(self.problem.y[doubt]) * f > exact(self.margin)
        return lost

    @cached_property
    def kept(self) -> NDArray[np.bool_]:
        """The pattern: the other rows, but for those that it costs nothing to lose."""
        return ~self.lost & (self.problem.costs > 0)

    @property
    def active(self) -> NDArray[np.bool_]:
        return (np.abs(self.u) <= self.margin) & (self.problem.costs > 0)

    @cached_property
    def term(self) -> JudgedNorm:
        return NORMS(self.problem.norm_term)

    @cached_property
    def size(self) -> float:
        """‖w‖."""
        with np.errstate(over="ignore"):
            return self.term.size(self.w)

    @property
    def norm(self) -> float:
        """What the objective charges for w."""
        return _charge(self.size, self.term.power)

    @property
    def objective(self) -> float:
        with np.errstate(over="ignore"):
            return self.norm + float(self.problem.costs[self.lost].sum())

    @property
    def is_flat(self) -> bool:
        """Whether w is zero but for rounding, both in the objective and on the rows."""
        return bool(self.norm <= self.margin * self.objective and np.ptp(self.f) <= self.margin)

    @property
    def scale(self) -> float:
        """What gaps are shares of: `norm`, or the objective where w is as good as zero."""
        return self.objective if self.is_flat else self.norm

    @cached_property
    def support(self) -> NDArray[np.bool_]:
        """The weights that matter, to the rows or to the norm."""
        with np.errstate(all="ignore"):
            reach = np.maximum(np.ptp(self.problem.X, axis=0), np.divide(1, self.size))
            return np.abs(self.w) * reach > MARGIN_TOLERANCE / 10

    @property
    def is_trivial(self) -> bool:
        """Whether it gives every row the same class."""
        return bool(self.is_flat or not self.f.min() < 0 < self.f.max())


def _charge(size: float, power: int) -> float:
    return math.prod([size] * power) / power  # unlike **, this overflows to infinity


def objective(problem: ZeroOneProblem, coefficients: Array) -> float:
    """The objective, counting the rows with u_i > 1e-6."""
    return ZeroOnePoint(problem, np.asarray(coefficients, dtype=float)).objective


def best_constant(problem: ZeroOneProblem) -> ZeroOnePoint:
    constants = (np.append(np.zeros(problem.n_features), b) for b in (1.0, -1.0))
    return min(
        (ZeroOnePoint(problem, each) for each in constants), key=lambda point: point.objective
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class PatternCertificate:
    """What verified multipliers show about a point. The residuals are shares of its `scale`.

    Attributes:
        rho: rounded from some ρ ≥ 0 on the kept rows that has y'ρ = 0, at its best multiple.
        lower: what they prove of the least `norm` that keeps the same rows.
        gap: how far the point's can be above it.
        kkt: what "A'ρ is a subgradient" and ρ_i u_i = 0 miss by, together.
        prox: what (17) misses by, at γ2 = gamma / 2. It implies (14), so this is at least `kkt`:
            by themselves, the proximal equations nearly hold anywhere if the step is small.
        gamma: the largest γ2 for these multipliers.
    """

    rho: Array
    lower: float
    gap: float
    kkt: float
    prox: float
    gamma: float

    @property
    def worst(self) -> float:
        return max(self.gap, self.kkt, self.prox)


def certify(point: ZeroOnePoint, proposal: Array | Rationals) -> PatternCertificate:
    """Repair any proposed multipliers until they are feasible, and measure the point by them."""
    costs, u, w, p = point.problem.costs, point.u, point.w, point.term.power
    unit_rho, pull = _feasible(point, np.zeros(len(u)) if point.is_flat else proposal)
    rows, paid = unit_rho > 0, point.lost & (costs > 0)  # elsewhere h = u, which the prox leaves
    with np.errstate(all="ignore"):
        rho = unit_rho * unit_rho.sum() ** (p - 1)
        steps = np.append(u[paid] ** 2 / (2 * costs[paid]), 2 * costs[rows] / rho[rows] ** 2)
        gamma = float(steps.min(initial=math.inf))
        if point.is_flat:  # no norm is below 0
            gap = point.norm / point.scale
            return PatternCertificate(rho=rho, lower=0.0, gap=gap, kkt=gap, prox=gap, gamma=gamma)
        # Everything is a share of ‖w‖ first, whose square may be beyond the doubles.
        shares, u = unit_rho[rows] / point.size, u[rows]
        ratio = math.fsum(shares) * (1 - _sum_error(w))
        weight = p * shares * ratio ** (p - 1)
        w_kkt, w_prox = point.term.misfits(w, pull * ratio ** (p - 1))
        gamma2 = float(np.clip(gamma / 2, 1e-150, 1e150))
        outside = np.minimum(u, 0)  # a kept row with u > 0 is on the margin
        u_prox = weight @ prox_distance(outside, outside + gamma2 * rho[rows], gamma2 * costs[rows])
        kkt = max(0.0, float(w_kkt - weight @ u))
    return PatternCertificate(
        rho=rho,
        lower=max(0.0, _charge(ratio * point.size, p) - 1e-320) if ratio > 0 else 0.0,
        gap=max(0.0, 1 - ratio**p),
        kkt=kkt,
        prox=max(kkt, float(w_prox + u_prox - weight @ (u - outside))),
        gamma=gamma,
    )


def _sum_error(terms: Array) -> float:
    """A bound on the relative rounding in a sum of these terms' sizes, and a few steps after it."""
    return (int(np.count_nonzero(terms)) + 8) * EPSILON


def _feasible(point: ZeroOnePoint, proposal: Array | Rationals) -> tuple[Array, Array]:
    """Multipliers whose A'ρ has a dual norm of at most 1, and that A'ρ, both rounded.

    Their sum bounds ‖w‖ from below. Each class first gets a total of 1, so that y'ρ = 0 and A'ρ is
    the difference of two means. Rationals are worked exactly, and doubles with a bound.
    """
    X, y, is_exact = point.problem.X, point.problem.y, proposal.dtype == object
    rows = np.flatnonzero(point.kept & (proposal > 0) & (is_exact or np.isfinite(proposal)))
    nothing = np.zeros(len(y)), np.zeros(X.shape[1])
    if len(np.unique(y[rows])) < 2:
        return nothing
    weights, number = proposal[rows], exact if is_exact else np.asarray
    for label in (-1, 1):
        weights[y[rows] == label] /= weights[y[rows] == label].max()
        weights[y[rows] == label] /= weights[y[rows] == label].sum()
    with np.errstate(all="ignore"):
        centred = number(X[rows]) - number(X[rows[weights.argmax()]])
        pull, noise = (weights * number(y[rows])) @ centred, 0
        if not is_exact:  # a weight or a product may also underflow
            sizes = np.abs(centred)
            noise = 2 * _sum_error(weights) * (weights @ sizes) + 1e-320 * (1 + sizes).sum(axis=0)
        if not (steepest := point.term.dual_size(np.abs(pull) + noise)) > 0:
            return nothing
        rho, double = np.zeros(len(y)), rounded if is_exact else np.asarray
        rho[rows], pull = double(weights / steepest), double(pull / steepest)
    return (rho, pull) if np.isfinite(rho).all() and np.isfinite(pull).all() else nothing


def solve_multipliers(point: ZeroOnePoint) -> Array:
    """A proposal from the equations of (14) alone, which settles any nondegenerate vertex."""
    X, y, rho = point.problem.X, point.problem.y, np.zeros(point.problem.n_rows)
    active, gradient = point.active, point.term.gradient(point.w, point.support)
    support = np.isfinite(gradient)
    if active.any() and math.prod(shape := (active.sum(), support.sum())) * min(shape) < _MOST_WORK:
        centred = (X[active] - X[active][0])[:, support]
        system = np.column_stack([centred, np.ones(len(centred))]).T * y[active]
        size = np.abs(system).max(axis=1)
        size[size == 0] = 1.0
        signs = np.append(gradient[support], 0.0)
        rho[active] = np.linalg.lstsq(system / size[:, None], signs / size)[0]
    return rho


def tightened(point: ZeroOnePoint, proposal: Array) -> ZeroOnePoint | None:
    """A multiple of the proposal's w, with its b, that just keeps all the point's kept rows."""
    problem, kept = point.problem, point.kept
    positive, negative = (np.flatnonzero(kept & (problem.y == label)) for label in (1, -1))
    if not (len(positive) and len(negative) and np.isfinite(proposal).all()):
        return None
    f = ZeroOnePoint(problem, proposal).f
    low, high = positive[f[positive].argmin()], negative[f[negative].argmax()]
    with np.errstate(all="ignore"):
        if not (half_width := (f[low] - f[high]) / 2) > 0:
            return None
        room = 1.0
        for _ in range(_ROUNDINGS_TRIED):
            w = proposal[:-1] * (room / half_width)
            rival = ZeroOnePoint(
                problem, arithmetic.with_intercept(w, problem.X[low], room), point.margin
            )
            if rival.kept[kept].all():
                return rival
            room += rival.u[kept].max()  # what rounding to doubles took
    return None


def is_refuted_by(point: ZeroOnePoint, rival: ZeroOnePoint, tolerance: float) -> bool:
    """Whether the rival keeps the point's kept rows with a norm that is smaller beyond tolerance.

    The rival is charged for any use of the band in which a row counts as on the margin.
    """
    if not (point.size > 0 and rival.kept[point.kept].all()):
        return False
    least = 1 - (rival.u + rival.u_error)[point.kept].max(initial=0.0)
    share = tolerance * point.scale / (point.norm or math.ulp(0)) if point.is_flat else tolerance
    to_beat = point.size * (1 - _sum_error(point.w)) * max(1 - share, 0) ** (1 / point.term.power)
    return bool(rival.size * (1 + _sum_error(rival.w)) < least * to_beat and least > 0)


def is_refuted_exactly(point: ZeroOnePoint, rival: Rationals, tolerance: float) -> bool:
    """The same for a rational rival. On nearly equal columns no doubles may lie close to it."""
    own, other = ((np.abs(w) ** point.term.power).sum() for w in (exact(point.w), rival[:-1]))
    if point.is_flat or not other < own * (1 - exact(tolerance).item()):
        return False
    used = np.flatnonzero(rival[:-1])
    f = exact(point.problem.X[np.ix_(point.kept, used)]) @ rival[used] + rival[-1]
    return bool((exact(point.problem.y[point.kept]) * f >= 1).all())
