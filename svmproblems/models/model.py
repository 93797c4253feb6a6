"""What files and commands must know about a model."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

from svmproblems.problems import underlying
from svmproblems.validation import Array

ABSENT = -1
"""The place in w of an entry that the model fixes at zero."""


@dataclass(frozen=True)
class Setting:
    """A hyperparameter, under one name in the problem, in a case file and as an option.

    Attributes:
        kind: a case must state its weights. The others default to the paper's model.
        per: for a weight, what it may have one value for.
        since: the first version of the case files that has it.
    """

    name: str
    kind: Literal["weight", "number", "choice", "flag", "band"]
    meaning: str
    choices: Collection[str] = ()
    may_be_zero: bool = True
    per: str = ""
    since: int = 1


def in_brief(value: Any) -> str:
    """A setting for people to read. A weight that was computed is cut to six digits."""
    if isinstance(value, np.ndarray):
        span = f" from {value.min():.3g} to {value.max():.3g}" if value.size else ""
        return f"[{value.size:,} values{span}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(in_brief, value))})"
    return str(float(f"{value:.6g}") if isinstance(value, float) else value)


class Model(ABC):
    """One kind of problem.

    Attributes:
        key: its name in a case file and after --model.
        record: the class of its problems.
        points: the fields that hold rows, the labeled ones first.
        vectors: the other arrays that pose it.
        matrices: what a case may hold beside the problem.
        parts: the pieces in which an answer may give its coefficients, the intercept last.
        multipliers: an answer's name for them.
        assigns: whether an answer may say which class each unlabeled row is charged for.
    """

    key: ClassVar[str]
    name: ClassVar[str]
    record: ClassVar[type]
    settings: ClassVar[tuple[Setting, ...]]
    points: ClassVar[tuple[str, ...]]
    vectors: ClassVar[tuple[str, ...]] = ("y",)
    matrices: ClassVar[str]
    parts: ClassVar[str]
    multipliers: ClassVar[str]
    assigns: ClassVar[bool] = False

    @abstractmethod
    def equation(self, problem: Any = None) -> str:
        """Its number in the paper."""

    @abstractmethod
    def places(self, problem: Any, part: str) -> NDArray[np.intp]:
        """Where each entry of one of the `parts` stands among the coefficients."""

    @abstractmethod
    def layout(self, problem: Any) -> str:
        """The order of the coefficients, in words."""

    @abstractmethod
    def paper_multipliers(self, problem: Any) -> dict[str, int]:
        """The paper's own, which have the opposite sign, with their lengths."""

    def title(self, problem: Any = None) -> str:
        return f"{self.name} {self.equation(problem)}"

    def default(self, name: str) -> Any:
        return getattr(self.record, name)

    def pose(self, arrays: Mapping[str, Array], settings: Mapping[str, Any]) -> Any:
        return self.record(**arrays, **settings)

    def arrays_of(self, problem: Any) -> dict[str, Array]:
        labeled, *others = self.points
        return {
            name: getattr(problem if hasattr(problem, name) else underlying(problem), name)
            for name in (labeled, "y", *others, *self.vectors)
        }

    def settings_of(self, problem: Any) -> dict[str, Any]:
        return {each.name: getattr(underlying(problem), each.name) for each in self.settings}

    def departures(self, problem: Any) -> dict[str, Any]:
        """The settings that make the problem a variant of the paper's model."""
        given = self.settings_of(problem)
        paper = {s.name: self.default(s.name) for s in self.settings if s.kind != "weight"}
        return {
            name: value
            for name, value in given.items()
            if isinstance(value, np.ndarray) or value != paper.get(name, value)
        }

    def format_version(self, problem: Any) -> int:
        """The oldest whose readers pose this very problem. Version 1's ignore unknown fields."""
        changed = self.departures(problem)
        versions = [2 if each.per else each.since for each in self.settings if each.name in changed]
        return max(versions, default=1)
