"""Algorithm 2, one formula a variable, and the misprints that are known by name."""

from typing import Any

import numpy as np

from svmproblems import Subproblem
from svmproblems.validation import Array
from verify.certificates.prox import soft
from verify.diagnosis.lifted import Lifted, fits
from verify.diagnosis.mistakes import Formula, Mistake


def model(sub: Subproblem) -> Lifted | None:
    return Lifted.of(sub) if fits(sub.problem) else None


def plus(x: Array) -> Array:
    return np.maximum(x, 0)


def in_w(m: Lifted, old: Any, slacks: Any, copies: float = 2.0) -> Array:
    """(24) with the old slacks, and (29) with the new."""
    sigma = old.sigma
    right = m.w_bar - old.s4 + sigma * old.z
    right -= m.DA.T @ (old.s1 + sigma * (slacks.xi - old.r1 - 1))
    right -= m.B.T @ (old.s2 - old.s3 + sigma * (slacks.eta - old.r2 - slacks.gamma + old.r3))
    return m.solve_normal(sigma, right, copies)


def copies_at(w: str) -> dict[str, Formula]:
    """Step 4, at the variable named `w`."""
    return {
        "r1": lambda m, o, n: plus(m.DA @ getattr(n, w) + n.xi + o.s1 / o.sigma - 1),  # (30)
        "r2": lambda m, o, n: plus(m.B @ getattr(n, w) + n.eta + o.s2 / o.sigma - 1),  # (31)
        "r3": lambda m, o, n: plus(-m.B @ getattr(n, w) + n.gamma + o.s3 / o.sigma - 1),  # (32)
        "z": lambda m, o, n: soft(getattr(n, w) + o.s4 / o.sigma, m.slope / o.sigma),  # (33)
    }


def multipliers(step: Formula) -> dict[str, Formula]:
    """Step 5, with this step length."""
    return {
        "s1": lambda m, o, n: o.s1 + step(m, o, n) * (m.DA @ n.w + n.xi - n.r1 - 1),
        "s2": lambda m, o, n: o.s2 + step(m, o, n) * (m.B @ n.w + n.eta - n.r2 - 1),
        "s3": lambda m, o, n: o.s3 + step(m, o, n) * (-m.B @ n.w + n.gamma - n.r3 - 1),
        "s4": lambda m, o, n: o.s4 + step(m, o, n) * (n.w - n.z),
    }


# m is the model, o the old iterate, and n the new one so far.
FORMULAS: dict[str, Formula] = {
    "w_half": lambda m, o, n: in_w(m, o, o),  # (24)
    "xi": lambda m, o, n: plus(o.r1 + 1 - m.DA @ n.w_half - (m.c1 + o.s1) / o.sigma),
    "eta": lambda m, o, n: plus(o.r2 + 1 - m.B @ n.w_half - (o.s2 - m.eta_bar) / o.sigma),
    "gamma": lambda m, o, n: plus(o.r3 + 1 + m.B @ n.w_half - (o.s3 - m.gamma_bar) / o.sigma),
    "w": lambda m, o, n: in_w(m, o, n),  # (29)
    **copies_at("w"),
    **multipliers(lambda m, o, n: o.tau * o.sigma),
}

THRESHOLD = Mistake(
    key="threshold-without-sigma",
    name="a threshold without 1/σ",
    place="(33)",
    printed="z = soft(w + s4/σ, λ1)",
    correct="z = soft(w + s4/σ, λ1/σ)",
    misprint=True,
    formulas={"z": lambda m, o, n: soft(n.w + o.s4 / o.sigma, m.slope)},
)

# No change of factors gives this one.
MISTAKES = (
    Mistake(
        key="step-5-moves-z",
        name="z updated in place of s4",
        place="Step 5",
        printed="z^(l+1) = z^l + τσ(w − z^(l+1))",
        correct="s4^(l+1) = s4^l + τσ(w − z^(l+1))",
        misprint=True,
        formulas={
            "z": lambda m, o, n: o.z + o.tau * o.sigma * (n.w - FORMULAS["z"](m, o, n)),
            "s4": lambda m, o, n: o.s4,
        },
    ),
)
