"""The terms that the S3VM's mixed-integer model can state. It refuses all others."""

from typing import NamedTuple

import numpy as np

from cvxmodels.terms.penalties import PENALTIES
from svmproblems import S3VMProblem, terms
from svmproblems.validation import Array


class Tariff(NamedTuple):
    """Each `covered` coefficient pays its slope a unit, or at most `most` pay `price` instead.

    Under (10), one that does not pay the price is 0.
    """

    covered: list[int]
    price: float
    most: int

    @property
    def choosers(self) -> list[int]:
        """The coefficients that have a real choice."""
        all_pay = self.price == 0 and self.most >= len(self.covered)
        return [] if all_pay or self.most == 0 else self.covered


class PowerLoss(NamedTuple):
    """shortfall ** power, where the shortfall is positive or the loss is two-sided."""

    power: int
    two_sided: bool = False


POWER_LOSSES = terms.Registry[PowerLoss]("The mixed-integer model")
POWER_LOSSES.implements(terms.Hinge)(lambda _: PowerLoss(1))
POWER_LOSSES.implements(terms.SquaredHinge)(lambda _: PowerLoss(2))
POWER_LOSSES.implements(terms.Squares)(lambda _: PowerLoss(2, two_sided=True))

# Each penalty's `price` and `most`.
_OFFERS = terms.Registry[tuple[float, int]]("The mixed-integer model")
_OFFERS.implements(terms.L1, terms.NoPenalty)(lambda _: (0.0, 0))
_OFFERS.implements(terms.Capped)(lambda record: (record.lam, len(record.slope)))
_OFFERS.implements(terms.TopK)(lambda record: (0.0, int(record.shape)))


def tariff(problem: S3VMProblem, l0: bool) -> Tariff:
    if l0:
        count = problem.n_coefficients - (not problem.penalise_intercept)
        return Tariff(list(range(count)), problem.lam, count)
    record = problem.penalty_term
    return Tariff(np.flatnonzero(record.slope).tolist(), *_OFFERS(record))


def require_terms(problem: S3VMProblem, l0: bool) -> None:
    tariff(problem, l0)
    POWER_LOSSES(problem.loss_term)


def penalty_value(problem: S3VMProblem, w: Array, l0: bool) -> float:
    if l0:
        return problem.lam * int(np.count_nonzero(w[tariff(problem, l0).covered]))
    return PENALTIES(problem.penalty_term).value(np.abs(w))
