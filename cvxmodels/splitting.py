"""An ADMM as its author declares it: terms, couplings and the order of the updates."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Any

import cvxpy as cp
import numpy as np

from cvxmodels import declarations
from svmproblems import InputError, validation
from svmproblems.validation import Array

Prox = Callable[[Array, float], Array]
Rows = Callable[[Mapping[str, Any], Mapping[str, Any]], Array]


@dataclass(frozen=True)
class Visit:
    """One entry of the order: what it updates, and under which names a trace records that."""

    variables: tuple[str, ...]
    records: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Splitting:
    """The Lagrangian Σ terms + Σ u'r + (σ/2) Σ ‖r‖², with r each coupling, and its updates.

    Attributes:
        terms: convex scalar expressions, by name.
        coupling: a multiplier's name, and the affine expression that must be zero.
        order: variables and multipliers as they are updated. A tuple is one joint block. A
            variable's earlier visit is recorded as "w_half", or as NAME after "w as NAME".
        constraints: each belongs to the block whose variables it holds.
        dual_step: τ in u += τσr.
        relaxation: α, by which the second block and the multipliers over-relax the first block.
        proximal: for a variable, P in the added ½‖x − old x‖²_P: a number, a matrix, or a
            function of σ that gives a number.
        linearised: for a variable, the terms and couplings that its update replaces by their
            tangents at its old value.
        prox: for a variable with a nonconvex term f, the function (v, t) -> argmin t f + ½‖· − v‖².
        rows: for a variable or a multiplier, {coupling: function (old, new) -> mask}. Its update
            sees only those rows of the coupling, and a multiplier is zero on the others. `old` is
            the previous iterate and `new` the latest values, each with `sigma` and with unscaled
            multipliers.
        groups: masks by name. A slip may be confined to one, in anything with that many rows.
    """

    terms: Mapping[str, cp.Expression]
    coupling: Mapping[str, cp.Expression]
    order: Sequence[str | Sequence[str]]
    constraints: Sequence[Any] = ()
    _: KW_ONLY
    dual_step: float = 1.0
    relaxation: float = 1.0
    proximal: Mapping[str, Any] = field(default_factory=dict)
    linearised: Mapping[str, Sequence[str]] = field(default_factory=dict)
    prox: Mapping[str, Prox] = field(default_factory=dict)
    rows: Mapping[str, Mapping[str, Rows]] = field(default_factory=dict)
    groups: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        remedy = "rewrite it, or declare its block by prox="
        tidy = {
            "terms": declarations.convex_terms(self.terms, remedy),
            "constraints": declarations.convex_constraints(self.constraints),
            "groups": declarations.row_groups(self.groups),
            "dual_step": validation.weight("dual_step", self.dual_step),
            "relaxation": validation.weight("relaxation", self.relaxation),
            "linearised": {name: _several(names) for name, names in self.linearised.items()},
        }
        for name, value in tidy.items():
            object.__setattr__(self, name, value)
        self._check_couplings()
        self._check_order()
        self._check_options()

    @cached_property
    def variables(self) -> dict[str, cp.Variable]:
        holders = [*self.terms.values(), *self.coupling.values(), *self.constraints]
        return declarations.named_variables(holders)

    @cached_property
    def visits(self) -> tuple[Visit, ...]:
        entries = [[name.partition(" as ") for name in _several(entry)] for entry in self.order]
        visits = []
        for place, entry in enumerate(entries):
            later = {name for following in entries[place + 1 :] for name, _, _ in following}
            records = [alias or name + "_half" * (name in later) for name, _, alias in entry]
            visits.append(Visit(tuple(name for name, _, _ in entry), tuple(records)))
        return tuple(visits)

    @property
    def primal_visits(self) -> list[Visit]:
        return [visit for visit in self.visits if visit.variables[0] in self.variables]

    @cached_property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        """The shape of everything that a trace may record, but for σ."""
        shaped = {**self.variables, **self.coupling}
        return {
            record: shaped[name].shape
            for visit in self.visits
            for name, record in zip(visit.variables, visit.records, strict=True)
        }

    def _check_couplings(self) -> None:
        if not isinstance(self.coupling, Mapping) or not self.coupling:
            raise InputError('coupling must name a multiplier and its residual, as in {"u": x - z}')
        for name, residual in self.coupling.items():
            if not isinstance(residual, cp.Expression):
                raise InputError(f"the coupling {name} must be an expression: x - z, not x == z")
            if not residual.is_affine() or residual.is_constant():
                raise InputError(f"the coupling {name} must be affine in the variables")
            _refuse_outer_sum(name, residual)
        for name in self.coupling:
            if name in (*self.variables, *self.terms, *declarations.RESERVED):
                raise InputError(f"{name} names both a multiplier and something else")

    def _check_order(self) -> None:
        known = [*self.variables, *self.coupling]
        last: dict[str, str] = {}
        for visit in self.visits:
            if unknown := [name for name in visit.variables if name not in known]:
                raise InputError(f"order names {unknown[0]}, which is none of {', '.join(known)}")
            if len({name in self.coupling for name in visit.variables}) != 1:
                raise InputError("a block of the order holds either variables or multipliers")
            last |= dict(zip(visit.variables, visit.records, strict=True))
        for name in known:
            if name not in last:
                raise InputError(f"{name} is never updated: add it to order")
            if last[name] != name:
                raise InputError(f"the last update of {name} must be recorded as {name}")
        records = [record for visit in self.visits for record in visit.records]
        if twice := [record for record in records if records.count(record) > 1]:
            raise InputError(f'two updates are recorded as {twice[0]}: name one, as in "x as x1"')
        for number, constraint in enumerate(self.constraints):
            held = {variable.name() for variable in constraint.variables()}
            if not any(held <= set(visit.variables) for visit in self.visits):
                raise InputError(
                    f"constraints[{number}] ties {' and '.join(sorted(held))}, which are in "
                    "different blocks: make it a coupling"
                )

    def _check_options(self) -> None:
        if self.relaxation != 1 and len(self.primal_visits) != 2:
            raise InputError("relaxation needs exactly two blocks of variables")
        for option in ("proximal", "linearised", "prox", "rows"):
            allowed = [*self.variables, *(self.coupling if option == "rows" else ())]
            for name in getattr(self, option):
                validation.choice(f"a key of {option}", name, tuple(allowed))
        for names in self.linearised.values():
            for name in names:
                validation.choice("what is linearised", name, (*self.terms, *self.coupling))
        for masks in self.rows.values():
            for name in masks:
                validation.choice("a coupling in rows", name, tuple(self.coupling))
        for name, weight in self.proximal.items():
            size = self.variables[name].size
            if not callable(weight) and np.shape(weight) not in ((), (size, size)):
                raise InputError(f"proximal[{name!r}] must be a number or {size} x {size}")


def _several(names: str | Sequence[str]) -> tuple[str, ...]:
    several = tuple(names) if isinstance(names, tuple | list) else (names,)
    if not several or not all(isinstance(name, str) for name in several):
        raise InputError('blocks and terms are given by their names, as in ["x", "z", "u"]')
    return tuple(map(str, several))


def _refuse_outer_sum(name: str, residual: cp.Expression) -> None:
    """A column minus a flat vector broadcasts to a square, which nobody means."""
    sizes = [variable.size for variable in residual.variables()]
    square = residual.ndim == 2 and residual.shape[0] == residual.shape[1] > 1
    if square and all(
        variable.ndim < 2 or 1 in variable.shape for variable in residual.variables()
    ):
        shapes = {variable.shape for variable in residual.variables()}
        if len(shapes) > 1 and set(sizes) == {residual.shape[0]}:
            raise InputError(
                f"the coupling {name} has shape {residual.shape}: a column and a row were broadcast"
            )
