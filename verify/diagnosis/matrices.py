"""Which known mistake gives a case's own G, A or B."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from svmproblems import Subproblem
from svmproblems.problems import underlying
from svmproblems.validation import Array
from verify.audits.slips import Slip
from verify.diagnosis import lifted, wrong_models
from verify.matrices import paper_matrix, shapes


def wrong_matrices(
    problem: Any, given: Sequence[str], same: Callable[[str, Array], bool]
) -> Iterator[Slip]:
    """`same` says whether the given matrix of a name equals this one."""
    model = underlying(problem)
    wrong = [name for name in given if not same(name, paper_matrix(problem, name))]
    if "A" in wrong and same("A", model.y[:, None] * paper_matrix(problem, "A")):
        evidence = "In the L0/1 paper row i of A is y_i x_i'. In the S3VM paper D holds the labels."
        yield Slip("labels-in-a", "the labels in A", evidence)
    if "G" not in shapes(problem) or not lifted.fits(model):
        return
    true = lifted.Lifted.of(Subproblem.labeled_only(model))
    for mistake in wrong_models.MISTAKES:
        for altered in (vars(variant(true)) for variant in mistake.variants):
            changed = [k for k in "GAB" if k in given and np.any(altered[k] != getattr(true, k))]
            if changed and all(k in wrong and same(k, altered[k]) for k in changed):
                yield mistake.slip(f"The case's {', '.join(changed)} is reproduced by")
