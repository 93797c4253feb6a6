"""A DC program as its author declares it, and which DCA is run on it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Any

import cvxpy as cp

from cvxmodels import declarations
from svmproblems import InputError, validation


@dataclass(frozen=True, eq=False)
class DCProgram:
    """Minimise g − h. A step minimises g − y'x, for some subgradient y of h at the old x.

    Attributes:
        g, h: convex scalar expressions, or sums of them given by name as {"fit": …, "l1": …}.
        proximal: ρ, if a step adds (ρ/2) ‖x − old x‖².
        boosted: whether a line search goes on from the step's end, in its direction.
        inexact: how far a step's objective may be above its minimum: a number, or a function of
            the iteration, counted from 1.
        groups: masks by name. A slip may be confined to one, in anything with that many rows.
    """

    g: Any
    h: Any
    constraints: Sequence[Any] = ()
    _: KW_ONLY
    proximal: float = 0.0
    boosted: bool = False
    inexact: float | Callable[[int], float] = 0.0
    groups: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        object.__setattr__(self, "constraints", declarations.convex_constraints(self.constraints))
        object.__setattr__(self, "groups", declarations.row_groups(self.groups))
        validation.weight("proximal", self.proximal, may_be_zero=True)
        self.allowance(1)
        if shared := self.convex.keys() & self.subtracted.keys():
            raise InputError(f"g and h both have a term named {min(shared)}")
        if not self.variables:
            raise InputError("g and h hold no variable")

    @cached_property
    def convex(self) -> dict[str, cp.Expression]:
        return _terms("g", self.g)

    @cached_property
    def subtracted(self) -> dict[str, cp.Expression]:
        return _terms("h", self.h)

    @cached_property
    def variables(self) -> dict[str, cp.Variable]:
        holders = [*self.convex.values(), *self.subtracted.values(), *self.constraints]
        return declarations.named_variables(holders)

    @cached_property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        """What a trace may record: x, the subgradient x_bar that led to it, and x_half, which is
        the step's end before a boost."""
        return {
            name + suffix: variable.shape
            for suffix in ("", "_bar", "_half")
            for name, variable in self.variables.items()
        }

    def allowance(self, iteration: int) -> float:
        given = self.inexact(iteration) if callable(self.inexact) else self.inexact
        return validation.weight("inexact", given, may_be_zero=True)


def _terms(name: str, given: Any) -> dict[str, cp.Expression]:
    terms = given if isinstance(given, Mapping) else {name: given}
    return declarations.convex_terms(terms, "the objective is g − h, with both convex")
