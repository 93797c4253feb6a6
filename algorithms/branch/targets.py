"""Which lower bound the next pass should try to prove, and with how much work.

A tree grows about exponentially with its target. So passes that each take a few times the work of
the last cost little more than the last alone, and a finished proof is always in hand.
"""

import math
from typing import NamedTuple

_FIRST_AIM = 2e6
_GROWTH, _LEAST_GROWTH = 3.0, 1.3  # of the aim: over the last pass's work, and over the last aim
_LEAP = 2.5  # go for the whole proof if it is within so many steps
_PATIENCE, _PATIENCE_AT_GOAL = 5.0, 12.0  # a pass is given up at this multiple of the aim


class _Attempt(NamedTuple):
    target: float
    work: float


class Targets:
    """It sees counts of work and never a clock, so the passes repeat from run to run.

    Attributes:
        aim: the work that the next pass should take.
    """

    def __init__(self, price: float) -> None:
        """`price` is a typical row's cost."""
        self.aim, self._price = _FIRST_AIM, price
        self._finished: list[_Attempt] = []
        self._given_up = _Attempt(math.inf, 0.0)

    def next(self, lower: float, goal: float) -> tuple[float, float]:
        """A target between what is proved and the goal, and the work after which to give up."""
        target = self._extrapolate(lower, goal)
        if self._given_up.work > _GROWTH * self.aim:
            target = min(target, (lower + self._given_up.target) / 2)
        return target, self.aim * (_PATIENCE_AT_GOAL if target == goal else _PATIENCE)

    def record(self, target: float, work: float, finished: bool) -> None:
        self.aim *= _LEAST_GROWTH
        if not finished:
            self._given_up = _Attempt(target, work)
            return
        self.aim = max(self.aim, _GROWTH * work)
        self._finished = [each for each in self._finished if each.target < target]
        self._finished.append(_Attempt(target, work))

    def _extrapolate(self, lower: float, goal: float) -> float:
        if not self._finished:
            return min(goal, 1.5 * self._price)
        *earlier, last = _Attempt(0.0, 0.0), *self._finished
        # The work rises in stairs, about one for each row's cost, so the slope spans a doubling.
        far = [each for each in earlier if 2 * each.work <= last.work][-1]
        slope = math.log(last.work / (far.work or last.work / 2)) / (last.target - far.target)
        step = math.log(self.aim / last.work) / slope
        step = min(step, max(2 * (last.target - earlier[-1].target), self._price))
        reached = max(last.target, lower)
        near = _LEAP * min(step, math.log(_GROWTH) / slope)
        return goal if goal - reached <= max(step, near) else reached + step
