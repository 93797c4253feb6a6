"""Seeded choices of the rows that keep their labels."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svmproblems.datasets.record import ClassWeights, Dataset
from svmproblems.errors import InputError
from svmproblems.problems import S3VMProblem
from svmproblems.validation import Array


@dataclass(frozen=True, eq=False)
class Split:
    """A data set, and the ascending indices of its labeled and unlabeled rows."""

    dataset: Dataset
    labeled: NDArray[np.intp]
    unlabeled: NDArray[np.intp]

    def s3vm_problem(self, *, class_weights: ClassWeights = None, **settings: Any) -> S3VMProblem:
        """Class weights apply to the labeled rows alone: no hidden label reaches the problem."""
        data = self.dataset
        c1 = data.costs(self.labeled, settings.pop("c1", S3VMProblem.c1), class_weights)
        c2 = data.costs(self.unlabeled, settings.pop("c2", S3VMProblem.c2))
        X, y = data.X, data.y
        return S3VMProblem(X[self.labeled], y[self.labeled], X[self.unlabeled], c1, c2, **settings)

    def error(self, predicted: Array) -> float | None:
        """The share of hidden labels that ±1 predictions for the unlabeled rows get wrong.

        None if the data set knows the class of no unlabeled row.
        """
        truth = self.dataset.y[self.unlabeled]
        hidden = truth != 0
        return float(np.mean(predicted[hidden] != truth[hidden])) if hidden.any() else None


def split(dataset: Dataset, labeled: int | None = None, seed: int = 0) -> Split:
    """Keep `labeled` labels, drawn at random but always from both classes, and hide the rest.

    By default a partly labeled set keeps all of its labels, a set of the DCA paper keeps the
    paper's count, and any other keeps a tenth (at least 10, but no more than half).
    """
    known = np.flatnonzero(dataset.y)
    count = _default_count(dataset, len(known)) if labeled is None else labeled
    if not 2 <= count <= len(known):
        raise InputError(
            f"the number of labeled rows must be from 2 (one of each class) to {len(known)}, "
            f"not {count}"
        )
    if seed < 0:
        raise InputError(f"the seed must be zero or positive, not {seed}")
    shuffled = np.random.default_rng(seed).permutation(known)
    positive = dataset.y[shuffled] > 0
    share = positive.mean() if dataset.stratified else positive[:count].mean()
    positives = int(np.clip(round(share * count), 1, count - 1))
    chosen = np.zeros(dataset.n_rows, dtype=bool)
    chosen[shuffled[positive][:positives]] = True
    chosen[shuffled[~positive][: count - positives]] = True
    return Split(dataset, np.flatnonzero(chosen), np.flatnonzero(~chosen))


def _default_count(dataset: Dataset, known: int) -> int:
    if known < dataset.n_rows:
        return known
    return dataset.labeled_count or max(2, min(max(10, round(known / 10)), known // 2))
