"""What a search for the global minimum reports. It is the search's claim, like any result."""

from dataclasses import dataclass
from typing import NamedTuple

from svmproblems.results import Status
from svmproblems.validation import Array
from svmproblems.witness_tree import TreeWitness


class GlobalProgress(NamedTuple):
    """The interval so far, and what it has taken."""

    lower: float
    upper: float
    nodes: int
    seconds: float


@dataclass(frozen=True, eq=False, kw_only=True)
class GlobalResult:
    """An interval that holds the global minimum of the 0/1 objective.

    Attributes:
        upper: the objective of `coefficients`, with every margin below 1 counted.
        coefficients: (w, b).
        status: CONVERGED if the two ends agree to a millionth.
        witness: the evidence for `lower`.
        nodes: of all the trees that were searched.
    """

    lower: float
    upper: float
    coefficients: Array
    status: Status
    witness: TreeWitness
    nodes: int
    seconds: float

    @property
    def gap(self) -> float:
        """The interval's width, as a share of its upper end."""
        return 1 - self.lower / self.upper if self.upper else 0.0
