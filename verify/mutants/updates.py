"""Wrong updates of the two ADMMs. The diagnosis knows none of them: it must fit their factors."""

import numpy as np

from verify import suite
from verify.certificates.prox import soft
from verify.diagnosis.updates.sgs_admm import (
    MISTAKES,
    THRESHOLD,
    copies_at,
    in_w,
    multipliers,
    plus,
)
from verify.diagnosis.updates.zero_one_admm import (
    hard_threshold,
    mean_for_b,
    moved_lam,
    solve_for_w,
)
from verify.mutants.bugs import Bug

_CASE = suite.case(Bug.case)
SIGMA, L01_SIGMA = _CASE.sigma or 1.0, suite.case("l01_easy").sigma or 1.0
LAM_RATIO = _CASE.settings["lam"] / _CASE.settings["lam1"]
_MULTIPLIERS = ("s1", "s2", "s3", "s4")

SGS_ADMM = (
    Bug(**vars(THRESHOLD), fits={"z": {"l1": SIGMA}}),
    Bug(
        key="step-4-at-w-half",
        name="r and z at the half step",
        place="Step 4, (30)-(33)",
        printed="r1, r2, r3 and z use w^(l+½)",
        correct="they use w^(l+1)",
        misprint=True,
        fits={name: {"new w": 0, "new w_half": 1} for name in ("r1", "r2", "r3", "z")},
        formulas=copies_at("w_half"),
    ),
    Bug(**vars(MISTAKES[0])),
    Bug(
        key="b-counted-once",
        name="B'B counted once",
        place="(24)",
        printed="G + σ(A'A + B'B + I)",
        correct="G + σ(A'A + 2B'B + I)",
        fits={"w_half": {"new w_half in s2": 0}, "w": {"new w in s2": 0}},
        formulas={
            "w_half": lambda m, o, n: in_w(m, o, o, copies=1.0),
            "w": lambda m, o, n: in_w(m, o, n, copies=1.0),
        },
    ),
    Bug(
        key="xi-cost-without-sigma",
        name="C1 not divided by σ",
        place="(25)",
        printed="ξ = (r1 + e − DAw − C1 − s1/σ)+",
        correct="ξ = (r1 + e − DAw − (C1 + s1)/σ)+",
        fits={"xi": {"C1": SIGMA}},
        formulas={"xi": lambda m, o, n: plus(o.r1 + 1 - m.DA @ n.w_half - m.c1 - o.s1 / o.sigma)},
    ),
    Bug(
        key="eta-bar-sign",
        name="the sign of eta_bar",
        place="(26)",
        printed="η = (r2 + e − Bw − (s2 + η̄)/σ)+",
        correct="η = (r2 + e − Bw − (s2 − η̄)/σ)+",
        fits={"eta": {"eta_bar": -1}},
        formulas={
            "eta": lambda m, o, n: plus(o.r2 + 1 - m.B @ n.w_half - (o.s2 + m.eta_bar) / o.sigma)
        },
    ),
    Bug(
        key="gamma-sign-of-b",
        name="the sign of Bw in γ",
        place="(27)",
        printed="γ = (r3 + e − Bw − (s3 − γ̄)/σ)+",
        correct="γ = (r3 + e + Bw − (s3 − γ̄)/σ)+",
        fits={"gamma": {"new w_half": -1}},
        formulas={
            "gamma": lambda m, o, n: plus(
                o.r3 + 1 - m.B @ n.w_half - (o.s3 - m.gamma_bar) / o.sigma
            )
        },
    ),
    Bug(
        key="no-second-sweep",
        name="Step 3 left out",
        place="(29)",
        printed="w^(l+1) = w^(l+½)",
        correct="w is solved for again, with the new slacks",
        fits={"w": "frozen"},
        formulas={"w": lambda m, o, n: n.w_half},
    ),
    Bug(
        key="r2-not-projected",
        name="r2 not projected",
        place="(31)",
        printed="r2 = Bw + η + s2/σ − e",
        correct="r2 = (Bw + η + s2/σ − e)+",
        fits={"r2": "missing projection"},
        formulas={"r2": lambda m, o, n: m.B @ n.w + n.eta + o.s2 / o.sigma - 1},
    ),
    Bug(
        key="r3-with-s2",
        name="s2 for s3",
        place="(32)",
        printed="r3 = (−Bw + γ + s2/σ − e)+",
        correct="r3 = (−Bw + γ + s3/σ − e)+",
        fits={"r3": {"dual": 0, "s2 for s3": 1}},
        formulas={"r3": lambda m, o, n: plus(-m.B @ n.w + n.gamma + o.s2 / o.sigma - 1)},
    ),
    Bug(
        key="threshold-with-lam",
        name="λ for λ1 in the threshold",
        place="(33)",
        printed="z = soft(w + s4/σ, λ/σ)",
        correct="z = soft(w + s4/σ, λ1/σ)",
        fits={"z": {"l1": LAM_RATIO}},
        formulas={
            "z": lambda m, o, n: soft(n.w + o.s4 / o.sigma, (m.slope > 0) * m.problem.lam / o.sigma)
        },
    ),
    Bug(
        key="threshold-skips-c",
        name="an unpenalised intercept",
        place="(33)",
        printed="c is not thresholded",
        correct="the penalty covers c too",
        fits={"z": {"l1 on the last of 10 rows": 0}},
        formulas={
            "z": lambda m, o, n: soft(n.w + o.s4 / o.sigma, np.append(m.slope[:-1], 0) / o.sigma)
        },
    ),
    Bug(
        key="dual-step-sign",
        name="the sign of the multipliers' step",
        place="Step 5",
        printed="s = s − τσ · residual",
        correct="s = s + τσ · residual",
        fits={name: {"step": -1} for name in _MULTIPLIERS},
        formulas=multipliers(lambda m, o, n: -o.tau * o.sigma),
    ),
    Bug(
        key="dual-step-without-sigma",
        name="the multipliers' step without σ",
        place="Step 5",
        printed="s = s + τ · residual",
        correct="s = s + τσ · residual",
        fits={name: {"step": 1 / SIGMA} for name in _MULTIPLIERS},
        formulas=multipliers(lambda m, o, n: o.tau),
    ),
    Bug(
        key="s4-never-updated",
        name="s4 never updated",
        place="Step 5",
        printed="s4 stays as it is",
        correct="s4 = s4 + τσ(w − z)",
        fits={"s4": "frozen"},
        formulas={"s4": lambda m, o, n: o.s4},
    ),
)

