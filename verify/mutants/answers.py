"""Bugs that are judged from the answer alone: in how it was reached, or how it was saved."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from svmproblems import Subproblem, ZeroOneProblem
from svmproblems.exchange import Answer, Case
from svmproblems.validation import Array
from verify.diagnosis.mistakes import Formula
from verify.diagnosis.updates import sgs_admm
from verify.mutants import trials
from verify.mutants.bugs import Bug


def run_sgs_admm(
    case: Case, iterations: int, changes: Mapping[str, Formula], traced: int = 0, **start: Any
) -> Answer:
    """The last iterate, with a trace of the first `traced` iterations."""
    run = trials.trace(case, changes, iterations, **start)
    return Answer(run[-1].after.w, trace=run[:traced])


def _changed(field: str, change: Callable[[Array], Array]) -> Callable[[Case, Answer], Answer]:
    def spoil(case: Case, right: Answer) -> Answer:
        changes: dict[str, Any] = {field: change(getattr(right, field))}
        return replace(right, **changes)

    return spoil


def _hinge(case: Case, right: Answer) -> Answer:
    from cvxmodels.zero_one import solve_hinge

    assert isinstance(case.problem, ZeroOneProblem)
    return Answer(solve_hinge(case.problem).coefficients)


def _whole(case: Case, right: Answer) -> Answer:
    from cvxmodels import solve_s3vm

    assert isinstance(case.problem, Subproblem)
    return Answer(solve_s3vm(case.problem.problem).w)


BUGS = (
    Bug(
        key=sgs_admm.THRESHOLD.key,
        name="a threshold without 1/σ, with no trace",
        place="(33)",
        printed=sgs_admm.THRESHOLD.printed,
        correct=sgs_admm.THRESHOLD.correct,
        spoil=lambda case, right: run_sgs_admm(case, 1500, sgs_admm.THRESHOLD.formulas),
    ),
    Bug(
        key="stopped-early",
        name="stopping early",
        place="Algorithm 2",
        printed="40 iterations",
        correct="iterate until the residuals are small",
        spoil=lambda case, right: run_sgs_admm(case, 40, {}, traced=40),
    ),
    Bug(
        key="few-digits",
        name="a file saved with too few digits",
        place="the file",
        printed="4 decimals",
        correct="17 significant digits",
        spoil=_changed("coefficients", lambda w: w.round(4)),
    ),
    Bug(
        key="negated",
        name="the classes swapped",
        place="y",
        printed="−w",
        correct="f > 0 where y = +1",
        spoil=_changed("coefficients", np.negative),
    ),
    Bug(
        key="whole-model",
        name="the whole S3VM in place of (18)",
        place="(18)",
        printed="DCA runs to its end",
        correct="one convex solve, at the case's linearisation",
        spoil=_whole,
    ),
    Bug(
        key="multiplier-sign",
        name="the sign of the multipliers",
        place="(22)",
        printed="s is saved as mu",
        correct="μ = −s",
        spoil=_changed("multipliers", np.negative),
    ),
    Bug(
        key="multiplier-scale",
        name="scaled multipliers",
        place="(22)",
        printed="μ/σ",
        correct="μ",
        spoil=_changed("multipliers", lambda mu: mu / 0.25),
    ),
    Bug(
        key="intercept-first",
        name="coefficient order: b first",
        place="L0/1 (12)",
        printed="(b, w)",
        correct="(w, b)",
        case="l01_easy",
        spoil=_changed("coefficients", lambda w: np.roll(w, 1)),
    ),
    Bug(
        key="few-digits",
        name="margins lost to rounding",
        place="L0/1, the file",
        printed="3 decimals",
        correct="17 significant digits",
        case="l01_easy",
        spoil=_changed("coefficients", lambda w: w.round(3)),
    ),
    Bug(
        key="hinge-loss",
        name="the hinge loss for the 0/1 loss",
        place="L0/1 (12)",
        printed="‖w‖₁ + C Σ (u)+",
        correct="‖w‖₁ + C #{u > 0}",
        case="l01_easy",
        spoil=_hinge,
    ),
)
