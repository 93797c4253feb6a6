"""Where no solver in doubles can know that it has converged.

If some columns are dependent but for rounding, their rounding errors are one more feature. A Q near
1e16 along it changes the gradients, and may lower (18). That is possible only if such a Q pays no
penalty; and it is of no use unless some other coefficient does pay.
"""

import numpy as np
import scipy.linalg

from algorithms.curvature import RowAxes
from algorithms.lift import Lift
from algorithms.lifted_step import LiftedStep
from svmproblems import rational
from svmproblems.validation import Array

_SMALL = 1e-7


class FreeRays:
    def __init__(self, rows: Lift, axes: RowAxes) -> None:
        X, self.p, self.q = rows.Z[:-1], axes.p, axes.q
        self.involved = np.zeros(len(X), dtype=bool)
        if axes.axes is None or not axes.singular:
            return
        low, high = X.min(axis=1, keepdims=True), X.max(axis=1, keepdims=True)
        thin = axes.axes[:, axes.flat.diagonal()]
        involved = (np.linalg.norm(thin, axis=1) > _SMALL) & (low < high)[:, 0]
        # Few rows, or columns of two values each, leave no room for a dependence that is not exact.
        if len(X) - thin.shape[1] >= X.shape[1] - 1 or ((low == X) | (high == X))[involved].all():
            return
        self.involved, self.rows = involved, X[involved]
        self.thick = scipy.linalg.null_space(thin[involved].T, rcond=_SMALL)

    def exist(self, step: LiftedStep) -> bool:
        if not (self.involved.any() and step.slope.any()):
            return False
        slope, w_bar = step.slope[: len(self.p)], step.w_bar[: len(self.p)]
        free = (slope == np.abs(w_bar)) & self.involved[self.p] & self.involved[self.q]
        if not free.any():
            return False
        # Each free entry's Q, applied to the directions in which the rows do vary.
        place, each = np.cumsum(self.involved) - 1, np.arange(free.sum())
        p, q = place[self.p[free]], place[self.q[free]]
        effect = np.zeros((len(each), *self.thick.shape))
        effect[each, p], effect[each, q] = self.thick[q], self.thick[p]
        flat = effect.reshape(len(each), -1)
        curvature, directions = np.linalg.eigh(flat @ flat.T)
        rays = directions[:, curvature < _SMALL**2 * len(each)]
        if not (rays.size and _has_signs(rays, np.sign(w_bar[free]))):
            return False
        moved = rational.exact(self.rows) - rational.exact(self.rows[:, :1])
        return rational.rank(rational.product(moved, moved.T)) > self.thick.shape[1]


def _has_signs(rays: Array, signs: Array) -> bool:
    """Whether some mixture of the rays has these signs, where 0 stands for either."""
    from scipy.optimize import linprog

    signed = (signs[:, None] * rays)[signs != 0]
    if not len(signed) or np.linalg.matrix_rank(signed, tol=_SMALL) < rays.shape[1]:
        return True
    best = linprog(-signed.sum(axis=0), -signed, np.full(len(signed), _SMALL), bounds=(-1, 1))
    return bool(not best.success or -best.fun > 1e-3)
