"""Algorithm 2, one formula a variable, and the ways in which it goes wrong."""

from typing import Any

import numpy as np

from svmproblems import Subproblem
from svmproblems.validation import Array
from verify.certificates.prox import soft
from verify.diagnosis.lifted import Lifted, fits
from verify.diagnosis.mistakes import Formula, Mistake


def model(sub: Subproblem) -> Lifted | None:
    return Lifted.of(sub) if fits(sub.problem) else None


def _plus(x: Array) -> Array:
    return np.maximum(x, 0)


def _in_w(m: Lifted, old: Any, slacks: Any, copies: float = 2.0) -> Array:
    """(24) with the old slacks, and (29) with the new."""
    sigma = old.sigma
    right = m.w_bar - old.s4 + sigma * old.z
    right -= m.DA.T @ (old.s1 + sigma * (slacks.xi - old.r1 - 1))
    right -= m.B.T @ (old.s2 - old.s3 + sigma * (slacks.eta - old.r2 - slacks.gamma + old.r3))
    return m.solve_normal(sigma, right, copies)


def _copies(w: str) -> dict[str, Formula]:
    """Step 4, at the variable named `w`."""
    return {
        "r1": lambda m, o, n: _plus(m.DA @ getattr(n, w) + n.xi + o.s1 / o.sigma - 1),  # (30)
        "r2": lambda m, o, n: _plus(m.B @ getattr(n, w) + n.eta + o.s2 / o.sigma - 1),  # (31)
        "r3": lambda m, o, n: _plus(-m.B @ getattr(n, w) + n.gamma + o.s3 / o.sigma - 1),  # (32)
        "z": lambda m, o, n: soft(getattr(n, w) + o.s4 / o.sigma, m.slope / o.sigma),  # (33)
    }


def _multipliers(step: Formula) -> dict[str, Formula]:
    """Step 5, with this step length."""
    return {
        "s1": lambda m, o, n: o.s1 + step(m, o, n) * (m.DA @ n.w + n.xi - n.r1 - 1),
        "s2": lambda m, o, n: o.s2 + step(m, o, n) * (m.B @ n.w + n.eta - n.r2 - 1),
        "s3": lambda m, o, n: o.s3 + step(m, o, n) * (-m.B @ n.w + n.gamma - n.r3 - 1),
        "s4": lambda m, o, n: o.s4 + step(m, o, n) * (n.w - n.z),
    }


