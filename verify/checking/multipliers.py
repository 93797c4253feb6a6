"""A solver's own multipliers, which need not be unique, against the optimality conditions."""

import math
from collections.abc import Callable

import numpy as np

from svmproblems import Subproblem, ZeroOneProblem
from svmproblems.validation import Array
from verify.audits.verdicts import Audit, Check, Verdict
from verify.certificates import s3vm, surface
from verify.certificates.kkt import kkt_residuals
from verify.certificates.prox import soft
from verify.certificates.zero_one import ZeroOnePoint
from verify.diagnosis.slips import Slip

# A gap ε allows errors of about √ε in w and in the multipliers. Beyond this many times that,
# they are wrong; in between, it is not known.
_CLEARLY = 30


def judge_multipliers(
    problem: Subproblem | ZeroOneProblem, w: Array, given: Array, name: str, tolerance: float
) -> tuple[Audit, list[Slip]]:
    """For coefficients that have passed."""
    bound = math.sqrt(tolerance)
    with np.errstate(all="ignore"):
        if isinstance(problem, Subproblem):
            equation, residuals, factor = (
                "(18)",
                _of_subproblem(problem, w),
                _factor(problem, w, given),
            )
        else:
            equation, residuals = "(14)", _of_zero_one(problem, w)
            factor = float(given.sum() / np.abs(w[:-1]).sum())
        block, worst = _largest(residuals(given))
        verdict = Verdict.PASS if worst <= bound else Verdict.INCONCLUSIVE
        slips: list[Slip] = []
        if not worst <= min(_CLEARLY * bound, 0.5) and verdict is not Verdict.PASS:
            verdict = Verdict.FAIL
            for guess in (-1.0, factor):
                if not slips and _largest(residuals(given / guess))[1] <= bound:
                    slips.append(_slip(name, guess))
    note = "" if verdict is Verdict.PASS else f"the condition on {block} is furthest from holding"
    check = Check(f"{name}: optimality conditions", equation, worst, bound, verdict, note)
    return Audit(subject="the answer's multipliers", checks=(check,)), slips


_Residuals = Callable[[Array], dict[str, float]]


def _largest(residuals: dict[str, float]) -> tuple[str, float]:
    values = {block: math.inf if math.isnan(value) else value for block, value in residuals.items()}
    return max(values.items(), key=lambda item: item[1])


def _of_subproblem(sub: Subproblem, w: Array) -> _Residuals:
    return lambda mu: kkt_residuals(sub, w, mu)


def _factor(sub: Subproblem, w: Array, mu: Array) -> float:
    """Right multipliers have μ'(margins) = w'Gw + λ1‖w‖₁ − w̄'w, which fixes their scale."""
    problem = sub.problem
    margins = s3vm.margins(sub.step, surface.decision_values(problem, w, problem.X))
    curvature = np.square(surface.gradients(problem, w, problem.X)).sum() / problem.n_rows
    return float(mu @ margins / (curvature + sub.step.slope @ np.abs(w) - sub.w_bar @ w))


def _of_zero_one(problem: ZeroOneProblem, coefficients: Array) -> _Residuals:
    point = ZeroOnePoint(problem, coefficients)

    def residuals(rho: Array) -> dict[str, float]:
        total = np.abs(rho).sum() or 1.0
        step = np.abs(point.w).max() or 1.0
        moved = soft(point.w / step + (rho * problem.y) @ problem.X, 1.0)
        return {
            "their sign": float(np.maximum(-rho, 0).sum() / total),
            "u": float(np.abs(rho) @ np.minimum(np.abs(point.u), 1) / total),
            "b": float(abs(rho @ problem.y) / total),
            "w": float(np.abs(point.w / step - moved).max()),
        }

    return residuals


def _slip(name: str, factor: float) -> Slip:
    if abs(factor + 1) < 0.01:
        evidence = (
            f"The values of {name} are right once their sign is changed: "
            "mu and rho are nonnegative, and the papers' s and λ are their negatives."
        )
        return Slip("multiplier-sign", "the sign of the multipliers", evidence)
    evidence = (
        f"The values of {name} are {factor:.3g} times the right ones. "
        "An ADMM in scaled form keeps them divided by σ."
    )
    return Slip("multiplier-scale", "the scaling of the multipliers", evidence)
