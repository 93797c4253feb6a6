"""What the searches over patterns share. A pattern is a set of rows kept outside the margin."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator

import numpy as np

from algorithms.lift import Mask
from algorithms.zero_one.norms import REGULARISERS
from algorithms.zero_one.objective import cost, violations
from svmproblems import ZeroOneProblem
from svmproblems.validation import Array
from svmproblems.zero_one_records import MARGIN_TOLERANCE


class PatternSearch(ABC):
    """The best local minimiser found so far, which starts as the better constant classifier.

    Every row of the problem must have a positive cost.

    Attributes:
        coefficients, rho: that point, and its multipliers.
        objective: recounted there.
        name: of the whole solver.
    """

    name: str

    def __init__(self, problem: ZeroOneProblem) -> None:
        self._problem, self._costs = problem, problem.costs
        self._norm = REGULARISERS(problem.norm_term)
        dearer = 1.0 if self._costs @ problem.y >= 0 else -1.0
        self.coefficients = np.append(np.zeros(problem.n_features), dearer)
        self.rho = np.zeros(problem.n_rows)
        self.objective = float(self._costs @ (problem.y != dearer))

    @abstractmethod
    def is_proved(self) -> bool:
        """Whether the point, as it was rounded, has the least norm for the rows that it keeps."""

    @abstractmethod
    def explore(self, effort: float, seed: int, stop: Callable[[], bool]) -> None:
        """Search until the effort is spent, nothing has been gained for long, or `stop` says so."""

    @abstractmethod
    def _solve_pattern(self, kept: Mask, bound: float) -> float:
        """Minimise the norm's term, which is at most `bound`. Return the objective."""

    def other_starts(self) -> Iterator[str]:
        """Finish the search's own starting points, and name each."""
        return iter(())

    def finish(self, coefficients: Array) -> None:
        """Go from any point to a local minimiser that is no worse."""
        with np.errstate(all="ignore"):
            u = violations(self._problem, coefficients)
        self._fix_pattern(u, self._norm.value(coefficients[:-1]))

    def _fix_pattern(self, u: Array, norm: float) -> float:
        """Scale a point as suits it best, and solve for the rows that it then keeps."""
        margins = 1 - u
        order = margins.argsort()
        ordered = margins[order]
        with np.errstate(all="ignore"):
            norms = norm / ordered**self._norm.power
            costs = np.where(ordered > MARGIN_TOLERANCE, norms, math.inf)
            costs[1:] += self._costs[order[:-1]].cumsum()
        if not math.isfinite(costs[least := costs.argmin()]):
            return math.inf
        return self._solve_pattern(margins >= ordered[least], norms[least])

    def _keep(self, coefficients: Array, rho: Array, kept: Mask) -> bool:
        """Make a pattern's solution the best point, if the recount says that it is."""
        u = violations(self._problem, coefficients)
        shortfall = u[kept].max()
        if 0.99 * MARGIN_TOLERANCE < shortfall < 0.1:  # rounding, as on nearly equal columns
            coefficients = coefficients / (1 - 2 * shortfall)
            u = violations(self._problem, coefficients)
        objective = cost(self._norm.value(coefficients[:-1]), u, self._costs)
        if better := objective < self.objective:
            self.coefficients, self.rho, self.objective = coefficients, rho, objective
        return better
