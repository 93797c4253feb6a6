"""What the judge must know about a model."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from svmproblems.validation import Array
from verify.audits.intervals import Watcher
from verify.audits.s3vm_references import InnerSolver
from verify.audits.verdicts import Audit, Check
from verify.models.small_rows import Entry

Posed = TypeVar("Posed")


class AuditOptions(NamedTuple):
    """As `verify.audit` describes them."""

    tolerance: float
    solver: str | None
    time_limit: float | None
    exact: float | None
    candidates: Sequence[Any]
    inner_solver: InnerSolver | None
    progress: Watcher | None


class MultiplierConditions(NamedTuple):
    """At one point: the residuals of any multipliers by block, and the factor that they are off."""

    equation: str
    residuals: Callable[[Array], dict[str, float]]
    scale: Callable[[Array], float]


@dataclass(frozen=True)
class Rules(ABC, Generic[Posed]):
    """One model's rules, applied to one problem."""

    problem: Posed

    is_convex: ClassVar[bool] = False

    @staticmethod
    @abstractmethod
    def suite() -> Iterator[Entry]: ...

    @staticmethod
    @abstractmethod
    def siblings() -> Iterator[Entry]:
        """A case of every variant of the model."""

    @abstractmethod
    def audit(self, answer: Any, options: AuditOptions) -> Audit: ...

    @property
    @abstractmethod
    def matrices_equation(self) -> str:
        """Where the paper defines its matrices."""

    @abstractmethod
    def shapes(self) -> dict[str, tuple[int, int]]: ...

    @abstractmethod
    def matrix(self, name: str) -> Array: ...

    @abstractmethod
    def stated_objective(self, w: Array, claimed: float, recounted: float) -> tuple[float, float]:
        """What an answer should state as its objective, and the rounding that it may carry."""

    @abstractmethod
    def multiplier_conditions(self, w: Array) -> MultiplierConditions | None:
        """None at a tie, which leaves the conditions open."""

    def assignment_checks(self, w: Array, assignment: Array) -> list[Check]:
        return []

    def proposer(self) -> InnerSolver | None:
        """A solver of ours to ask before CVXPY. What it proposes is verified like the rest."""
        return None
