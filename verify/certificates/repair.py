"""Move a solver's nearly feasible multipliers into the dual's box, at little cost to the bound.

Nothing here has to be right: `Dual.bound` verifies each point from the raw rows.
"""

from collections.abc import Iterator

import numpy as np
import scipy.linalg
import scipy.sparse.linalg

from svmproblems.validation import Array
from verify.certificates import surface
from verify.certificates.dual_bound import Dual, DualPoint
from verify.certificates.surface import Indices

_ROUNDS = 8
_LARGEST_DENSE_SYSTEM = 1500
_MOST_MOVING_ROWS = 4000


def repairs(dual: Dual, w: Array, mu: Array, v: Array) -> Iterator[DualPoint]:
    """The proposal, then ever more careful repairs of it. The caller stops when one will do."""
    proposal = dual.point(mu, surface.gradients(dual.problem, v, dual.X), v)
    yield proposal
    if not np.isfinite(proposal.rounding).all():
        return
    yield from _spread(dual, proposal)
    # Moving μ_i costs the bound its distance from complementarity, so rows on the margin move most.
    distance, size = dual.shortfall(w) - dual.softness * proposal.mu, np.abs(proposal.mu)
    mobility = size / (np.abs(distance) + 1e-6 + dual.softness * size)
    snapped = _snap(dual, proposal, distance)
    yield from _project(dual, snapped, mobility * (snapped.mu != 0), w)
    yield from _project(dual, proposal, mobility, np.zeros_like(w))
    # On large columns the moving rows drown G in rounding, so the last try holds them back.
    yield from _project(dual, proposal, 1e-9 * mobility, np.zeros_like(w))


def _inner_box(dual: Dual, point: DualPoint) -> tuple[Array, Array]:
    """The box less two rounding errors a side, where it is wide enough."""
    through_c = (dual.floor[-1] == dual.ceiling[-1]) * point.rounding[-1] * point.lever
    inset = np.minimum(2 * (point.rounding + through_c), (dual.ceiling - dual.floor) / 2)
    return dual.floor + inset, dual.ceiling - inset


def _moved(dual: Dual, point: DualPoint, mu: Array, step: Array) -> DualPoint:
    return dual.point(mu, point.Y + surface.gradients(dual.problem, step, dual.X), point.v + step)


def _balance(dual: Dual, point: DualPoint) -> DualPoint:
    """G does not touch c's row: make it hold by shrinking the multipliers of one sign."""
    excess = point.h[-1] - np.clip(point.h, *_inner_box(dual, point))[-1]
    side = dual.step.sign * point.mu * excess > 0
    if not side.any():
        return point
    return dual.point(
        point.mu * (1 - side * abs(excess) / np.abs(point.mu[side]).sum()), point.Y, point.v
    )


def _spread(dual: Dual, point: DualPoint) -> Iterator[DualPoint]:
    """Add G⁺ · excess to v. This is cheap at any size, and enough where G is well conditioned."""
    point = _balance(dual, point)
    for _ in range(2):
        excess = point.h - np.clip(point.h, *_inner_box(dual, point))
        point = _moved(dual, point, point.mu, dual.curvature.solve(excess))
        yield point


def _snap(dual: Dual, point: DualPoint, distance: Array) -> DualPoint:
    """Put μ on its bound for the rows that are clearly off the margin."""
    wanted = np.where(distance > 0, dual.high, dual.low)
    scale = np.minimum(dual.step.cost, np.abs(point.mu).max())
    clear = (np.abs(distance) > 1e-4) & (np.abs(point.mu - wanted) < 1e-3 * scale)
    return dual.point(np.where(clear, wanted, point.mu), point.Y, point.v)


def _project(dual: Dual, point: DualPoint, mobility: Array, w: Array) -> Iterator[DualPoint]:
    """An active-set projection of (μ, Y) that holds h at the box's faces where w is nonzero."""
    mobility, multiplier = mobility.copy(), w
    stiffness = np.where(dual.curvature.diagonal > 0, dual.curvature.diagonal, 1.0)
    for _ in range(_ROUNDS):
        floor, ceiling = _inner_box(dual, point)
        pull = point.h + stiffness * multiplier
        face = np.where(pull > ceiling, ceiling, floor)
        active = np.flatnonzero((pull > ceiling) | (pull < floor) | (floor >= ceiling))
        step, mu = np.zeros_like(w), point.mu.copy()
        if len(active) > _LARGEST_DENSE_SYSTEM:
            point = _balance(dual, point)
            mu, active = point.mu, active[active < len(w) - 1]
            step[active] = _solve_iteratively(dual, active, (point.h - face)[active])
        elif len(active):
            moving = np.argsort(-mobility)[: min(_MOST_MOVING_ROWS, np.count_nonzero(mobility))]
            A = surface.lifted_rows(dual.problem, dual.X[dual.step.row[moving]], active)
            A *= dual.step.sign[moving, None]
            system = surface.gram(dual.problem, dual.X, active) + A.T @ (mobility[moving, None] * A)
            step[active] = _solve_directly(system, (point.h - face)[active])
            mu[moving] -= mobility[moving] * (A @ step[active])
            mobility[(mu < dual.low) | (mu > dual.high)] = 0.0
        held = np.zeros_like(w)
        held[active] = (multiplier + step)[active]
        multiplier, point = held, _moved(dual, point, mu, step)
        if not np.isfinite(point.rounding).all():
            return
        yield point


def _solve_directly(system: Array, right: Array) -> Array:
    scale = np.sqrt(np.where(system.diagonal() > 0, system.diagonal(), 1.0))
    # The ridge lets a singular system through; the next round removes its error.
    balanced = system / np.outer(scale, scale) + 1e-14 * len(scale) ** 0.5 * np.eye(len(scale))
    factor = scipy.linalg.cho_factor(balanced, check_finite=False)
    return np.asarray(scipy.linalg.cho_solve(factor, right / scale, check_finite=False) / scale)


def _solve_iteratively(dual: Dual, active: Indices, right: Array) -> Array:
    """Conjugate gradients on G's active rows and columns, in matrix form."""
    diagonal = dual.curvature.diagonal[active]
    scale = np.sqrt(np.where(diagonal > 0, diagonal, 1.0))
    padded = np.zeros(dual.problem.n_coefficients)

    def times(x: Array) -> Array:
        padded[active] = x / scale
        return dual.curvature.times(padded)[active] / scale + 1e-10 * x

    system = scipy.sparse.linalg.LinearOperator((len(active),) * 2, times, dtype=float)
    solution, _ = scipy.sparse.linalg.cg(system, right / scale, rtol=1e-5, maxiter=200)
    return np.asarray(solution / scale)
