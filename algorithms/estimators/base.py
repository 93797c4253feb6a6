"""What both classifiers share: reading X and y, predicting, and describing the fit."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import accuracy_score
from sklearn.utils import Tags, check_consistent_length, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from algorithms.estimators import labels
from algorithms.estimators.model_selection import labeled_for_scoring
from algorithms.estimators.units import Polynomial, Units
from svmproblems import InputError, Status
from svmproblems.quadric import Quadric
from svmproblems.validation import Array


class SurfaceClassifier(ClassifierMixin, BaseEstimator, ABC):
    """Two classes, on either side of a surface f(x) = 0. `classes_[1]` has f > 0."""

    unlabeled: Any
    random_state: Any
    units_: Units

    @abstractmethod
    def _values(self, Z: Array) -> Array:
        """f at rows that are in the problem's units."""

    @abstractmethod
    def _polynomial(self) -> Polynomial: ...

    def decision_function(self, X: ArrayLike) -> Array:
        """f at each row of X, which is in the caller's units."""
        check_is_fitted(self)
        return self._values(self.units_.transform(self._rows(X)))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        positive = self.decision_function(X) > 0
        return self.classes_[positive.astype(int)]

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The accuracy on the rows that have a label."""
        predicted = self.predict(X)
        known, values = labeled_for_scoring(self, X, y, self.unlabeled)
        weights = None if sample_weight is None else np.asarray(sample_weight)[known]
        return float(accuracy_score(values, predicted[known], sample_weight=weights))

    @property
    def surface_(self) -> Quadric:
        """(Q, b, c) in the caller's units."""
        check_is_fitted(self)
        return self._polynomial().expanded()

    @property
    def features_used_(self) -> list[str]:
        """The names of the columns that f depends on: x0, x1, ... if X had no names."""
        check_is_fitted(self)
        names = self._names()
        return [names[column] for column in self._polynomial().features_used()]

    def formula(self, digits: int = 4, *, names: Sequence[str] | None = None) -> str:
        """f in the caller's units, one term a line. `names` replace those of the columns."""
        check_is_fitted(self)
        if names is not None and len(names) != self.n_features_in_:
            raise InputError(f"{len(names)} names for {self.n_features_in_} features")
        return self._polynomial().text(self._names() if names is None else list(names), digits)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "result_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def _names(self) -> list[str]:
        numbered = (f"x{column}" for column in range(self.n_features_in_))
        return list(getattr(self, "feature_names_in_", numbered))

    def _rows(self, X: ArrayLike, **options: Any) -> Array:
        return validate_data(self, X, dtype=np.float64, **{"reset": False, **options})

    def _begin(self, X: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
        """The rows, and their signs with 0 for unlabeled. A fit that fails leaves no old model."""
        self.__dict__.pop("result_", None)
        found = labels.read(y, self.unlabeled)
        rows = self._rows(X, reset=True)
        check_consistent_length(rows, found.known)
        self.classes_, signs = labels.two_classes(found)
        return rows, signs

    def _seed(self) -> int:
        return int(check_random_state(self.random_state).randint(2**31 - 1))

    def _finish(self, Z: Array, signs: Array, status: Status) -> None:
        positive = np.where(signs == 0, self._values(Z), signs) > 0
        self.transduction_ = self.classes_[positive.astype(int)]
        if status is not Status.CONVERGED:
            message = f"{type(self).__name__} did not converge ({status}): {status.remedy}"
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
