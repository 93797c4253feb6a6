"""The fixed-pattern QP in rational arithmetic, by Wolfe's method for a nearest point.

The least ‖w‖ that keeps some rows is 2/‖d‖, where d is the shortest difference between a mean of
the positive rows and a mean of the negative ones. The rows with weight in those means are `held`.
"""

import numpy as np

from svmproblems import rational
from svmproblems.rational import Rationals, exact
from svmproblems.validation import Array


class RationalNearestPoints:
    """The rows y_i x_i, and weights `rho` that sum to 1 in each class."""

    def __init__(self, X: Array, y: Array, support: list[int], size: float) -> None:
        """Hold the first rows, as many as can be independent, with at least one of each class."""
        self.A, self.y = exact(X * y[:, None]), y
        firsts = (int(np.argmax(y == label)) for label in (1, -1))
        self.held = sorted({*firsts, *range(min(len(support) + 1, len(y)))})
        self.rho, self.x = exact(np.zeros(len(y))), exact(np.zeros(X.shape[1] + 1))
        self.rho[self.held] = exact([1] * len(self.held))
        for label in (1, -1):
            self.rho[y == label] /= self.rho[y == label].sum()

    def pivot(self) -> bool:
        """Shorten d, by letting rows go or holding one more. False if it is the shortest."""
        now, target = self.rho[self.held], self._affine_minimiser()
        blocked = [a / (a - b) for a, b in zip(now, target, strict=True) if b < 0]
        self.rho[self.held] = now + min(blocked, default=1) * (target - now)
        self.held = [i for i in self.held if self.rho[i] > 0]
        if blocked:
            return True
        d = rational.product(self.rho[None, self.held], self.A[self.held])[0]
        w, first = 2 * d / (d @ d), self.held[0]
        margins = rational.product(self.A, w[:, None])[:, 0]
        b = (1 - margins[first]) * int(self.y[first])
        margins += b * exact(self.y)
        self.x = np.append(exact([b]), w)
        if enters := margins[worst := int(margins.argmin())] < 1:
            self.held.append(worst)
        return bool(enters)

    def _affine_minimiser(self) -> Rationals:
        """The held rows' weights, of any sign, that make d shortest."""
        A, count = self.A[self.held], len(self.held)
        classes = exact(1 * np.equal.outer(self.y[self.held], (1, -1)))
        system = np.block([[rational.product(A, A.T), classes], [classes.T, exact([[0, 0]] * 2)]])
        solved = rational.solve(system, exact([0] * count + [1, 1]))
        assert solved is not None  # a least-squares problem has a solution
        return solved[:count]
