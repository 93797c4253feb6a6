"""The L0/1-SSVM against the hinge SVMs, trained on labels of which some are flipped."""

from dataclasses import replace

import numpy as np

from algorithms.estimators import ZeroOneSVM
from cvxmodels.zero_one import solve_hinge, violations
from svmproblems import Status, ZeroOneProblem, datasets
from svmproblems.datasets import Dataset, Split
from svmproblems.scaling import Scaler
from svmproblems.zero_one_records import MARGIN_TOLERANCE
from verify.experiments.baselines import linear_svm
from verify.experiments.records import Learner, Prediction

FLIPPED = (0.0, 0.1, 0.2)
TRAINING_SHARE = 0.7
MOST_TRAINING_ROWS = 2000
_C = 1.0
_ZERO = 1e-9


def noisy_split(dataset: Dataset, seed: int, flipped: float) -> Split:
    """Training rows as `labeled`, and test rows, whose labels stay true, as `unlabeled`.

    Columns are standardised on the training rows. A seed's flips at 10% are among those at 20%.
    """
    known = len(np.flatnonzero(dataset.y))
    count = max(2, min(round(TRAINING_SHARE * known), known - 1, MOST_TRAINING_ROWS))
    split = datasets.split(dataset, count, seed)
    order = np.random.default_rng([seed, 1]).permutation(split.labeled)
    # One row of each class is spared, so that both classes remain.
    order = np.delete(order, np.unique(dataset.y[order], return_index=True)[1])
    y = dataset.y.copy()
    y[order[: round(flipped * count)]] *= -1
    X = Scaler.fit(dataset.X[split.labeled]).transform(dataset.X)
    return replace(split, dataset=replace(dataset, X=X, y=y))


def fitted(split: Split) -> ZeroOneSVM:
    X, y = split.dataset.X, split.dataset.y
    return ZeroOneSVM(c=_C).fit(X[split.labeled], y[split.labeled])


def _zero_one(split: Split) -> Prediction:
    model = fitted(split)
    return Prediction(
        model.decision_function(split.dataset.X[split.unlabeled]),
        nonzeros=int(np.count_nonzero(np.abs(model.result_.w) > _ZERO)),
        support_vectors=len(model.support_),
        converged=model.result_.status is Status.CONVERGED,
    )


def _l1_hinge(split: Split) -> Prediction:
    X, y = split.dataset.X, split.dataset.y
    problem = ZeroOneProblem(X[split.labeled], y[split.labeled], _C)
    result = solve_hinge(problem)
    u = violations(problem, result.coefficients)
    return Prediction(
        X[split.unlabeled] @ result.w + result.b,
        nonzeros=int(np.count_nonzero(np.abs(result.w) > _ZERO)),
        support_vectors=int(np.count_nonzero(u >= -MARGIN_TOLERANCE)),
        converged=result.status is Status.CONVERGED,
    )


METHODS: dict[str, Learner] = {"L0/1": _zero_one, "ℓ1 hinge": _l1_hinge, "ℓ2 hinge": linear_svm}
