"""A bound on the S3VM with the loss "squares", from any γ ≥ 0 and z, by one verified factorisation.

An unlabeled row costs c(1 − |f|)² ≥ cγ/(2c + γ) − ½γf², and the penalty is at least z'w. So

    (11) ≥ Σ_labeled c + Σ cγ/(2c + γ) + ½ w'Hw − h'w,     H = G + 2A'CA − B'ΓB,  h = 2A'Cy − z

and if [H h; h' t] is positive definite, the last two terms are at least −½t. Under a hinge, squared
or not, the labeled rows give the intercept no curvature. That forces γ = 0, and gains nothing.
"""

import contextlib
import math

import numpy as np

from svmproblems import S3VMProblem, terms
from svmproblems.validation import Array
from verify.certificates import surface
from verify.certificates.relaxation import Minorant

_TINY = 1e-280  # above any sum of underflows


def applies(problem: S3VMProblem) -> bool:
    priced = problem.costs[problem.n_labeled :].any()
    return bool(priced) and type(problem.loss_term) is terms.Squares


class SemidefiniteDual:
    """The bound's data, for one problem.

    Attributes:
        curvature, pull: H and h at γ = 0 and z = 0.
        B, costs: of the unlabeled rows.
    """

    def __init__(self, problem: S3VMProblem, penalty: Minorant) -> None:
        labeled, self._penalty, self._problem = problem.n_labeled, penalty, problem
        self._rows = surface.lifted_rows(problem, problem.X, np.arange(problem.n_coefficients))
        A, self.B, self.costs = self._rows[:labeled], self._rows[labeled:], problem.costs[labeled:]
        self._twice = 2 * problem.costs[:labeled]
        self.curvature = surface.gram(problem, problem.X) + A.T @ (self._twice[:, None] * A)
        self.pull = A.T @ (self._twice * problem.y)

    def bound(self, gamma: Array, z: Array) -> float:
        """A proposal lies on the edge of the cone, or beyond it, so it is drawn in a little."""
        z, best = np.clip(z, -self._penalty.slope, self._penalty.slope), 0.0
        for room in (1e-7, 1e-5, 1e-3, 1e-2, 1e-1):
            with np.errstate(all="ignore"), contextlib.suppress(np.linalg.LinAlgError):
                best = max(best, self._verified(gamma.clip(0) * (1 - room), z, 1 + room))
        return best

    def _verified(self, gamma: Array, z: Array, stretch: float) -> float:
        problem, B, size = self._problem, self.B, np.abs(self._rows)
        H, h = self.curvature - B.T @ (gamma[:, None] * B), self.pull - z
        t = stretch * float(h @ np.linalg.solve(H, h))
        weights = np.concatenate([self._twice, gamma])
        in_H = surface.gram(problem, np.abs(problem.X)) + size.T @ (weights[:, None] * size)
        in_h = self._twice @ size[: problem.n_labeled] + np.abs(z)
        rounding = 2 * (problem.n_rows + problem.n_features + 20) * surface.ROUNDOFF
        # An entry of a lifted row that underflows is multiplied by another, and by a weight.
        underflow = _TINY * (1 + weights.sum()) * (1 + size.max())
        error = rounding * _bordered(in_H, in_h, 0.0) + underflow
        if not is_definite(_bordered(H, h, t), error):
            return 0.0
        gains = self.costs * np.divide(
            gamma, 2 * self.costs + gamma, out=0 * gamma, where=gamma > 0
        )
        parts = [self._twice.sum() / 2, gains.sum(), self._penalty.constant, -t / 2]
        value = sum(parts) - rounding * sum(map(abs, parts)) - underflow
        return float(value) if math.isfinite(value) else 0.0


def _bordered(matrix: Array, vector: Array, corner: float) -> Array:
    return np.block([[matrix, vector[:, None]], [vector, corner]])


def is_definite(matrix: Array, error: Array) -> bool:
    """Whether every symmetric matrix within `error` of this one, entry by entry, is definite.

    After scaling it is R'R + δI, but for a remainder whose rows and columns add up to less than δ.
    """
    n = len(matrix)
    scale = np.ldexp(1.0, -np.frexp(matrix.diagonal())[1] // 2)
    matrix, error = (each * scale * scale[:, None] for each in (matrix, error))
    rounding = 2 * (n + 4) * surface.ROUNDOFF
    delta = 4 * (_norm(error) + 4 * n * rounding)
    shifted = matrix - delta * np.eye(n)
    try:
        L = np.linalg.cholesky(shifted)
    except np.linalg.LinAlgError:
        return False
    terms_of = np.abs(L) @ np.abs(L).T + np.abs(shifted)
    return 1.01 * _norm(np.abs(shifted - L @ L.T) + rounding * terms_of + error) < delta


def _norm(sizes: Array) -> float:
    return float(np.maximum(sizes.sum(axis=0), sizes.sum(axis=1)).max())
