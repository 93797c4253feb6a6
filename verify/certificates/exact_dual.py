"""The lower bound on (18) in rationals, for data on which rounding drowns it in doubles.

For any v and any μ in the losses' range with A'μ − Gv in the box [−λ1 − w̄, λ1 − w̄], the optimum is
at least Σ (μ − ½ softness μ²) − ½ v'Gv. Nothing is allowed for, even where the box is a point.
"""

from collections.abc import Callable

import numpy as np

from svmproblems import Subproblem, rational
from svmproblems.rational import Rationals
from verify.certificates import surface
from verify.certificates.losses import LOSSES
from verify.certificates.s3vm import exact_rows

_REPAIR_ROUNDS = 12


class ExactDual:
    """The matrices of one subproblem. A has a row for each loss that has a cost: `priced`."""

    def __init__(self, sub: Subproblem) -> None:
        problem, step, loss = sub.problem, sub.step, LOSSES(sub.step.loss)
        X, every = exact_rows(problem), np.arange(problem.n_coefficients)
        self.priced = priced = step.cost > 0
        cost = step.cost[priced]
        # An optimum costs no more than w = 0, so its μ are well within this.
        far = 4 * np.sqrt(cost) * np.sqrt(cost.sum())
        self.low, self.high = rational.exact(np.clip(loss.multiplier_range(cost), -far, far))
        self.softness = rational.exact([loss.softness]) / rational.exact(cost)
        self.A = surface.lifted_rows(problem, X[step.row[priced]], every)
        self.A *= rational.exact(step.sign[priced, None])
        self.G = surface.gram(problem, X)
        slope, w_bar = rational.exact(step.slope), rational.exact(step.w_bar)
        self.floor, self.ceiling = -slope - w_bar, slope - w_bar

    def h(self, mu: Rationals, v: Rationals) -> Rationals:
        return (rational.product(mu[None], self.A) - rational.product(v[None], self.G))[0]

    def meets_inequalities(self, mu: Rationals, v: Rationals) -> bool:
        h = self.h(mu, v)
        return bool(
            ((self.floor == self.ceiling) | ((self.floor <= h) & (h <= self.ceiling))).all()
        )

    def bound(self, mu: Rationals, v: Rationals) -> float:
        """A number that the optimum is not below; 0 unless (μ, v) is exactly feasible."""
        h = self.h(mu, v)
        in_range = (mu >= self.low).all() and (mu <= self.high).all()
        if not (in_range and (h >= self.floor).all() and (h <= self.ceiling).all()):
            return 0.0
        value = mu.sum() - (self.softness * mu @ mu + rational.product(v[None], self.G)[0] @ v) / 2
        return max(0.0, rational.round_down(value))

    def repaired(
        self, mu: Rationals, v: Rationals, mobility: Rationals, seconds_left: Callable[[], float]
    ) -> tuple[Rationals, Rationals]:
        """A nearby pair whose h is in the box, if one is found. Only `bound` says what it proves.

        Each μ_i moves in proportion to its `mobility`.
        """
        h, held = self.h(mu, v), self.floor == self.ceiling
        face = np.minimum(np.maximum(h, self.floor), self.ceiling)
        moved_mu, moved_v, moved_h = mu, v, h
        for _ in range(_REPAIR_ROUNDS):
            inside = np.minimum(np.maximum(moved_h, self.floor), self.ceiling)
            if not (outside := moved_h != inside).any() or not seconds_left():
                break
            face[outside], held = inside[outside], held | outside
            A = self.A[:, held]
            system = self.G[np.ix_(held, held)] + rational.product(A.T, mobility[:, None] * A)
            if (step := rational.solve(system, (h - face)[held])) is None:
                break
            moved_mu, moved_v = mu - mobility * rational.product(A, step[:, None])[:, 0], v.copy()
            moved_v[held] += step
            moved_h = self.h(moved_mu, moved_v)
        return moved_mu, moved_v
