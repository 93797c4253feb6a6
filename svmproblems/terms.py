"""What varies between sibling models: the penalty, the loss and the norm. Parameters only.

Each derivation keeps the mathematics of a term in one small class of its own, in a `Registry`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, Self, TypeVar

from svmproblems import validation
from svmproblems.errors import UnsupportedError
from svmproblems.validation import Array

Implementation = TypeVar("Implementation")


class Term:
    """Naming a subclass makes it a choice: in problems, in case files and in command options."""

    role: ClassVar[str]
    name: ClassVar[str]
    choices: ClassVar[dict[str, Any]]

    def __init_subclass__(cls, *, role: str | None = None, name: str | None = None) -> None:
        if role is not None:
            cls.role, cls.choices = role, {}
        if name is not None:
            cls.name, cls.choices[name] = name, cls

    @classmethod
    def named(cls, name: str) -> type[Self]:
        validation.choice(cls.role, name, tuple(cls.choices))
        return cls.choices[name]


@dataclass(frozen=True, eq=False)
class Penalty(Term, role="penalty"):
    """Σ slope_j |w_j| − h(w), where h is convex and no steeper than the slopes.

    Attributes:
        slope: (coefficients,), each one's λ1; 0 where the penalty does not cover it.
        lam: the problem's λ.
    """

    slope: Array
    lam: float

    uses_slope: ClassVar[bool] = True


class Capped(Penalty, name="capped"):
    """min(λ, λ1|w_j|), the paper's."""


class L1(Penalty, name="l1"):
    """λ1|w_j|."""


class NoPenalty(Penalty, name="none"):
    """Model (2)."""

    uses_slope = False


class Loss(Term, role="loss"):
    """A convex function of a row's margin m."""


class Hinge(Loss, name="hinge"):
    """(1 − m)+."""


class Norm(Term, role="norm"):
    """What the L0/1 models charge for w."""


class OneNorm(Norm, name="l1"):
    """‖w‖₁, as in (12)."""


class Registry(Generic[Implementation]):
    """One derivation's class for each term. There is no default, not even a parent's class."""

    def __init__(self, owner: str) -> None:
        self.owner = owner
        self.classes: dict[type[Term], Callable[[Any], Implementation]] = {}

    def implements(self, *records: type[Term]) -> Callable[[Any], Any]:
        """Decorates a class whose constructor takes the record."""

        def register(implementation: Any) -> Any:
            self.classes |= dict.fromkeys(records, implementation)
            return implementation

        return register

    def __contains__(self, term: Term) -> bool:
        return type(term) in self.classes

    def __call__(self, term: Term) -> Implementation:
        if term not in self:
            raise UnsupportedError(f"{self.owner} cannot take the {term.role} {term.name!r}")
        return self.classes[type(term)](term)
