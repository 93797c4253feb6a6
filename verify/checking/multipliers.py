"""A solver's own multipliers, which need not be unique, against the optimality conditions."""

import math

import numpy as np

from svmproblems.validation import Array
from verify.audits.slips import Slip
from verify.audits.verdicts import Audit, Check, Verdict
from verify.models.rules import MultiplierConditions

# A gap ε allows errors of about √ε in w and in the multipliers. Beyond this many times that,
# they are wrong; in between, it is not known.
_CLEARLY = 30


def judge_multipliers(
    conditions: MultiplierConditions, given: Array, name: str, tolerance: float
) -> tuple[Audit, list[Slip]]:
    """For coefficients that have passed."""
    equation, residuals, scale = conditions
    bound = math.sqrt(tolerance)
    with np.errstate(all="ignore"):
        block, worst = _largest(residuals(given))
        verdict = Verdict.PASS if worst <= bound else Verdict.INCONCLUSIVE
        slips: list[Slip] = []
        if not worst <= min(_CLEARLY * bound, 0.5) and verdict is not Verdict.PASS:
            verdict = Verdict.FAIL
            for guess in (-1.0, scale(given)):
                if not slips and _largest(residuals(given / guess))[1] <= bound:
                    slips.append(_slip(name, guess))
    note = "" if verdict is Verdict.PASS else f"the condition on {block} is furthest from holding"
    check = Check(f"{name}: optimality conditions", equation, worst, bound, verdict, note)
    return Audit(subject="the answer's multipliers", checks=(check,)), slips


def _largest(residuals: dict[str, float]) -> tuple[str, float]:
    values = {block: math.inf if math.isnan(value) else value for block, value in residuals.items()}
    return max(values.items(), key=lambda item: item[1])


def _slip(name: str, factor: float) -> Slip:
    if abs(factor + 1) < 0.01:
        evidence = (
            f"The values of {name} are right once their sign is changed: "
            "mu and rho are positive inside or on the margin, and the papers' s and λ negative."
        )
        return Slip("multiplier-sign", "the sign of the multipliers", evidence)
    evidence = (
        f"The values of {name} are {factor:.3g} times the right ones. "
        "An ADMM in scaled form keeps them divided by σ."
    )
    return Slip("multiplier-scale", "the scaling of the multipliers", evidence)
