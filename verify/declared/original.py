"""Whether a splitting has the optimum of the problem that it was derived from."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import cvxpy as cp
import numpy as np

from cvxmodels import backends, declarations
from cvxmodels.splitting import Splitting
from svmproblems import InputError, Status
from svmproblems.validation import Array
from verify.audits.verdicts import Audit, Check, Verdict
from verify.declared.iterates import Iterate, flat
from verify.declared.programs import SOLVER

_NAME = "the splitting has the original's optimum"


def require_comparable(declared: object, original: object) -> None:
    if not isinstance(declared, Splitting) or declared.prox:
        raise InputError("original= needs a Splitting whose terms are all convex")
    if not (isinstance(original, cp.Problem) and original.is_dcp()) or original.is_mixed_integer():
        raise InputError("original must be a convex cp.Problem")


def compared(
    audit: Audit,
    splitting: Splitting,
    original: cp.Problem,
    last: Iterate,
    tolerance: float,
    seconds: float,
) -> Audit:
    sign = 1 if isinstance(original.objective, cp.Minimize) else -1
    cost = sign * original.objective.expr
    variables = {variable.name(): variable for variable in original.variables()}
    bounds = list(declarations.named_constraints(original.constraints, variables).values())
    split_cost = sum(map(cp.sum, splitting.terms.values()), start=cp.Constant(0.0))
    ties = [*declarations.named_constraints(splitting.constraints, splitting.variables).values()]
    ties += [residual == 0 for residual in splitting.coupling.values()]
    best = _solved(cost, bounds, variables, seconds)
    split = _solved(split_cost, ties, splitting.variables, seconds)
    if best is None or split is None:
        note = f"{SOLVER} found no optimum of the {'original' if best is None else 'splitting'}"
        check = Check(_NAME, "", np.nan, tolerance, Verdict.INCONCLUSIVE, note)
        return replace(audit, checks=(*audit.checks, check))

    optimum = declarations.evaluate(cost, best).item()
    shared = [name for name, v in variables.items() if splitting.shapes.get(name) == v.shape]
    complete = len(shared) == len(variables)
    # With the same variables the minimisers are compared, so a constant or a multiple is no matter.
    reached = declarations.evaluate(cost if complete else split_cost, split).item()
    size = max(np.abs(best[name]).max() for name in variables) or 1.0
    zeros = {name: 0 * values for name, values in best.items()}
    at_zero = np.nan_to_num(declarations.evaluate(cost, zeros).item(), posinf=0.0)
    error = abs(reached - optimum) / (max(abs(optimum), 1e-3 * abs(at_zero)) or 1.0)
    note = f"by {SOLVER}: {sign * optimum:.9g}, and {sign * reached:.9g} through the splitting"
    if complete and bounds:
        breach = max(np.max(declarations.substitute(each, split).violation()) for each in bounds)
        if breach / size > max(error, tolerance):
            error, note = breach / size, f"its minimiser breaks a constraint by {breach:.3g}"
    check = Check.at_most(_NAME, "", error, tolerance, note)

    values, facts = flat(last), {"the original's optimum": sign * optimum}
    facts["last iterate: objective above the optimum"] = (
        declarations.evaluate(cost if complete else split_cost, values).item() - optimum
    )
    if shared:
        distance = max(np.abs(values[name] - best[name]).max() for name in shared)
        facts["last iterate: largest distance from the solver's minimiser"] = float(distance)
    facts["last iterate: largest coupling residual"] = max(
        float(np.abs(declarations.evaluate(r, values)).max()) for r in splitting.coupling.values()
    )
    return replace(audit, checks=(*audit.checks, check), facts={**audit.facts, **facts})


def _solved(
    cost: cp.Expression,
    constraints: Sequence[Any],
    variables: Mapping[str, cp.Variable],
    seconds: float,
) -> dict[str, Array] | None:
    copies = {name: cp.Variable(variable.size) for name, variable in variables.items()}
    stated = [declarations.substitute(each, copies) for each in constraints]
    model = cp.Problem(cp.Minimize(declarations.substitute(cost, copies)), stated)
    for gap in (None, 1e-8):
        options = dict.fromkeys(("tol_gap_abs", "tol_gap_rel", "tol_feas"), gap) if gap else None
        if backends.solve(model, SOLVER, seconds, options).status is Status.CONVERGED:
            return {name: np.asarray(copy.value) for name, copy in copies.items()}
    return None
