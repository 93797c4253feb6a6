"""What varies between sibling models: the penalty, the loss and the norm. Parameters only.

Each derivation keeps the mathematics of a term in one small class of its own, in a `Registry`.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar

from svmproblems import validation
from svmproblems.errors import InputError, UnsupportedError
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


class ShapeRule(NamedTuple):
    """What a penalty's `shape` means, and the values that it may take."""

    symbol: str
    above: float
    default: float | None = None
    whole: bool = False


@dataclass(frozen=True, eq=False)
class Penalty(Term, role="penalty"):
    """Σ slope_j |w_j| − h(w), where h is convex and no steeper than the slopes.

    Attributes:
        slope: (coefficients,), each one's λ1; 0 where the penalty does not cover it.
        lam: the problem's λ.
        shape: the parameter that `shape_rule` describes; NaN if there is none.
    """

    slope: Array
    lam: float
    shape: float

    uses_slope: ClassVar[bool] = True
    shape_rule: ClassVar[ShapeRule | None] = None

    @classmethod
    def checked_shape(cls, given: float | None) -> float:
        if (rule := cls.shape_rule) is None:
            if given is not None:
                raise InputError(f"the penalty {cls.name!r} takes no shape")
            return math.nan
        kind = "a whole number" if rule.whole else "a number"
        wanted = (
            f"the penalty {cls.name!r} needs shape, its {rule.symbol}: {kind} above {rule.above:g}"
        )
        if given is None and rule.default is None:
            raise InputError(wanted)
        shape = validation.number("shape", rule.default if given is None else given)
        if not rule.above < shape < math.inf or (rule.whole and not shape.is_integer()):
            raise InputError(f"{wanted}, not {shape:g}")
        return shape


class Capped(Penalty, name="capped"):
    """min(λ, λ1|w_j|), the paper's."""


class L1(Penalty, name="l1"):
    """λ1|w_j|."""


class NoPenalty(Penalty, name="none"):
    """Model (2)."""

    uses_slope = False


class SCAD(Penalty, name="scad"):
    """λ1 t up to t = |w_j| = λ1, then bending to be flat from aλ1 (Fan and Li, 2001)."""

    shape_rule = ShapeRule("a", above=2, default=3.7)


class MCP(Penalty, name="mcp"):
    """λ1 t − t²/(2γ), and flat from t = γλ1 (Zhang, 2010)."""

    shape_rule = ShapeRule("γ", above=0, default=3.0)


class Log(Penalty, name="log"):
    """λ1 ε ln(1 + t/ε)."""

    shape_rule = ShapeRule("ε", above=0)


class Exp(Penalty, name="exp"):
    """λ1 ε (1 − exp(−t/ε))."""

    shape_rule = ShapeRule("ε", above=0)


class TopK(Penalty, name="top_k"):
    """The sum of all but the k largest λ1|w_j|."""

    shape_rule = ShapeRule("k", above=0, whole=True)


class Loss(Term, role="loss"):
    """A convex function of a row's margin m."""


class Hinge(Loss, name="hinge"):
    """(1 − m)+."""


class SquaredHinge(Loss, name="squared_hinge"):
    """((1 − m)+)²."""


class Squares(Loss, name="squares"):
    """(1 − m)²."""


class Norm(Term, role="norm"):
    """What the L0/1 models charge for w. Each norm makes a model with a name of its own."""

    model: ClassVar[str]
    equation: ClassVar[str]


class OneNorm(Norm, name="l1"):
    """‖w‖₁."""

    model, equation = "L0/1-SSVM", "(12)"


class TwoNorm(Norm, name="l2"):
    """½‖w‖²."""

    model, equation = "ℓ2 L0/1-SVM", "(9)"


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