ZERO_ONE_ADMM = (
    Bug(
        key="plus-by",
        name="the sign of by",
        place="L0/1 (19)",
        printed="h = e − Aw + by − λ/σ",
        correct="h = e − Aw − by − λ/σ",
        misprint=True,
        case="l01_easy",
        fits={"u": {"old b": -1}},
        formulas={"u": lambda p, o, n: hard_threshold(p, o, sign_of_b=1.0)},
    ),
    Bug(
        key="v-with-w-minus-z",
        name="v updated with w − z",
        place="L0/1 (18)",
        printed="v = v + η(w − z)",
        correct="v = v + η(z − w)",
        misprint=True,
        case="l01_easy",
        fits={"v": {"step": -1}},
        formulas={"v": lambda p, o, n: o.v + o.eta * (n.w - n.z)},
    ),
    Bug(
        key="v-with-w-plus-z",
        name="v updated with w + z",
        place="L0/1 (24)",
        printed="v = v + η(w + z)",
        correct="v = v + η(z − w)",
        misprint=True,
        case="l01_easy",
        fits={"v": {"new w": -1}},
        formulas={"v": lambda p, o, n: o.v + o.eta * (n.w + n.z)},
    ),
    Bug(
        key="prox-without-2",
        name="a hard threshold without its 2",
        place="L0/1 (19)",
        printed="u = 0 where 0 < h ≤ √(C/σ)",
        correct="u = 0 where 0 < h ≤ √(2C/σ)",
        case="l01_easy",
        fits={"u": {"prox": 0.5}},
        formulas={"u": lambda p, o, n: hard_threshold(p, o, price=1.0)},
    ),
    Bug(
        key="z-threshold-without-sigma",
        name="a threshold without 1/σ",
        place="L0/1 (20)",
        printed="z = soft(w − v, 1)",
        correct="z = soft(w − v, 1/σ)",
        case="l01_easy",
        fits={"z": {"l1": L01_SIGMA}},
        formulas={"z": lambda p, o, n: soft(o.w - o.v, 1.0)},
    ),
    Bug(
        key="w-with-minus-v",
        name="the sign of v in w",
        place="L0/1 (21)",
        printed="the right side has z − v",
        correct="it has z + v",
        case="l01_easy",
        fits={"w": {"dual in v": -1}},
        formulas={"w": lambda p, o, n: solve_for_w(p, o, n, n.z - o.v)},
    ),
    Bug(
        key="b-at-old-w",
        name="b at the old w",
        place="L0/1 (22)",
        printed="b uses w^k",
        correct="b uses w^(k+1)",
        case="l01_easy",
        fits={"b": {"new w": 0, "old w": 1}},
        formulas={"b": lambda p, o, n: mean_for_b(p, o, n, o.w)},
    ),
    Bug(
        key="lam-step-without-sigma",
        name="the step of λ without σ",
        place="L0/1 (23)",
        printed="λ = λ + η(u + Aw + by − e)",
        correct="λ = λ + ησ(u + Aw + by − e)",
        case="l01_easy",
        fits={"lam": {"step": 1 / L01_SIGMA}},
        formulas={"lam": lambda p, o, n: moved_lam(p, o, n, o.eta)},
    ),
)

TWO_NORM_ADMM = (
    Bug(
        key="ridge-without-sigma",
        name="the matrix of w without 1/σ",
        place="L0/1 (21′)",
        printed="I + A_T'A_T",
        correct="I/σ + A_T'A_T",
        fits={"w": {"ridge": L01_SIGMA}},
        formulas={"w": lambda p, o, n: solve_for_w(p, o, n, 0.0)},
    ),
    *(each for each in ZERO_ONE_ADMM if each.formulas.keys() <= {"u", "b", "lam"}),
)
