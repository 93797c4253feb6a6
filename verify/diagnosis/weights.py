"""(18) with its terms weighted otherwise, and the names by which such a weight may go."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from svmproblems import S3VMProblem
from verify.audits.slips import Slip
from verify.diagnosis.lifted import Lifted

TERMS = ("G", "λ1", "w_bar", "C1", "C2")
_PLAIN = (0.0, 1.0, -1.0, 2.0, 0.5, 10.0, 0.1, 100.0, 0.01)
_NEAR = 0.02


def ratios(problem: S3VMProblem) -> dict[str, float]:
    """What a weight is off by, if a count or another weight was taken for the right one."""
    n, labeled, unlabeled = problem.n_rows, problem.n_labeled, problem.n_unlabeled
    known = {"(n/l)": n / labeled, "n": n, "(2n)": 2 * n, "l": labeled, "(n − l)": unlabeled}
    for above, below, name in (("lam", "lam1", "(λ/λ1)"), ("c1", "c2", "(C1/C2)")):
        top, bottom = getattr(problem, above), getattr(problem, below)
        if np.ndim(top) == np.ndim(bottom) == 0 and top and bottom:
            known[name] = top / bottom
    return {name: float(value) for name, value in known.items() if value}


def names(problem: S3VMProblem) -> dict[float, str]:
    """The factors that somebody would write, with their symbols."""
    known = ratios(problem)
    inverse = {1 / value: f"1/{name}" for name, value in known.items()}
    return inverse | {value: name for name, value in known.items()} | dict.fromkeys(_PLAIN, "")


def snapped(factor: float, known: Mapping[float, str], near: float = _NEAR) -> float | None:
    close = [x for x in known if abs(factor - x) <= near * (abs(x) or 0.01)]
    return min(close, key=lambda x: abs(factor - x), default=None)


def times(factor: float, known: Mapping[float, str]) -> str:
    symbol = known.get(factor)
    return f"× {factor:.4g}".replace("× -", "× −") + f", which is {symbol}" * bool(symbol)


def slip(problem: S3VMProblem, factors: Mapping[str, float]) -> Slip:
    known = names(problem)
    said = " and ".join(f"{name} {times(factor, known)}" for name, factor in factors.items())
    evidence = "The answer solves (18) with those weights, and the others as they are."
    return Slip(f"weights: {said}", f"optimal for {said}", evidence, factors=factors)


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
