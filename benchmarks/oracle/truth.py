"""What the oracle says of an answer, in the same terms for every model."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

from flint import fmpq

from benchmarks.oracle.program import Program, Vector, dot, double, rational

# The documented defaults, restated so that a change in the product shows as faults.
TOLERANCE = rational(1e-6)
TIE = rational(1e-6)


@dataclass(frozen=True)
class Standing:
    """Both verdicts are allowed only where the documented rules on ties leave it open.

    Attributes:
        excess: the share by which the point is above the optimum of its own convex program.
        tied: whether it certainly has a tie, and so is at best critical.
    """

    may_pass: bool
    may_fail: bool
    excess: float
    tied: bool = False

    @classmethod
    def against(cls, value: fmpq, least: fmpq) -> "Standing":
        within = value <= least * (1 + TOLERANCE)
        excess = double(value / least - 1) if least else (math.inf if value else 0.0)
        return cls(within, not within, excess)


class Truth(ABC):
    """One problem, with its doubles taken as the rationals that they are.

    Attributes:
        rows: what each data row multiplies the coefficients by, to give f.
    """

    rows: list[Vector]

    @abstractmethod
    def objective(self, w: Vector) -> fmpq: ...

    @abstractmethod
    def local_program(self, w: Vector) -> Program:
        """The convex program that a stationary w solves. At a tie, one of them."""

    @abstractmethod
    def standing(self, w: Vector) -> Standing: ...

    @abstractmethod
    def _global_minimiser(self) -> Vector: ...

    @cached_property
    def minimiser(self) -> Vector:
        return self._global_minimiser()

    @property
    def optimum(self) -> fmpq:
        return self.objective(self.minimiser)

    def descend(self, w: Vector) -> Vector:
        """An exactly stationary point, reached from w."""
        while True:
            program = self.local_program(w)
            w = program.minimiser
            following = self.local_program(w)
            if following.at(w) == following.minimum:
                return w

    def values(self, w: Vector) -> list[fmpq]:
        return [dot(row, w) for row in self.rows]

    def is_trivial(self, w: Vector) -> bool | None:
        """Whether every row gets one class; None if that turns on values which tie with 0."""
        f = self.values(w)
        low, high = min(f), max(f)
        if low > TIE or high < -TIE or high - low <= TIE / 2:
            return True
        return False if low < -TIE and high > TIE else None
