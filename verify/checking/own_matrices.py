"""A case's G, A, D and B against their definitions: is the model at fault, or the solver?"""

import math

import numpy as np

from svmproblems.exchange import Case
from svmproblems.validation import Array
from verify.audits.slips import Slip, distinct
from verify.audits.verdicts import Audit, Check, Verdict
from verify.diagnosis.matrices import wrong_matrices
from verify.matrices import paper_matrix, shapes
from verify.models import rules_for


def shaped(case: Case) -> dict[str, Array]:
    """The case's matrices that have the right shape, or that clearly stand for one that has."""
    found = {}
    for name, given in case.matrices.items():
        shape = shapes(case.problem)[name]
        if name == "D" and given.size == shape[0]:
            found[name] = np.diag(given.ravel())
        elif given.shape == shape or given.size == math.prod(shape) <= max(shape):
            found[name] = given.reshape(shape)
        elif given.size == 0 == math.prod(shape) or given.T.shape == shape:
            found[name] = given.T.reshape(shape)
    return found


def audit_matrices(case: Case, tolerance: float) -> Audit:
    usable, checks = shaped(case), []
    equation = rules_for(case.problem).matrices_equation
    for name, given in case.matrices.items():
        title = f"{name} is as defined"
        if name not in usable:
            note = f"it has shape {given.shape}, not {shapes(case.problem)[name]}"
            checks.append(Check(title, equation, math.inf, tolerance, Verdict.FAIL, note))
            continue
        right = paper_matrix(case.problem, name)
        errors = _errors(name, right, usable[name])
        note = ""
        if (worst := float(errors.max(initial=0.0))) > tolerance:
            i, j = np.unravel_index(errors.argmax(), errors.shape)
            note = f"expected {name}[{i}, {j}] = {right[i, j]:.9g}, found {usable[name][i, j]:.9g}"
        checks.append(Check.at_most(title, equation, worst, tolerance, note))
    return Audit(subject="the case's own matrices", checks=tuple(checks))


def _errors(name: str, right: Array, given: Array) -> Array:
    """Each entry's difference beside the size of its column, so that units hide nothing."""
    if name == "G":
        size = np.sqrt(np.outer(right.diagonal(), right.diagonal()))
    else:
        size = np.abs(right).max(axis=0, initial=0.0)
    floor = 1e-6 * np.abs(right).max(initial=0.0) or 1.0
    with np.errstate(all="ignore"):
        errors = np.abs(given - right) / np.where(size > 0, size, floor)
    return np.where(np.isnan(errors), math.inf, errors)


def matrix_slips(case: Case, tolerance: float) -> list[Slip]:
    given = shaped(case)

    def same(name: str, right: Array) -> bool:
        return bool(_errors(name, right, given[name]).max(initial=0.0) <= tolerance)

    return distinct(wrong_matrices(case.problem, given, same))
