"""What a user would try instead of the S3VM. Each has one setting for all sets."""

from collections.abc import Callable
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.calibration import CalibratedClassifierCV
from sklearn.linear_model import LogisticRegression
from sklearn.semi_supervised import LabelSpreading, SelfTrainingClassifier
from sklearn.svm import SVC

from cvxmodels.laplacian import solve_laplacian_svm
from svmproblems import Status
from svmproblems.datasets import Split
from svmproblems.validation import Array
from verify.experiments.records import Learner, Prediction

_FOLDS = 5
MOST_UNLABELED = 5000
"""scikit-learn's semi-supervised methods train on a sample of this many unlabeled rows."""
MOST_FOR_LAPLACIAN = 1000
"""The Laplacian SVM trains on this many labeled rows, and as many unlabeled ones."""


def _sample(rows: np.ndarray, most: int) -> np.ndarray:
    """Evenly spaced rows, so that a set sorted by class keeps its proportions."""
    return rows[np.linspace(0, len(rows) - 1, min(most, len(rows))).astype(int)]


def _majority(split: Split) -> Prediction:
    return Prediction(np.full(len(split.unlabeled), split.dataset.y[split.labeled].sum()))


def linear_svm(split: Split) -> Prediction:
    X, y = split.dataset.X, split.dataset.y
    model = SVC(kernel="linear").fit(X[split.labeled], y[split.labeled])
    w = model.coef_[0]
    values = X[split.unlabeled] @ w + model.intercept_[0]
    return Prediction(values, int(np.count_nonzero(w)), len(model.support_))


def _rbf_svm(split: Split) -> Prediction:
    X, y = split.dataset.X, split.dataset.y
    return Prediction(SVC().fit(X[split.labeled], y[split.labeled]).predict(X[split.unlabeled]))


class _CalibratedSVC(SVC):
    """An RBF SVM with Platt's probabilities for self-training, however few the labels are."""

    def fit(self, X: Array, y: Array) -> Self:
        rarer, every_row = np.unique(y, return_counts=True)[1].min(), np.arange(len(y))
        folds = min(_FOLDS, int(rarer)) if rarer > 1 else [(every_row, every_row)]
        self.calibrated_ = CalibratedClassifierCV(SVC(), cv=folds, ensemble=False).fit(X, y)
        return super().fit(X, y)

    def predict_proba(self, X: Array) -> Array:
        return self.calibrated_.predict_proba(X)


def _semi_supervised(build: Callable[[], Any], split: Split) -> Prediction:
    X, y = split.dataset.X, split.dataset.y
    unlabeled = _sample(split.unlabeled, MOST_UNLABELED)
    targets = np.append(y[split.labeled] > 0, np.full(len(unlabeled), -1))
    model = build().fit(X[np.append(split.labeled, unlabeled)], targets)
    # Label spreading divides 0 by 0 for a row whose neighbours no label has reached.
    with np.errstate(invalid="ignore"):
        return Prediction(model.predict(X[split.unlabeled]))


def _laplacian_svm(split: Split) -> Prediction:
    X, y = split.dataset.X, split.dataset.y
    labeled, unlabeled = (
        _sample(rows, MOST_FOR_LAPLACIAN) for rows in (split.labeled, split.unlabeled)
    )
    model = solve_laplacian_svm(X[labeled], y[labeled], X[unlabeled])
    values = model.decision_values(X[split.unlabeled])
    return Prediction(values, converged=model.status is Status.CONVERGED)


SCIKIT_LEARN: dict[str, Learner] = {
    "linear SVM": linear_svm,
    "RBF SVM": _rbf_svm,
    "self-train LR": partial(
        _semi_supervised, lambda: SelfTrainingClassifier(LogisticRegression())
    ),
    "self-train SVM": partial(_semi_supervised, lambda: SelfTrainingClassifier(_CalibratedSVC())),
    "spreading": partial(_semi_supervised, lambda: LabelSpreading(kernel="knn")),
}
OTHERS: dict[str, Learner] = {"majority": _majority, "Laplacian SVM": _laplacian_svm}
METHODS = SCIKIT_LEARN | OTHERS
