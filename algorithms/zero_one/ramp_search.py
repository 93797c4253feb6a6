"""The ℓ1 model's finish, which is an LP, and its search over patterns.

The search is an iterated local search. A round shakes the current pattern by one hinge LP with
random weights, descends by ramp DCA while the ramp narrows, and ends with the fixed-pattern LP.

Where the norm is a small share of the objective, the best hyperplanes are steep, and ramps are too
wide to find them. There the exact search's annealing, which moves single rows, follows.
"""

import contextlib
import math
from collections.abc import Callable, Iterator

import numpy as np

from algorithms.branch.annealing import Annealing
from algorithms.branch.frame import Frame
from algorithms.lift import Mask
from algorithms.zero_one.duality import has_least_norm
from algorithms.zero_one.objective import cost
from algorithms.zero_one.search import PatternSearch
from algorithms.zero_one.simplex import HingeLP
from svmproblems import TooLargeError, ZeroOneProblem, rational
from svmproblems.rational import Rationals, exact
from svmproblems.zero_one_records import MARGIN_TOLERANCE

# What an effort of 1 buys: this much of `HingeLP.work`, or so many rounds in a row with no gain.
_WORK, _PATIENCE = 5e9, 250
_WIDEST_RAMP, _NARROWEST_RAMP, _NARROWING = 4.0, 0.15, 0.6
_SHAKE_RANGE = 0.15  # a round's first ramp is between the widest and this share of it
_DCA_STEPS = 20
_NOISE = 2.5  # the most for the deviation of the weights' logarithms
_TEMPERATURE = 0.3  # in units of a typical row's cost: how readily a worse pattern is taken on
_RESTART_SHARE, _CORNER_SHARE = 0.2, 0.4
_BOOST = 4.0  # the most by which a restart's weights are raised
_SAME = 1e-7
_NORM_SHARE, _FEW_FEATURES = 0.1, 100
# In `System.work`, for an effort of 1: the annealing's budget, and how much may gain nothing.
_ANNEALING_WORK, _IDLE_AN_ENTRY, _LEAST_IDLE = 1.25e9, 2e5, 2e8


class RampSearch(PatternSearch):
    """The search for ‖w‖₁."""

    name = "ADMM with LP finish"

    def __init__(self, problem: ZeroOneProblem) -> None:
        super().__init__(problem)
        self._lp = HingeLP(problem)
        self._best, self._basis = self._lp.origin, self._lp.basis()

    def is_proved(self) -> bool:
        problem, (rows, free, signs) = self._problem, self._basis

        def exact_rho() -> Rationals | None:
            basis = np.column_stack([problem.X[rows], np.ones(len(rows))]).T * problem.y[rows]
            return rational.solve(exact(basis[free]), exact(signs))

        return has_least_norm(problem, self.coefficients, self.rho, rows, exact_rho)

    def other_starts(self) -> Iterator[str]:
        self._lp.solve(self._costs.copy())
        self._fix_pattern(self._lp.u, self._lp.norm)
        yield "hinge"

    def explore(self, effort: float, seed: int, stop: Callable[[], bool]) -> None:
        lp, rng = self._lp, np.random.default_rng(seed)
        work, patience = effort * _WORK, math.ceil(effort * _PATIENCE)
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
        is_counting = np.abs(self.coefficients[:-1]).sum() < _NORM_SHARE * self.objective
        if is_counting and self._problem.n_features <= _FEW_FEATURES and not stop():
            with contextlib.suppress(TooLargeError):
                self._anneal(effort, seed, stop)

    def _anneal(self, effort: float, seed: int, stop: Callable[[], bool]) -> None:
        frame = Frame(self._problem)
        annealing = Annealing(frame.system, seed)
        annealing.offer(frame.point(self.coefficients * (1 + 2 * MARGIN_TOLERANCE)))
        patience = effort * max(_IDLE_AN_ENTRY * self._problem.X.size, _LEAST_IDLE)
        annealing.improve(effort * _ANNEALING_WORK, patience, stop)
        if annealing.objective < self.objective * (1 - _SAME):
            self.finish(frame.coefficients(annealing.point))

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
        rows, slopes = None, self._costs / delta
        for _ in range(_DCA_STEPS):
            previous, rows = rows, self._lp.u < delta
            if (previous is not None and rows.tobytes() == previous.tobytes()) or spent():
                return
            self._lp.solve(slopes * rows)

    def _solve_pattern(self, kept: Mask, bound: float) -> float:
        """The multipliers sum to the least norm, so weights of `bound` make the hinges exact."""
        lp, weights = self._lp, np.where(kept, bound, 0.0)
        lp.solve(weights)
        if (found := cost(lp.norm, lp.u, self._costs)) < self.objective * (1 - _SAME):
            lp.restore(lp.save())  # fresh factors
            lp.solve(weights)
            if self._keep(*lp.solution(), kept):
                self._best, self._basis = lp.save(), lp.basis()
        return found
