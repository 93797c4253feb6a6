"""The three problems, as frozen and validated raw data. No objective is defined here."""

import math
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any, Literal, Self, get_args, overload

import numpy as np
from numpy.typing import NDArray

from svmproblems import memory, validation
from svmproblems.errors import InputError
from svmproblems.step import ConvexStep
from svmproblems.terms import Loss, Norm, Penalty
from svmproblems.validation import Array

Surface = Literal["full", "diagonal", "linear"]
SURFACES: tuple[Surface, ...] = get_args(Surface)

# A linearisation saved in single precision may overshoot its bound by this much, relatively.
_SLOPE_ROUNDING = 1e-6
_BYTES_PER_COEFFICIENT = 400


def coefficient_count(features: int, surface: Surface) -> int:
    """The length of w: the free entries of Q, then b, then c."""
    in_q = {"full": features * (features + 1) // 2, "diagonal": features, "linear": 0}[surface]
    return in_q + features + 1


def _frozen(array: NDArray[Any]) -> NDArray[Any]:
    array.flags.writeable = False
    return array


def _store(record: object, **fields: Any) -> None:
    for name, value in fields.items():
        object.__setattr__(record, name, value)


@dataclass(frozen=True, eq=False)
class S3VMProblem:
    """The sparse quadratic semi-supervised SVM (11), for f(x) = ½ x'Qx + b'x + c.

    The coefficients are w = (free entries of Q, b, c). The defaults give the paper's model.

    Attributes:
        X_labeled: (labeled, features).
        y: (labeled,), each +1 or -1, with both classes present.
        X_unlabeled: (unlabeled, features); it may be empty.
        c1, c2: the cost of the labeled and of the unlabeled rows' losses: one for all, or one each.
        lam, lam1: the cap and the slope of the penalty min(lam, lam1 |w_j|). There may be a
            slope for each coefficient.
        surface: the free entries of Q: its upper triangle row by row, its diagonal, or none.
        penalty: "capped" as above, or the name of another in `svmproblems.terms`.
        shape: that penalty's own parameter, if it has one; None for its default.
        loss: "hinge", or the name of another in `svmproblems.terms`.
        penalise_intercept: whether the penalty covers c.
        balance: the least and the greatest share of unlabeled rows assigned to class +1.
    """

    X_labeled: Array
    y: Array
    X_unlabeled: Array
    c1: float | Array = 1.0
    c2: float | Array = 0.1
    lam: float = 0.02
    lam1: float | Array = 0.1
    _: KW_ONLY
    surface: Surface = "full"
    penalty: str = "capped"
    shape: float | None = None
    loss: str = "hinge"
    penalise_intercept: bool = True
    balance: tuple[float, float] = (0.0, 1.0)

    def __post_init__(self) -> None:
        labeled = validation.matrix("X_labeled", self.X_labeled)
        unlabeled = validation.finite_array("X_unlabeled", self.X_unlabeled)
        if unlabeled.size == 0:
            unlabeled = unlabeled.reshape(0, labeled.shape[1])
        if unlabeled.shape[1:] != labeled.shape[1:]:
            raise InputError(
                f"X_unlabeled must have {labeled.shape[1]} columns like X_labeled, "
                f"not shape {unlabeled.shape}"
            )
        validation.choice("surface", self.surface, SURFACES)
        Loss.named(self.loss)
        shape = Penalty.named(self.penalty).checked_shape(self.shape)
        size = coefficient_count(labeled.shape[1], self.surface)
        low, high = validation.vector("balance", self.balance, 2).tolist()
        if not 0 <= low <= high <= 1:
            raise InputError(f"balance needs 0 <= low <= high <= 1, not ({low:g}, {high:g})")
        _store(
            self,
            X_labeled=labeled,
            y=validation.labels(self.y, len(labeled)),
            X_unlabeled=unlabeled,
            c1=validation.weights("c1", self.c1, len(labeled)),
            c2=validation.weights("c2", self.c2, len(unlabeled), may_be_zero=True),
            lam=validation.weight("lam", self.lam, may_be_zero=True),
            lam1=validation.weights("lam1", self.lam1, size, may_be_zero=True),
            shape=None if self.shape is None else shape,
            penalise_intercept=bool(self.penalise_intercept),
            balance=(low, high),
        )
        validation.both_classes_cost("c1", self.c1, self.y)

    @property
    def n_labeled(self) -> int:
        return len(self.X_labeled)

    @property
    def n_unlabeled(self) -> int:
        return len(self.X_unlabeled)

    @property
    def n_rows(self) -> int:
        return self.n_labeled + self.n_unlabeled

    @property
    def n_features(self) -> int:
        return int(self.X_labeled.shape[1])

    @property
    def n_coefficients(self) -> int:
        return coefficient_count(self.n_features, self.surface)

    @property
    def X(self) -> Array:
        """All rows, the labeled ones first."""
        return np.vstack([self.X_labeled, self.X_unlabeled])

    @cached_property
    def costs(self) -> Array:
        """(rows,): C1 for each labeled row, then C2 for each unlabeled one."""
        labeled, unlabeled = np.full(self.n_labeled, self.c1), np.full(self.n_unlabeled, self.c2)
        return _frozen(np.concatenate([labeled, unlabeled]))

    @cached_property
    def penalty_term(self) -> Penalty:
        kind = Penalty.named(self.penalty)
        slope = np.full(self.n_coefficients, self.lam1 * kind.uses_slope)
        slope[-1] *= self.penalise_intercept
        return kind(_frozen(slope), self.lam, kind.checked_shape(self.shape))

    @property
    def loss_term(self) -> Loss:
        return Loss.named(self.loss)()

    @cached_property
    def _stack(self) -> tuple[NDArray[np.intp], Array]:
        """The row and the sign of each of ξ, η and γ."""
        rows, ones = np.arange(self.n_rows), np.ones(self.n_unlabeled)
        stacked = np.concatenate([rows, rows[self.n_labeled :]])
        return _frozen(stacked), _frozen(np.concatenate([self.y, ones, -ones]))

    @property
    def positive_range(self) -> tuple[int, int]:
        """The balance band in whole rows, rounded outward so that it is never empty."""
        low, high = (round(share * self.n_unlabeled, 9) for share in self.balance)
        return math.floor(low), math.ceil(high)

    def require_memory(self, needed: float, job: str) -> None:
        """Refuse a job that needs these bytes besides its vectors, and name smaller surfaces."""
        smaller = {"full": "surface 'diagonal' or 'linear'", "diagonal": "surface 'linear'"}
        memory.require(
            needed + _BYTES_PER_COEFFICIENT * self.n_coefficients,
            f"{job} on {self.n_rows:,} rows and {self.n_coefficients:,} coefficients",
            f"use {smaller.get(self.surface, 'fewer rows')}, or fewer features",
        )


@dataclass(frozen=True, eq=False)
class Subproblem:
    """The convex subproblem (18): a problem and a linearisation of its concave part.

    Attributes:
        w_bar: (coefficients,), no larger than the penalty's slope, so that (18) is bounded.
        eta_bar, gamma_bar: (unlabeled,), zero or negative.
    """

    problem: S3VMProblem
    w_bar: Array
    eta_bar: Array
    gamma_bar: Array

    def __post_init__(self) -> None:
        problem = self.problem
        w_bar = validation.vector("w_bar", self.w_bar, problem.n_coefficients)
        limit = problem.penalty_term.slope
        if (too_steep := np.abs(w_bar) > limit * (1 + _SLOPE_ROUNDING)).any():
            j = int(too_steep.argmax())
            raise InputError(
                f"w_bar[{j}] = {w_bar[j]:g} exceeds the penalty's slope {limit[j]:g}, "
                "so it is not a subgradient and (18) may be unbounded"
            )
        _store(self, w_bar=_frozen(np.clip(w_bar, -limit, limit)))
        for name in ("eta_bar", "gamma_bar"):
            slopes = validation.vector(name, getattr(self, name), problem.n_unlabeled)
            if (slopes > 0).any():
                raise InputError(f"{name} must be zero or negative, or (18) is unbounded")
            _store(self, **{name: slopes})

    @cached_property
    def step(self) -> ConvexStep:
        problem = self.problem
        row, sign = problem._stack
        cost = np.concatenate([problem.costs[: problem.n_labeled], -self.eta_bar, -self.gamma_bar])
        slope, loss = problem.penalty_term.slope, problem.loss_term
        return ConvexStep(
            row=row, sign=sign, cost=_frozen(cost), loss=loss, slope=slope, w_bar=self.w_bar
        )

    @classmethod
    def labeled_only(cls, problem: S3VMProblem) -> Self:
        """The all-zero linearisation: DCA's natural start, though not a DCA step."""
        problem.require_memory(0, "the model")
        no_hinges = np.zeros(problem.n_unlabeled)
        return cls(problem, np.zeros(problem.n_coefficients), no_hinges, no_hinges)


@dataclass(frozen=True, eq=False)
class ZeroOneProblem:
    """The L0/1-SSVM (12): minimise ‖w‖₁ + c · #{i : y_i (w'x_i + b) < 1}.

    Attributes:
        X: (rows, features).
        y: (rows,), each +1 or -1, with both classes present.
        c: the price of a row inside the margin: one for all, or one each.
        norm: "l1", or "l2" for ½‖w‖² in place of ‖w‖₁, which is model (9).
    """

    X: Array
    y: Array
    c: float | Array = 1.0
    norm: str = "l1"

    def __post_init__(self) -> None:
        Norm.named(self.norm)
        X = validation.matrix("X", self.X)
        y, c = validation.labels(self.y, len(X)), validation.weights("c", self.c, len(X))
        validation.both_classes_cost("c", c, y)
        _store(self, X=X, y=y, c=c)

    @cached_property
    def costs(self) -> Array:
        """(rows,): the price of each row."""
        return _frozen(np.full(self.n_rows, self.c))

    @property
    def norm_term(self) -> Norm:
        return Norm.named(self.norm)()

    @property
    def n_rows(self) -> int:
        return len(self.X)

    @property
    def n_features(self) -> int:
        return int(self.X.shape[1])

    @property
    def n_coefficients(self) -> int:
        """The length of (w, b)."""
        return self.n_features + 1

    @property
    def n_unlabeled(self) -> int:
        return 0


Problem = S3VMProblem | Subproblem | ZeroOneProblem


@overload
def underlying(problem: S3VMProblem | Subproblem) -> S3VMProblem: ...
@overload
def underlying(problem: ZeroOneProblem) -> ZeroOneProblem: ...
def underlying(problem: Problem) -> S3VMProblem | ZeroOneProblem:
    """The record that holds the rows and the weights."""
    return problem.problem if isinstance(problem, Subproblem) else problem
