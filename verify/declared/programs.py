"""Argmins that need a solver: CVXPY's point, made exact on its active set where that can be."""

from collections.abc import Mapping, Sequence
from typing import Any

import cvxpy as cp
import numpy as np
from scipy import linalg, sparse

from cvxmodels import backends
from cvxmodels.declarations import Values, dense
from cvxmodels.pieces import Curved, Kinks
from svmproblems import Status
from svmproblems.validation import Array
from verify.declared.formula import Layout
from verify.declared.proxes import rows_in_block
from verify.declared.quadratic import Hessian

SOLVER = "CLARABEL"
SOLVE_SECONDS = 60.0
_LARGEST_ACTIVE_SET_SYSTEM = 1500
_SLACK = 1e-10


def stated(curved: Sequence[Curved], flat: Mapping[str, Any]) -> tuple[Any, list[Any]]:
    """The pieces' sum and their constraints, in CVXPY."""
    cost = sum(piece.model(flat) for piece in curved if not piece.is_constraint)
    return cost, [piece.model(flat) for piece in curved if piece.is_constraint]


def minimise(cost: Any, constraints: list[Any], move: Any) -> tuple[Array | None, bool]:
    """The best move, if the solver gave one, and whether it says that it converged."""
    model = cp.Problem(cp.Minimize(cost), constraints)
    if not model.is_dcp():
        return None, False
    if backends.solve(model, SOLVER, SOLVE_SECONDS).status is Status.CONVERGED:
        return move.value, True
    # Cones often stall just short of the tightened gap. A looser solve then vouches for the point.
    stalled, looser = move.value, dict.fromkeys(("tol_gap_abs", "tol_gap_rel", "tol_feas"), 1e-9)
    if backends.solve(model, SOLVER, SOLVE_SECONDS, looser).status is not Status.CONVERGED:
        return stalled, False
    agree = stalled is not None and np.abs(stalled - move.value).max() <= 1e-4
    return (stalled if agree else move.value), True


def by_solver(
    curved: Sequence[Curved], layout: Layout, values: Values, H: Hessian, slope: Array, unit: float
) -> tuple[Array | None, bool]:
    """Solved for the move from the point in `values`, where the quadratic part has this slope."""
    if H.diagonal.min() < 0:
        return None, False
    move, found = cp.Variable(layout.size), layout.join(values)
    cost, constraints = stated(curved, {**values, **layout.split(found + unit * move)})
    symmetric = (H.matrix + H.matrix.T) / 2
    cost += unit * slope @ move + unit**2 / 2 * cp.quad_form(move, symmetric, assume_PSD=True)
    size = unit * max(unit * H.diagonal.mean(), np.abs(slope).max())
    best, converged = minimise(cost / size, constraints, move)
    return (None if best is None else found + unit * best), converged


def on_active_set(
    curved: Sequence[Curved], layout: Layout, values: Values, H: Hessian, linear: Array
) -> Array | None:
    """The argmin, if it has the kinks of the point in `values`: its multipliers then prove it."""
    kinks = [piece for piece in curved if isinstance(piece, Kinks) and (piece.weight >= 0).all()]
    if len(kinks) < len(curved):
        return None
    active = np.concatenate([piece.at_kink(values) for piece in kinks])
    if layout.size + active.sum() > _LARGEST_ACTIVE_SET_SYSTEM:
        return None
    matrices, offsets = zip(*(rows_in_block(piece, layout, values) for piece in kinks), strict=True)
    M, offset = sparse.vstack(matrices, format="csr"), np.concatenate(offsets)
    low = np.concatenate([np.where(p.weight > 0, p.weight * p.low, 0) for p in kinks])
    high = np.concatenate([np.where(p.weight > 0, p.weight * p.high, 0) for p in kinks])
    side = np.sign(M @ layout.join(values) + offset) * (low < high)
    slopes = np.where(active, 0, np.where(side > 0, high, low))
    if not np.isfinite(slopes).all():
        return None
    E, pull = M[np.flatnonzero(active)].toarray(), linear + M.T @ slopes
    unit = np.abs(H.diagonal).mean()
    system = np.block([[dense(H.matrix) / unit, E.T], [E, np.zeros((len(E), len(E)))]])
    right = -np.concatenate([pull / unit, offset[active]])
    solution = linalg.lstsq(system, right, lapack_driver="gelsy")[0]
    point, multipliers = solution[: layout.size], unit * solution[layout.size :]
    slack = _SLACK * np.abs(multipliers).max(initial=0.0)
    rows, row_slack = M @ point + offset, _SLACK * (abs(M) @ np.abs(point) + np.abs(offset))
    holds = (
        np.abs(system @ solution - right).max() <= _SLACK * np.abs(right).max()
        and (low[active] - slack <= multipliers).all()
        and (multipliers <= high[active] + slack).all()
        and (side * rows >= -row_slack)[~active].all()
    )
    return point if holds else None
