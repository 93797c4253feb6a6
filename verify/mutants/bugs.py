"""What a planted bug is."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from svmproblems.exchange import Answer, Case
from verify.diagnosis.mistakes import Mistake


@dataclass(frozen=True, eq=False, kw_only=True)
class Bug(Mistake):
    """A mistake, planted in a case of the suite: in a trace, in the model or in the answer.

    Attributes:
        start: what a trace's first state has in place of the usual values.
        fits: what the diagnosis must find by fitting: for each wrong block, its factors or shape.
        spoil: makes a wrong answer from the case and a right one.
    """

    case: str = "subproblem_small_sigma"
    start: Mapping[str, Any] = field(default_factory=dict)
    fits: Mapping[str, Any] = field(default_factory=dict)
    spoil: Callable[[Case, Answer], Answer] | None = field(default=None, repr=False)
