"""All subgradients of the subtracted part (13) at one point, ties and the balance band included."""

import numpy as np

from svmproblems import S3VMProblem, Subproblem
from svmproblems.validation import Array
from verify.certificates import s3vm
from verify.certificates.penalties import PENALTIES, TIE
from verify.certificates.selection import Selections


class Subdifferential:
    """∂H at w and its smallest slacks, with whatever is within TIE of a tie counted as one.

    It is any w̄ of `slopes`, and (η̄, γ̄) = −C2 (t, 1 − t) for any t of `classes`, where t_i is the
    share of unlabeled row i that is positive.

    Attributes:
        resolved: False if f overflows, so that the rows cannot be ranked.
    """

    def __init__(self, problem: S3VMProblem, w: Array) -> None:
        self.problem, self.w, self._cost = problem, w, problem.costs[problem.n_labeled :]
        self.f = f = s3vm.sharp_values(problem, w)[problem.n_labeled :]
        self.penalty = PENALTIES(problem.penalty_term)
        with np.errstate(all="ignore"):
            self.slopes = self.penalty.slopes(w, lambda: s3vm.objective(problem, w))
            savings = [s3vm.savings(problem, f + shift) for shift in (-TIE, TIE)]
        self.resolved = bool(np.isfinite(savings).all())
        self.classes = Selections(savings[0], savings[1], *s3vm.band_in_rows(problem))

    @property
    def tied_coefficients(self) -> int:
        return self.slopes.ties

    @property
    def tied_rows(self) -> int:
        return int((self.classes.tied & (self._cost > 0)).sum())

    @property
    def has_ties(self) -> bool:
        return bool(self.tied_coefficients or self.tied_rows)

    def nearest(self, w_bar: Array, eta_bar: Array) -> Subproblem:
        """A subgradient close to a proposed one, and equal to it if that is a subgradient."""
        cost = self._cost
        t = np.clip(-np.nan_to_num(eta_bar), 0, cost) / np.where(cost > 0, cost, 1.0)
        t = self.classes.nearest(t, first=cost == 0)  # no one can see those rows' classes
        return self._subproblem(self.slopes.nearest(np.nan_to_num(w_bar)), t)

    def by_sign(self) -> Subproblem:
        """The usual choice, which ignores ties."""
        with np.errstate(all="ignore"):
            return self._subproblem(
                self.slopes.usual, s3vm.assignment(self.problem, self.f).clip(0)
            )

    def centre(self) -> Subproblem:
        """The choice that favours neither side of any tie."""
        ones = np.ones(len(self.w))
        w_bar = (self.slopes.least_along(ones) + self.slopes.least_along(-ones)) / 2
        return self.nearest(w_bar, -self._cost * (self.classes.low + self.classes.high) / 2)

    def least_favourable_to(self, rival: Array, handicap: float = 1.0) -> Subproblem:
        """The subgradient with the least (18) at w less `handicap` times (18) at the rival."""
        problem = self.problem
        f = s3vm.sharp_values(problem, rival)[problem.n_labeled :]
        with np.errstate(all="ignore"):
            gain = s3vm.savings(problem, self.f) - handicap * s3vm.savings(problem, f)
            w_bar = self.slopes.least_along(handicap * rival.astype(float) - self.w)
            return self._subproblem(w_bar, self.classes.favoured_by(gain))

    def _subproblem(self, w_bar: Array, t: Array) -> Subproblem:
        return Subproblem(self.problem, w_bar, -self._cost * t, -self._cost * (1 - t))
