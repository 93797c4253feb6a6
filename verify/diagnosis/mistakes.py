"""What a known mistake is, and the iteration that a table of formulas defines."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any

import numpy as np

from verify.audits.slips import Slip
from verify.diagnosis.lifted import Lifted

Formula = Callable[[Any, Any, Any], Any]
"""One variable's update, from (the model, the last iterate, the new iterate so far)."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Mistake:
    """A way to go wrong.

    Attributes:
        place: the equation or step.
        printed, correct: the wrong form and the right one.
        misprint: whether a paper prints the wrong form.
        formulas: for a mistake in a method, the wrong updates. The first must be blamed.
        variants: for one in the model, each problem that may have been solved in its place.
    """

    key: str
    name: str
    place: str
    printed: str
    correct: str
    misprint: bool = False
    formulas: Mapping[str, Formula] = field(default_factory=dict, repr=False)
    variants: tuple[Callable[[Lifted], Lifted], ...] = field(default=(), repr=False)

    def slip(self, evidence: str) -> Slip:
        return Slip(self.key, self.name, f'{evidence} "{self.printed}". Right: {self.correct}.')


def iterates(formulas: Mapping[str, Formula], model: Any, state: Any) -> Iterator[Any]:
    """The states that follow this one, without end."""
    while True:
        new = SimpleNamespace(**vars(state))
        with np.errstate(all="ignore"):
            for name, formula in formulas.items():
                setattr(new, name, formula(model, state, new))
        state = type(state)(**vars(new))
        yield state
