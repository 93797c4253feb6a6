"""The S3VM's columns: its defaults, its two simpler variants, and the grid."""

import itertools
from functools import partial
from typing import Any

import numpy as np

from algorithms.estimators import QuadraticS3VM
from svmproblems import Status
from svmproblems.datasets import Split
from svmproblems.problems import SURFACES
from verify.experiments.records import Learner, Prediction

DEFAULTS = "defaults"


def fitted(split: Split, **settings: Any) -> QuadraticS3VM:
    y = np.full(split.dataset.n_rows, np.nan)
    y[split.labeled] = split.dataset.y[split.labeled]
    return QuadraticS3VM(**settings).fit(split.dataset.X, y)


def _s3vm(split: Split, *, labels_share: bool = False, **settings: Any) -> Prediction:
    if labels_share:
        share = np.mean(split.dataset.y[split.labeled] > 0)
        settings["balance"] = (share, share)
    model = fitted(split, **settings)
    return Prediction(
        model.transduction_[split.unlabeled],
        nonzeros=int(np.count_nonzero(model.result_.w)),
        converged=model.result_.status is Status.CONVERGED,
    )


def _grid() -> dict[str, Learner]:
    bands = {"auto": False, "labels' share": True}
    return {
        f"{surface}, c1={c1}, balance={band}": partial(
            _s3vm, surface=surface, c1=c1, labels_share=bands[band]
        )
        for surface, c1, band in itertools.product(SURFACES, (3, 30, 300), bands)
    }


GRID = _grid()
VARIANTS: dict[str, Learner] = {
    "ours, ℓ1": partial(_s3vm, penalty="l1"),
    "ours, linear": partial(_s3vm, surface="linear"),
}
METHODS: dict[str, Learner] = {DEFAULTS: _s3vm, **VARIANTS, **GRID}
