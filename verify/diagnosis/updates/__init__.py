"""Each method in plain NumPy, one formula a variable, so that a mistake replaces one formula.

A module has the right `FORMULAS`, the known `MISTAKES`, and `model`: what the formulas read of a
problem, or None if that is too large.
"""

from types import ModuleType

from svmproblems.method import DCA, SGS_ADMM, TWO_NORM_ADMM, ZERO_ONE_ADMM, Method
from verify.diagnosis.updates import dca, sgs_admm, two_norm_admm, zero_one_admm

UPDATES: dict[Method, ModuleType] = {
    DCA: dca,
    SGS_ADMM: sgs_admm,
    ZERO_ONE_ADMM: zero_one_admm,
    TWO_NORM_ADMM: two_norm_admm,
}
