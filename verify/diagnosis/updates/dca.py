"""Algorithm 1, one formula a variable, and the ways in which it goes wrong.

A state is a step. The step before the first has no linearisation, and its w_next is the start.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from svmproblems import S3VMProblem, Subproblem
from svmproblems.terms import Capped
from svmproblems.traces import DCAStep
from svmproblems.validation import Array
from verify.certificates import surface
from verify.certificates.s3vm import assignment
from verify.certificates.subgradients import Subdifferential
from verify.diagnosis.lifted import Lifted, fits
from verify.diagnosis.mistakes import Formula, Mistake


def model(problem: S3VMProblem) -> S3VMProblem:
    return problem


def start(problem: S3VMProblem, from_zero: bool = False) -> DCAStep:
    first = Subproblem.labeled_only(problem)
    w = first.w_bar if from_zero else Lifted.of(first).solve()[0]
    return before_first(problem, w)


def before_first(problem: S3VMProblem, w: Array) -> DCAStep:
    none = Subproblem.labeled_only(problem)
    return DCAStep(w=w, w_bar=none.w_bar, eta_bar=none.eta_bar, gamma_bar=none.gamma_bar, w_next=w)


def _f(p: S3VMProblem, new: Any) -> Array:
    return surface.decision_values(p, new.w, p.X_unlabeled)


def _eta_bar(p: S3VMProblem, old: Any, new: Any) -> Array:
    return np.where(assignment(p, _f(p, new)) > 0, -p.c2, 0.0)


def tangent(p: S3VMProblem, w: Array, slope: Array | float, threshold: Array | float) -> Array:
    """w̄ with this slope beyond this threshold. NaN if the penalty has no cap to get wrong."""
    if not isinstance(p.penalty_term, Capped):
        return np.full(len(w), np.nan)
    return slope * np.sign(w) * ((p.penalty_term.slope > 0) & (np.abs(w) > threshold))


def _w_next(p: S3VMProblem, new: Any, weight_of_w_bar: float = 1.0) -> Array:
    if not fits(p):
        raise ValueError("too large to repeat")
    bars = {
        "w_bar": weight_of_w_bar * new.w_bar,
        "eta_bar": new.eta_bar,
        "gamma_bar": new.gamma_bar,
    }
    return replace(Lifted.of(Subproblem.labeled_only(p)), **bars).solve()[0]


# p is the problem, o the step before, and n this step so far.
FORMULAS: dict[str, Formula] = {
    "w": lambda p, o, n: o.w_next,
    "eta_bar": _eta_bar,  # (15)
    "gamma_bar": lambda p, o, n: -p.c2 - n.eta_bar,  # (16)
    "w_bar": lambda p, o, n: Subdifferential(p, n.w).slopes.usual,  # (17)
    "w_next": lambda p, o, n: _w_next(p, n),  # (18)
}

MISTAKES = (
    Mistake(
        key="nothing-at-a-tie",
        name="no subgradient at a tie",
        place="(15), (16)",
        printed="η̄ = γ̄ = 0 where η = γ",
        correct="η̄ + γ̄ = −C2 on every row",
        misprint=True,
        formulas={
            "gamma_bar": lambda p, o, n: -p.c2 * (_f(p, n) < 0),
            "eta_bar": lambda p, o, n: -p.c2 * (_f(p, n) > 0),
        },
    ),
    Mistake(
        key="w-bar-as-printed",
        name="the slope and the threshold of w_bar",
        place="(17)",
        printed="w̄ = λ sign(w) where |w| > 1/λ1",
        correct="w̄ = λ1 sign(w) where |w| > λ/λ1",
        misprint=True,
        formulas={"w_bar": lambda p, o, n: tangent(p, n.w, p.lam, 1 / p.lam1)},
    ),
    Mistake(
        key="solvers-slacks",
        name="sides read from the solver's slacks",
        place="Algorithm 1",
        printed="(15) compares the η and γ that the solver returned, and the free one is huge",
        correct="recompute both slacks from w",
        misprint=True,
        # The slack that cost nothing is the larger one, so no row ever changes sides.
        formulas={
            "eta_bar": lambda p, o, n: np.where(
                (o.eta_bar != 0) | (o.gamma_bar != 0), o.eta_bar, _eta_bar(p, o, n)
            )
        },
    ),
    Mistake(
        key="w-bar-slope",
        name="λ for λ1 in w_bar",
        place="(17)",
        printed="w̄ = λ sign(w) where |w| > λ/λ1",
        correct="w̄ = λ1 sign(w) where |w| > λ/λ1",
        formulas={"w_bar": lambda p, o, n: tangent(p, n.w, p.lam, p.lam / p.lam1)},
    ),
    Mistake(
        key="dearer-side",
        name="the dearer slack is charged",
        place="(15), (16)",
        printed="η̄ = −C2 where f < 0",
        correct="η̄ = −C2 where f > 0",
        formulas={"eta_bar": lambda p, o, n: -p.c2 - _eta_bar(p, o, n)},
    ),
    Mistake(
        key="w-bar-not-passed",
        name="w_bar not passed to the inner solver",
        place="(18)",
        printed="(18) without −⟨w̄, w⟩",
        correct="(18) has −⟨w̄, w⟩",
        formulas={"w_next": lambda p, o, n: _w_next(p, n, weight_of_w_bar=0.0)},
    ),
)
