"""Replay every solver of the gallery: python -m examples.gallery"""

from collections.abc import Callable
from types import ModuleType

import numpy as np

import cvxmodels
import verify
from examples.gallery import (
    consensus_svm,
    faults,
    l1_minus_l2,
    lasso,
    least_deviations,
    robust_pca,
    total_variation,
)
from examples.gallery.steps import show
from verify.audits.verdicts import Audit

WRONG = {
    lasso: [faults.not_rescaled, faults.argument_scaled],
    total_variation: [faults.wrong_sign_of_z],
    least_deviations: [faults.multiplier_assigned],
    consensus_svm: [faults.two_slips],
    robust_pca: [faults.sigma_raised_early],
    l1_minus_l2: [faults.norm_added],
}


def replay(example: ModuleType, solve: Callable) -> Audit:
    data = example.data(np.random.default_rng(0))
    declared = example.declare(**data)
    if isinstance(declared, cvxmodels.DCProgram):
        start, options = {"x": np.zeros(declared.shapes["x"])}, {}
    else:
        start = {name: np.zeros(shape) for name, shape in declared.shapes.items()}
        options = {"sigma": 2.5}
    return verify.replay(declared, solve(**data, **options, start=start, count=12))


if __name__ == "__main__":
    for example, wrong in WRONG.items():
        show(example.__name__.rpartition(".")[2], replay(example, example.solve))
        for solve in wrong:
            show(f"  {solve.__name__}", replay(example, solve))
