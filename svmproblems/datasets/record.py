"""A two-class data set, and the choices that turn a file into one."""

from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from svmproblems import validation
from svmproblems.errors import InputError
from svmproblems.problems import ZeroOneProblem
from svmproblems.scaling import Scaler
from svmproblems.validation import Array

ClassWeights = Literal["balanced"] | tuple[float, float] | None
"""Factors for the negative and the positive class. "balanced" gives both the same total cost."""


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """How to read a user's file. A column is a name, or a number counted from 1.

    Attributes:
        label: the column of classes; if None, the one that the header declares, or the last.
        classes: the negative and the positive class; rows of other classes are left out.
        drop: columns that are not features.
        keep: columns that are features, though they look like row counters or identifiers.
        categorical: columns to encode as 0/1 columns, whatever they hold.
        unlabeled: a label that means "unlabeled", as an empty cell always does.
        drop_missing: leave out the rows that lack a feature, instead of refusing the file.
        header: whether the first row holds names; None tells it from the cells.
        decimal: the decimal mark, "." or ","; None tells it from the cells.
        sheet: the sheet of a workbook that has several tables.
        weights: a column that holds each row's weight, and is no feature.
    """

    label: str | int | None = None
    classes: tuple[str, str] | None = None
    drop: tuple[str | int, ...] = ()
    keep: tuple[str | int, ...] = ()
    categorical: tuple[str | int, ...] = ()
    unlabeled: str | None = None
    drop_missing: bool = False
    header: bool | None = None
    decimal: str | None = None
    sheet: str | None = None
    weights: str | int | None = None


@dataclass(frozen=True, eq=False)
class Dataset:
    """Rows in their source's order and units.

    Attributes:
        X: (rows, features).
        y: (rows,), -1 and +1 for the two `class_names` in turn, and 0 for an unlabeled row.
        label_name: the column that y came from.
        labeled_count: how many labels the DCA paper keeps, for one of its sets.
        stratified: whether a split keeps the classes in proportion.
        kept: for a file, which of its data rows are in X.
        notes: what a reader of a file left out or assumed.
        weights: (rows,), by which the problems multiply each row's cost; None if all are alike.
    """

    name: str
    X: Array = field(repr=False)
    y: Array = field(repr=False)
    feature_names: tuple[str, ...]
    class_names: tuple[str, str]
    _: KW_ONLY
    label_name: str = "label"
    credit: str = ""
    labeled_count: int | None = None
    stratified: bool = False
    kept: NDArray[np.bool_] | None = field(default=None, repr=False)
    notes: tuple[str, ...] = ()
    weights: Array | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        # A reader hands over a read-only matrix of its own, which may be too large to copy.
        is_frozen = isinstance(self.X, np.ndarray) and self.X.base is None and not self.X.flags["W"]
        X = validation.matrix("X", self.X, copy=not is_frozen)
        y = validation.vector("y", self.y, len(X))
        validation.labels(y[y != 0], int(np.count_nonzero(y)))
        if len(self.feature_names) != X.shape[1]:
            raise InputError(f"{len(self.feature_names)} names for {X.shape[1]} features")
        object.__setattr__(self, "X", X)
        object.__setattr__(self, "y", y)
        if self.weights is not None:
            object.__setattr__(self, "weights", validation.vector("weights", self.weights, len(X)))

    @property
    def n_rows(self) -> int:
        return len(self.X)

    @property
    def n_features(self) -> int:
        return int(self.X.shape[1])

    @property
    def class_counts(self) -> dict[str, int]:
        counts = (int((self.y == sign).sum()) for sign in (-1, 1))
        return dict(zip(self.class_names, counts, strict=True))

    def standardised(self) -> Self:
        """The same rows with each column at mean 0 and deviation 1. No label is used."""
        return replace(self, X=Scaler.fit(self.X).transform(self.X))

    def costs(
        self, rows: NDArray[np.intp], cost: Any, class_weights: ClassWeights = None
    ) -> float | Array:
        """These rows' costs: the model's, times each row's weight and its class's."""
        if self.weights is None and class_weights is None:
            return cost
        weights = np.ones(len(rows)) if self.weights is None else self.weights[rows]
        if class_weights is not None:
            classes = (self.y[rows] > 0).astype(int)
            if isinstance(class_weights, str):
                validation.choice("class_weights", class_weights, ("balanced",))
                totals = np.bincount(classes, weights, minlength=2)
                factors = totals.mean() / np.where(totals > 0, totals, 1)
            else:
                factors = validation.vector("class_weights", class_weights, 2)
            weights = weights * factors[classes]
        return validation.weights("the cost", cost, len(rows), may_be_zero=True) * weights

    def zero_one_problem(
        self, c: float | Array = 1.0, *, class_weights: ClassWeights = None, **settings: Any
    ) -> ZeroOneProblem:
        """The supervised L0/1 model, on every row that has a label."""
        known = np.flatnonzero(self.y)
        costs = self.costs(known, c, class_weights)
        return ZeroOneProblem(self.X[known], self.y[known], costs, **settings)
