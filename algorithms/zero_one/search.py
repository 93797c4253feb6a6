"""The LP finish, and a search over patterns (the sets of rows that are kept outside the margin).

The search is an iterated local search. A round shakes the current pattern by one hinge LP with
random weights, descends by ramp DCA while the ramp narrows, and ends with the fixed-pattern LP.
"""

import math
from collections.abc import Callable

import numpy as np

from algorithms.zero_one.duality import has_least_norm
from algorithms.zero_one.objective import cost, violations
from algorithms.zero_one.simplex import HingeLP
from svmproblems import ZeroOneProblem, rational
from svmproblems.rational import Rationals, exact
from svmproblems.validation import Array
from svmproblems.zero_one_records import MARGIN_TOLERANCE

_WIDEST_RAMP, _NARROWEST_RAMP, _NARROWING = 4.0, 0.15, 0.6
_SHAKE_RANGE = 0.15  # a round's first ramp is between the widest and this share of it
_DCA_STEPS = 20
_NOISE = 2.5  # the most for the deviation of the weights' logarithms
_TEMPERATURE = 0.3  # in units of a typical row's cost: how readily a worse pattern is taken on
_RESTART_SHARE, _CORNER_SHARE = 0.2, 0.4
_BOOST = 4.0  # the most by which a restart's weights are raised
_SAME = 1e-7


class PatternSearch:
    """The best local minimiser found so far, which starts as the better constant classifier.

    Attributes:
        coefficients, rho: that point, and its multipliers.
        objective: (12) there.
    """

    def __init__(self, problem: ZeroOneProblem) -> None:
        self._problem, self._costs, self._lp = problem, problem.costs, HingeLP(problem)
        majority = 1.0 if self._costs @ problem.y >= 0 else -1.0
        self.coefficients = np.append(np.zeros(problem.n_features), majority)
        self.rho = np.zeros(problem.n_rows)
        self.objective = float(self._costs @ (problem.y != majority))
        self._best, self._basis = self._lp.origin, self._lp.basis()

    def is_proved(self) -> bool:
        """Whether the point, as it was rounded, has the least ‖w‖₁ for the rows that it keeps."""
        problem, (rows, free, signs) = self._problem, self._basis

        def exact_rho() -> Rationals | None:
            basis = np.column_stack([problem.X[rows], np.ones(len(rows))]).T * problem.y[rows]
            return rational.solve(exact(basis[free]), exact(signs))

        return has_least_norm(problem, self.coefficients, self.rho, rows, exact_rho)

    def finish(self, coefficients: Array) -> None:
        """Solve the fixed-pattern LP of any point."""
        with np.errstate(all="ignore"):
            u, norm = violations(self._problem, coefficients), np.abs(coefficients[:-1]).sum()
        self._fix_pattern(u, norm)

    def finish_hinge(self) -> None:
        """Solve the hinge LP, and then the fixed-pattern LP of its solution."""
        self._lp.solve(self._costs.copy())
        self._fix_pattern(self._lp.u, self._lp.norm)

    def explore(self, work: float, patience: int, seed: int, stop: Callable[[], bool]) -> None:
        """Search until the work is spent, `patience` rounds gain nothing, or `stop` says so."""
        lp, rng = self._lp, np.random.default_rng(seed)
        end, current, current_cost, idle = lp.work + work, self._best, self.objective, 0
        temperature = _TEMPERATURE * float(np.median(self._costs))
        lp.restore(current)

        def spent() -> bool:
            return lp.work >= end or stop()

        while idle < patience and not spent():
            record = self.objective
            delta = self._shake(rng)
            while delta > _NARROWEST_RAMP:
                delta *= _NARROWING
                self._descend(delta, spent)
            found = self._fix_pattern(lp.u, lp.norm)
            if found < current_cost + temperature * rng.exponential():
                current, current_cost = lp.save(), found
            else:
                lp.restore(current)
            idle = 0 if self.objective < record else idle + 1

    def _shake(self, rng: np.random.Generator) -> float:
        """Take one step on a wide ramp with random weights, or restart. Return the ramp's width."""
        lp, y = self._lp, self._problem.y
        delta = _WIDEST_RAMP * _SHAKE_RANGE ** rng.random()
        weights = rng.lognormal(0.0, _NOISE * rng.random(), len(y)) * (self._costs / delta)
        if np.ptp(y * (1 - lp.u)) < 1e-3 or rng.random() < _RESTART_SHARE:
            # Heavier weights that balance the classes lead away from w = 0. With a few rows of
            # one class alone, they lead to hyperplanes that cut off a corner of the data.
            if rng.random() < _CORNER_SHARE:
                rows = rng.permutation(np.flatnonzero(y == rng.choice((-1, 1))))
                weights[rows[int(len(rows) ** rng.random() ** 2) :]] = 0.0
            tilt = rng.lognormal(0.0, 0.25) ** y / (1 + y * y[weights > 0].mean())
            lp.solve(weights * tilt * _BOOST ** rng.random())
        else:
            lp.solve(weights * (lp.u < delta))
        return delta

    def _descend(self, delta: float, spent: Callable[[], bool]) -> None:
        """DCA on the ramp min(1, (u)+/δ): a hinge LP on the rows that are not over its top."""
        rows = None
        for _ in range(_DCA_STEPS):
            previous, rows = rows, self._lp.u < delta
            if (previous is not None and (rows == previous).all()) or spent():
                return
            self._lp.solve(np.where(rows, self._costs / delta, 0.0))

    def _fix_pattern(self, u: Array, norm: float) -> float:
        """Scale a point as suits it best, and minimise ‖w‖₁ on the rows that it then keeps.

        The multipliers sum to the least norm, so weights of any attainable norm make the hinges
        exact. Returns the objective.
        """
        lp, margins = self._lp, 1 - u
        order = np.argsort(margins)
        ordered, prices = margins[order], self._costs[order]
        with np.errstate(all="ignore"):
            lost = np.append(0.0, np.cumsum(prices[:-1]))
            costs = np.where(ordered > MARGIN_TOLERANCE, norm / ordered + lost, math.inf)
        if not math.isfinite(costs[least := costs.argmin()]):
            return math.inf
        kept = margins >= ordered[least]
        weights = np.where(kept, norm / ordered[least], 0.0)
        lp.solve(weights)
        if (found := cost(lp.norm, lp.u, self._costs)) < self.objective * (1 - _SAME):
            self._record(kept, weights)
        return found

    def _record(self, kept: np.ndarray, weights: Array) -> None:
        """Solve the LP again from fresh factors, and keep its point if the recount agrees."""
        lp, problem = self._lp, self._problem
        lp.restore(lp.save())
        lp.solve(weights)
        coefficients, rho = lp.solution()
        u = violations(problem, coefficients)
        shortfall = u[kept].max()
        if 0.99 * MARGIN_TOLERANCE < shortfall < 0.1:  # rounding, as on nearly equal columns
            coefficients = coefficients / (1 - 2 * shortfall)
            u = violations(problem, coefficients)
        if (objective := cost(np.abs(coefficients[:-1]).sum(), u, self._costs)) < self.objective:
            self.coefficients, self.rho, self.objective = coefficients, rho, objective
            self._best, self._basis = lp.save(), lp.basis()
