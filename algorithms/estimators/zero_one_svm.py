"""The L0/1-SSVM as a scikit-learn classifier."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from algorithms.estimators.base import SurfaceClassifier
from algorithms.estimators.units import Polynomial, Units
from algorithms.zero_one import solve_zero_one
from algorithms.zero_one.objective import violations
from svmproblems import ZeroOneProblem
from svmproblems.validation import Array
from svmproblems.zero_one_records import MARGIN_TOLERANCE

# The constant classifier costs c for each row of the rarer class. "auto" makes that this much.
_COST_OF_THE_CONSTANT = 30.0
_LEAST_C = 1.0


class ZeroOneSVM(SurfaceClassifier):
    """A sparse linear classifier that pays the same for every margin error: model (12).

    It is supervised. Unlabeled rows take no part in the fit, and get a label in `transduction_`.

    Args:
        c: the price of a row inside the margin; "auto" is max(1, 30 / rows of the rarer class).
        norm: "l1", or "l2" for ½‖w‖² in place of ‖w‖₁: model (9), which is not sparse.
        effort: scales the search for a better local minimiser; 0 skips it.
        standardise: centre and scale the columns. c and the norm apply in those units.
        unlabeled: the label that marks unlabeled rows, as NaN and None always do.
        time_limit: the limit on the solver's seconds.
        random_state: of the search.

    Attributes:
        classes_: the two classes, sorted.
        coef_, intercept_: (1, features) and (1,), in the caller's units.
        support_: the indices of the rows on the margin, which alone hold the hyperplane in place.
        transduction_: a label for each row of X: its own, or the one found.
        problem_, result_: the ZeroOneProblem and its ZeroOneResult, which `verify.audit` takes.
        units_: the map from the caller's units to the problem's.
    """

    def __init__(
        self,
        *,
        c: float | str = "auto",
        norm: str = "l1",
        effort: float = 1.0,
        standardise: bool = True,
        unlabeled: Any = None,
        time_limit: float | None = None,
        random_state: Any = 0,
    ) -> None:
        self.c = c
        self.norm = norm
        self.effort = effort
        self.standardise = standardise
        self.unlabeled = unlabeled
        self.time_limit = time_limit
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        rows, signs = self._begin(X, y)
        known = np.flatnonzero(signs)
        self.units_ = Units.fit(rows[known], standardise=self.standardise)
        Z = self.units_.transform(rows)
        rarer = min(np.count_nonzero(signs > 0), np.count_nonzero(signs < 0))
        c: Any = max(_LEAST_C, _COST_OF_THE_CONSTANT / rarer) if self.c == "auto" else self.c
        self.problem_ = ZeroOneProblem(Z[known], signs[known], c, self.norm)
        self.result_ = solve_zero_one(
            self.problem_, effort=self.effort, seed=self._seed(), time_limit=self.time_limit
        )
        coef, intercept = self._polynomial().linear_part()
        self.coef_, self.intercept_ = coef[None], np.array([intercept])
        u = violations(self.problem_, self.result_.coefficients)
        self.support_ = known[np.abs(u) <= MARGIN_TOLERANCE]
        self._finish(Z, signs, self.result_.status)
        return self

    def _values(self, Z: Array) -> Array:
        return Z @ self.result_.w + self.result_.b

    def _polynomial(self) -> Polynomial:
        return Polynomial(self.result_.coefficients, "linear", self.units_)
