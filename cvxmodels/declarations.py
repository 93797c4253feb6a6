"""What every declared method shares: named variables, convex terms, and values put into them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import cvxpy as cp
import numpy as np
from cvxpy.constraints.constraint import Constraint

from svmproblems import InputError
from svmproblems.validation import Array

Values = Mapping[str, Array]
"""Each variable's entries by its name, flat, with a matrix taken column by column."""

RESERVED = ("sigma", "iteration")
SYMMETRY = "the symmetry of "


def named_variables(holders: Iterable[Any]) -> dict[str, cp.Variable]:
    found: dict[str, cp.Variable] = {}
    for holder in holders:
        for parameter in holder.parameters():
            if parameter.value is None:
                raise InputError(f"the parameter {parameter.name()} has no value")
        for variable in holder.variables():
            name = variable.name()
            if name == f"var{variable.id}":
                raise InputError(
                    f"a variable of shape {variable.shape} has no name: "
                    'give it the one it has in the trace, as in cp.Variable(n, name="x")'
                )
            if found.setdefault(name, variable) is not variable:
                raise InputError(f"two different variables are both named {name}")
            if name in RESERVED:
                raise InputError(f"a variable cannot be named {name}, which a trace uses")
            if variable.is_complex() or any(variable.attributes[k] for k in ("boolean", "integer")):
                raise InputError(f"{name} must be real and continuous: use prox= for such a block")
    return found


def convex_terms(terms: Mapping[str, Any], remedy: str) -> dict[str, cp.Expression]:
    if not isinstance(terms, Mapping):
        raise InputError('terms must have names, as in {"fit": cp.sum_squares(A @ x - b) / 2}')
    for name, term in terms.items():
        if not isinstance(term, cp.Expression):
            raise InputError(f"the term {name} is not a CVXPY expression")
        if term.size != 1:
            raise InputError(f"the term {name} has shape {term.shape}: sum it to one number")
        if not term.is_convex():
            raise InputError(f"the term {name} is not convex by CVXPY's rules: {remedy}")
    return dict(terms)


def convex_constraints(constraints: Sequence[Any]) -> tuple[Constraint, ...]:
    if isinstance(constraints, Constraint):
        return convex_constraints([constraints])
    for number, constraint in enumerate(constraints):
        if not isinstance(constraint, Constraint):
            raise InputError(f"constraints[{number}] is not a CVXPY constraint")
        if not constraint.is_dcp():
            raise InputError(f"constraints[{number}] is not convex by CVXPY's rules")
    return tuple(constraints)


def named_constraints(
    constraints: Sequence[Constraint], variables: Mapping[str, cp.Variable]
) -> dict[str, Constraint]:
    """The listed constraints, and those that a variable carries, such as nonneg=True."""
    named = {f"constraints[{number}]": each for number, each in enumerate(constraints)}
    for name, variable in variables.items():
        own = list(variable.domain)
        if variable.ndim == 2 and variable.size > 1 and variable.is_symmetric():
            named[SYMMETRY + name] = variable == variable.T
        for number, each in enumerate(own, 1):
            named[f"the bound on {name}" if len(own) == 1 else f"bound {number} on {name}"] = each
    return named


def row_groups(groups: Mapping[str, Any]) -> dict[str, Array]:
    masks = {name: np.ravel(mask, order="F") for name, mask in groups.items()}
    for name, mask in masks.items():
        if mask.dtype != bool:
            raise InputError(f"the group {name} must be a mask: True or False for each row")
    return masks


def substitute(node: Any, flat: Mapping[str, Any]) -> Any:
    """A copy of an expression or a constraint, so that the user's own variables keep no values."""
    if isinstance(node, cp.Variable):
        given = flat[node.name()]
        if isinstance(given, cp.Expression):
            return cp.reshape(given, node.shape, order="F")
        return cp.Constant(np.reshape(given, node.shape, order="F"))
    if not node.variables():
        return node
    return node.copy([substitute(argument, flat) for argument in node.args])


def evaluate(expression: cp.Expression, values: Values) -> Array:
    """Flat, and NaN outside the domain."""
    stated = substitute(expression, values)
    try:
        with np.errstate(all="ignore"):
            return dense(stated.value).ravel(order="F")
    except ValueError:  # such as log_det of a matrix that is not symmetric
        return np.full(expression.size, np.nan)


def dense(matrix: Any) -> Array:
    return np.asarray(matrix.toarray() if hasattr(matrix, "toarray") else matrix, dtype=float)
