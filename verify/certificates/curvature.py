"""G without forming it, and how large a coefficient can be for a given w'Gw.

With the rows' mean x̄ and covariance Σ, and p = Q x̄ + b:   w'Gw = tr(QΣQ) + ‖p‖².
"""

from functools import cached_property

import numpy as np
import scipy.linalg

from svmproblems import S3VMProblem, rational
from svmproblems.validation import Array
from verify.certificates import surface
from verify.certificates.surface import Indices

# A column that is this close to the span of others is not trusted to lie outside it.
_DOUBTFUL = 1e-9


class Curvature:
    """The quadratic term of one problem."""

    def __init__(self, problem: S3VMProblem) -> None:
        self.problem = problem
        self.X = problem.X
        # Moving to the first row first makes a constant column exactly zero.
        moved = self.X - self.X[0]
        shift = moved.mean(axis=0)
        self.mean = self.X[0] + shift
        self.centred = (moved - shift) / np.sqrt(len(moved))

    @cached_property
    def _factor(self) -> Array:
        """R, with R'R = Σ; or the standard deviations, where Q has only a diagonal."""
        if self.problem.surface == "full":
            return np.asarray(np.linalg.qr(self.centred, mode="r"))
        return _column_norms(self.centred)

    @cached_property
    def _covariance(self) -> Array:
        R = self._factor
        return R.T @ R if R.ndim == 2 else R * R

    def times(self, w: Array) -> Array:
        """Gw."""
        Q, b, _ = surface.split(self.problem, w)
        p = surface.times(self.mean, Q) + b
        if Q.ndim == 1:
            return surface.join(self.problem, self._covariance * Q + self.mean * p, p, 0.0)
        half = self._covariance @ Q + np.outer(self.mean, p)
        return surface.join(self.problem, half + half.T - np.diag(half.diagonal()), p, 0.0)

    @cached_property
    def diagonal(self) -> Array:
        """The diagonal of G."""
        squares = np.square(self.X).mean(axis=0)
        if self.problem.surface == "full":
            squares = np.add.outer(squares, squares) - np.diag(squares)
        return surface.join(self.problem, squares, np.ones(len(self.mean)), 0.0)

    def solve(self, right: Array) -> Array:
        """A v with Gv = right, leaving out the part of `right` that lies outside G's range."""
        S, p, _ = surface.split(self.problem, right)
        if self.problem.surface == "linear":
            Q = S
        elif S.ndim == 1:
            Q = _divide(S - self.mean * p, self._covariance)
        else:  # a Lyapunov equation, which is diagonal in Σ's eigenvectors
            variances, V = self._eigenpairs
            twice = S + np.diag(S.diagonal()) - np.outer(self.mean, p) - np.outer(p, self.mean)
            Q = V @ _divide(V.T @ twice @ V, np.add.outer(variances, variances)) @ V.T
            Q = (Q + Q.T) / 2
        return surface.join(self.problem, Q, p - surface.times(self.mean, Q), 0.0)

    @cached_property
    def _varies(self) -> Array:
        return np.asarray((self.X[0] != self.X).any(axis=0))

    @cached_property
    def _basis(self) -> tuple[Indices, Array]:
        """Columns B that are certainly independent once centred, and √(Σ_BB⁻¹)_jj for each."""
        deviations = _column_norms(self._factor)
        R, order = scipy.linalg.qr(
            _divide(self._factor, deviations), mode="r", pivoting=True, check_finite=False
        )
        count = np.count_nonzero(np.abs(R.diagonal()) > _DOUBTFUL)
        inverse = np.linalg.inv(R[:count, :count])
        columns, lengths = order[:count], np.linalg.norm(inverse, axis=1)
        # Each QR is exact for columns moved by this share, which must not change the inverse by 1%.
        moved = 10 * self.X.size * surface.ROUNDOFF
        trusted = moved * np.sqrt(count) * np.linalg.norm(lengths) < 0.005
        return columns, np.where(trusted, lengths / deviations[columns], np.inf)

    @cached_property
    def _eigenpairs(self) -> tuple[Array, Array]:
        _, values, rows = np.linalg.svd(self._factor)
        values = values[: len(self._basis[0])]
        return np.pad(values, (0, len(rows) - len(values))) ** 2, rows.T

    @cached_property
    def reach(self) -> Array:
        """κ, with |w_j| <= κ_j √(w'Gw) for every w. It is infinite where none is proved."""
        if self.problem.surface != "full":
            return self._with_b_and_c(self._reach_on_the_diagonal(np.inf))
        columns, lengths = self._basis
        each = np.full(len(self.mean), np.inf)
        if len(columns) == self._varies.sum():
            # Row i of Q has Q_i'ΣQ_i <= w'Gw, so |Q_ij| <= √(Σ⁻¹_jj w'Gw).
            each[columns] = lengths
        return self._with_b_and_c(np.minimum.outer(each, each))

    @cached_property
    def reach_of_a_representative(self) -> Array:
        """As `reach`, but for some one of the points that have the same gradients as w."""
        if self.problem.surface != "full":
            return self._with_b_and_c(self._reach_on_the_diagonal(0.0))
        columns, lengths = self._basis
        if not self._spans(len(columns)):
            return self.reach
        # The other columns are X_B S, and |S_ik| <= each_i deviation_k. The null space is free on
        # their block of Q, so take that block to be 0. Then |Q_ij + Σ_k S_ik Q_kj| <= each_i.
        each = np.zeros(len(self.mean))
        each[columns] = lengths
        in_q, others = np.add.outer(each, each), _column_norms(self._factor)[each == 0].sum()
        in_q[np.ix_(columns, columns)] += others * np.outer(lengths, lengths)
        return self._with_b_and_c(in_q)

    def _spans(self, count: int) -> bool:
        """Whether the centred rows have exactly this rank, given that they have no less."""
        distinct = np.unique(self.X, axis=0)
        if count in (self._varies.sum(), len(distinct) - 1):
            return True
        padded = surface.with_ones(rational.exact(distinct))
        return rational.rank(rational.product(padded.T, padded)) == count + 1

    def _reach_on_the_diagonal(self, if_constant: float) -> Array:
        if self.problem.surface == "linear":
            return np.zeros(len(self.mean))
        return np.where(self._varies, 1 / self._factor, if_constant)

    def _with_b_and_c(self, in_q: Array) -> Array:
        """b = p − Q x̄, and nothing holds c. The 1% covers the rounding in all of κ."""
        size = np.abs(self.mean)
        through_q = np.where(self.X.any(axis=0), in_q * size, 0.0)
        in_b = 1 + (through_q.sum(axis=1) if in_q.ndim == 2 else through_q)
        kappa = 1.01 * surface.join(self.problem, in_q, in_b, np.inf)
        return np.where(np.isnan(kappa), np.inf, kappa)


def _divide(top: Array, bottom: Array) -> Array:
    """The quotient, with 0 where the divisor is 0."""
    return np.divide(top, bottom, out=np.zeros(np.broadcast(top, bottom).shape), where=bottom != 0)


def _column_norms(matrix: Array) -> Array:
    largest = np.abs(matrix).max(axis=0)  # squares of tiny or huge entries would leave the range
    return largest * np.linalg.norm(_divide(matrix, largest), axis=0)