# m is the model, o the old iterate, and n the new one so far.
FORMULAS: dict[str, Formula] = {
    "w_half": lambda m, o, n: _in_w(m, o, o),  # (24)
    "xi": lambda m, o, n: _plus(o.r1 + 1 - m.DA @ n.w_half - (m.c1 + o.s1) / o.sigma),
    "eta": lambda m, o, n: _plus(o.r2 + 1 - m.B @ n.w_half - (o.s2 - m.eta_bar) / o.sigma),
    "gamma": lambda m, o, n: _plus(o.r3 + 1 + m.B @ n.w_half - (o.s3 - m.gamma_bar) / o.sigma),
    "w": lambda m, o, n: _in_w(m, o, n),  # (29)
    **_copies("w"),
    **_multipliers(lambda m, o, n: o.tau * o.sigma),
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

MISTAKES = (
    THRESHOLD,
    Mistake(
        key="step-4-at-w-half",
        name="r and z at the half step",
        place="Step 4, (30)-(33)",
        printed="r1, r2, r3 and z use w^(l+½)",
        correct="they use w^(l+1)",
        misprint=True,
        formulas=_copies("w_half"),
    ),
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
    Mistake(
        key="b-counted-once",
        name="B'B counted once",
        place="(24)",
        printed="G + σ(A'A + B'B + I)",
        correct="G + σ(A'A + 2B'B + I)",
        formulas={
            "w_half": lambda m, o, n: _in_w(m, o, o, copies=1.0),
            "w": lambda m, o, n: _in_w(m, o, n, copies=1.0),
        },
    ),
    Mistake(
        key="xi-cost-without-sigma",
        name="C1 not divided by σ",
        place="(25)",
        printed="ξ = (r1 + e − DAw − C1 − s1/σ)+",
        correct="ξ = (r1 + e − DAw − (C1 + s1)/σ)+",
        formulas={"xi": lambda m, o, n: _plus(o.r1 + 1 - m.DA @ n.w_half - m.c1 - o.s1 / o.sigma)},
    ),
    Mistake(
        key="eta-bar-sign",
        name="the sign of eta_bar",
        place="(26)",
        printed="η = (r2 + e − Bw − (s2 + η̄)/σ)+",
        correct="η = (r2 + e − Bw − (s2 − η̄)/σ)+",
        formulas={
            "eta": lambda m, o, n: _plus(o.r2 + 1 - m.B @ n.w_half - (o.s2 + m.eta_bar) / o.sigma)
        },
    ),
    Mistake(
        key="gamma-sign-of-b",
        name="the sign of Bw in γ",
        place="(27)",
        printed="γ = (r3 + e − Bw − (s3 − γ̄)/σ)+",
        correct="γ = (r3 + e + Bw − (s3 − γ̄)/σ)+",
        formulas={
            "gamma": lambda m, o, n: _plus(
                o.r3 + 1 - m.B @ n.w_half - (o.s3 - m.gamma_bar) / o.sigma
            )
        },
    ),
    Mistake(
        key="no-second-sweep",
        name="Step 3 left out",
        place="(29)",
        printed="w^(l+1) = w^(l+½)",
        correct="w is solved for again, with the new slacks",
        formulas={"w": lambda m, o, n: n.w_half},
    ),
    Mistake(
        key="r2-not-projected",
        name="r2 not projected",
        place="(31)",
        printed="r2 = Bw + η + s2/σ − e",
        correct="r2 = (Bw + η + s2/σ − e)+",
        formulas={"r2": lambda m, o, n: m.B @ n.w + n.eta + o.s2 / o.sigma - 1},
    ),
    Mistake(
        key="r3-with-s2",
        name="s2 for s3",
        place="(32)",
        printed="r3 = (−Bw + γ + s2/σ − e)+",
        correct="r3 = (−Bw + γ + s3/σ − e)+",
        formulas={"r3": lambda m, o, n: _plus(-m.B @ n.w + n.gamma + o.s2 / o.sigma - 1)},
    ),
    Mistake(
        key="threshold-with-lam",
        name="λ for λ1 in the threshold",
        place="(33)",
        printed="z = soft(w + s4/σ, λ/σ)",
        correct="z = soft(w + s4/σ, λ1/σ)",
        formulas={
            "z": lambda m, o, n: soft(n.w + o.s4 / o.sigma, (m.slope > 0) * m.problem.lam / o.sigma)
        },
    ),
    Mistake(
        key="threshold-skips-c",
        name="an unpenalised intercept",
        place="(33)",
        printed="c is not thresholded",
        correct="the penalty covers c too",
        formulas={
            "z": lambda m, o, n: soft(n.w + o.s4 / o.sigma, np.append(m.slope[:-1], 0) / o.sigma)
        },
    ),
    Mistake(
        key="dual-step-sign",
        name="the sign of the multipliers' step",
        place="Step 5",
        printed="s = s − τσ · residual",
        correct="s = s + τσ · residual",
        formulas=_multipliers(lambda m, o, n: -o.tau * o.sigma),
    ),
    Mistake(
        key="dual-step-without-sigma",
        name="the multipliers' step without σ",
        place="Step 5",
        printed="s = s + τ · residual",
        correct="s = s + τσ · residual",
        formulas=_multipliers(lambda m, o, n: o.tau),
    ),
    Mistake(
        key="s4-never-updated",
        name="s4 never updated",
        place="Step 5",
        printed="s4 stays as it is",
        correct="s4 = s4 + τσ(w − z)",
        formulas={"s4": lambda m, o, n: o.s4},
    ),
)
