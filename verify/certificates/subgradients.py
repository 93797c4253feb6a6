"""All subgradients of the subtracted part (13) at one point, ties and the balance band included."""

import numpy as np

from svmproblems import S3VMProblem, Subproblem
from svmproblems.validation import Array
from verify.certificates.s3vm import TIE, assignment, sharp_values, slopes


class Subdifferential:
    """∂H at w and its smallest slacks, with whatever is within TIE of a tie counted as one.

    It is w_low <= w̄ <= w_high and (η̄, γ̄) = −C2 (t, 1 − t), where t_i, the share of row i that
    is positive, has t_low <= t <= t_high and least <= Σt <= most.

    Attributes:
        resolved: False if f overflows, so that the rows cannot be ranked.
    """

    def __init__(self, problem: S3VMProblem, w: Array) -> None:
        self.problem, self.w = problem, w
        self._slope = slope = slopes(problem) * (problem.penalty == "capped")
        self.f = f = sharp_values(problem, w)[problem.n_labeled :]
        self.resolved = bool(np.isfinite(f).all())
        with np.errstate(all="ignore"):
            self._height = height = slope * w

        inner, outer = problem.lam * (1 - TIE), problem.lam * (1 + TIE)
        self.w_high = slope * np.select([height >= inner, height >= -outer], [1, 0], -1)
        self.w_low = slope * np.select([height <= -inner, height <= outer], [-1, 0], 1)

        counts = np.clip([(f > TIE).sum(), (f >= -TIE).sum()], *problem.positive_range)
        self.least, self.most = counts.tolist()
        # With these two sentinels, ranked[k] is the k-th highest row, counting from 1.
        ranked = np.concatenate([[np.inf], -np.sort(-f), [-np.inf]])
        self.t_low = (f > ranked[self.least + 1] + TIE).astype(float)
        self.t_high = (f >= ranked[self.most] - TIE).astype(float)

    @property
    def tied_coefficients(self) -> int:
        return int((self.w_low < self.w_high).sum())

    @property
    def tied_rows(self) -> int:
        return int((self.t_low < self.t_high).sum()) if self.problem.c2 else 0

    @property
    def has_ties(self) -> bool:
        return bool(self.tied_coefficients or self.tied_rows)

    def nearest(self, w_bar: Array, eta_bar: Array) -> Subproblem:
        """A subgradient close to a proposed one, and equal to it if that is a subgradient."""
        w_bar, eta_bar = np.nan_to_num(w_bar), np.nan_to_num(eta_bar)
        t = np.clip(eta_bar, -self.problem.c2, 0) / -(self.problem.c2 or 1.0)
        t = np.clip(t, self.t_low, self.t_high)
        if surplus := t.sum() - np.clip(t.sum(), self.least, self.most):
            room = t - (self.t_low if surplus > 0 else self.t_high)
            t -= surplus * room / room.sum()
        return self._subproblem(np.clip(w_bar, self.w_low, self.w_high), t)

    def by_sign(self) -> Subproblem:
        """The usual choice: the signs of f and of the coefficients beyond the cap."""
        beyond = np.abs(self._height) > self.problem.lam
        positive = assignment(self.problem, self.f) > 0
        return self._subproblem(self._slope * np.sign(self.w) * beyond, positive.astype(float))

    def centre(self) -> Subproblem:
        """The choice that favours neither side of any tie."""
        t = (self.t_low + self.t_high) / 2
        return self.nearest((self.w_low + self.w_high) / 2, -self.problem.c2 * t)

    def least_favourable_to(self, rival: Array) -> Subproblem:
        """The subgradient under which (18) gains least by moving from w to `rival`."""

        def cost_of_positive(f: Array) -> Array:
            return np.maximum(1 - f, 0) - np.maximum(1 + f, 0)

        f = sharp_values(self.problem, rival)[self.problem.n_labeled :]
        loss = cost_of_positive(f) - cost_of_positive(self.f)
        loss = np.select([self.t_low == 1, self.t_high == 0], [np.inf, -np.inf], loss)
        t = np.zeros(len(f))
        t[np.argsort(-loss)[: np.clip((loss > 0).sum(), self.least, self.most)]] = 1.0
        return self._subproblem(np.where(rival > self.w, self.w_low, self.w_high), t)

    def _subproblem(self, w_bar: Array, t: Array) -> Subproblem:
        t = t.clip(0, 1)
        return Subproblem(self.problem, w_bar, -self.problem.c2 * t, -self.problem.c2 * (1 - t))
