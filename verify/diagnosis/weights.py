"""(18) with its terms weighted otherwise, and the names by which such a weight may go."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from svmproblems import S3VMProblem
from verify.diagnosis.lifted import Lifted

TERMS = ("G", "λ1", "w_bar", "C1", "C2")


def ratios(problem: S3VMProblem) -> dict[str, float]:
    """What a weight is off by, if a count or another weight was taken for the right one."""
    n, labeled, unlabeled = problem.n_rows, problem.n_labeled, problem.n_unlabeled
    known = {"(n/l)": n / labeled, "n": n, "(2n)": 2 * n, "l": labeled, "(n − l)": unlabeled}
    for above, below, name in (("lam", "lam1", "(λ/λ1)"), ("c1", "c2", "(C1/C2)")):
        top, bottom = getattr(problem, above), getattr(problem, below)
        if np.ndim(top) == np.ndim(bottom) == 0 and top and bottom:
            known[name] = top / bottom
    return {name: float(value) for name, value in known.items() if value}


def weighted(model: Lifted, factors: Mapping[str, float]) -> Lifted:
    G, slope, w_bar, c1, c2 = (factors.get(name, 1.0) for name in TERMS)
    return replace(
        model,
        G=G * model.G,
        slope=slope * model.slope,
        w_bar=w_bar * model.w_bar,
        c1=c1 * model.c1,
        eta_bar=c2 * model.eta_bar,
        gamma_bar=c2 * model.gamma_bar,
    )
