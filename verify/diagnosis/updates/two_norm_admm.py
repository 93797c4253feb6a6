"""The ADMM of the ℓ2 model (9). But for w, its updates are those of the ℓ1 model's."""

from verify.diagnosis.mistakes import Formula, Mistake
from verify.diagnosis.updates import zero_one_admm
from verify.diagnosis.updates.zero_one_admm import model, solve_for_w

__all__ = ["FORMULAS", "MISTAKES", "model"]

FORMULAS: dict[str, Formula] = {
    "u": zero_one_admm.FORMULAS["u"],
    "w": lambda p, o, n: solve_for_w(p, o, n, 0.0, ridge=1 / o.sigma),
    "b": zero_one_admm.FORMULAS["b"],
    "lam": zero_one_admm.FORMULAS["lam"],
}

MISTAKES = (
    Mistake(
        key="ridge-without-sigma",
        name="the matrix of w without 1/σ",
        place="L0/1 (21′)",
        printed="I + A_T'A_T",
        correct="I/σ + A_T'A_T",
        formulas={"w": lambda p, o, n: solve_for_w(p, o, n, 0.0)},
    ),
    *(each for each in zero_one_admm.MISTAKES if each.formulas.keys() <= {"u", "b", "lam"}),
)
