"""The ADMM of the ℓ2 model (9). But for w, its updates are those of the ℓ1 model's."""

from verify.diagnosis.mistakes import Formula
from verify.diagnosis.updates import zero_one_admm
from verify.diagnosis.updates.zero_one_admm import MISTAKES, model, solve_for_w

__all__ = ["FORMULAS", "MISTAKES", "model"]

FORMULAS: dict[str, Formula] = {
    "u": zero_one_admm.FORMULAS["u"],
    "w": lambda p, o, n: solve_for_w(p, o, n, 0.0, ridge=1 / o.sigma),
    "b": zero_one_admm.FORMULAS["b"],
    "lam": zero_one_admm.FORMULAS["lam"],
}
