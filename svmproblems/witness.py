"""What a bound was verified from, so that anyone can verify it again."""

from dataclasses import dataclass, field

from svmproblems.problems import Subproblem
from svmproblems.validation import Array


@dataclass(frozen=True, eq=False, kw_only=True)
class Witness:
    """A point and its multipliers, for (18) or for a fixed pattern of an L0/1 model.

    Attributes:
        multipliers: μ for each stacked loss of (18), or ρ for each row of an L0/1 model.
        lower: the bound on that convex problem that they proved, once repaired.
        source: who proposed them.
        subproblem: the (18) that they belong to; None for an L0/1 model.
    """

    point: Array = field(repr=False)
    multipliers: Array = field(repr=False)
    lower: float
    source: str
    subproblem: Subproblem | None = field(default=None, repr=False)
