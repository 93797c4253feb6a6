"""The L0/1 models (12) and (9), exactly. `norm` alone knows the regulariser."""

import dataclasses

import numpy as np
from flint import fmpq

from benchmarks.oracle.enumeration import Option, global_minimiser
from benchmarks.oracle.program import (
    ONE,
    ZERO,
    KinkedTerm,
    OracleError,
    Program,
    Vector,
    dot,
    rational,
    rationals,
    shortfall,
    unit,
)
from benchmarks.oracle.truth import TIE, TOLERANCE, Standing, Truth
from svmproblems import ZeroOneProblem

MARGIN = rational(1e-6)
"""An answer is charged for the rows with u_i above this. The optima keep theirs at u_i <= 0."""


def _one_norm(size: int) -> Program:
    kinks = (KinkedTerm(unit(j, size), ZERO, -ONE, ONE) for j in range(size - 1))
    return Program(size, (), tuple(kinks))


def _two_norm(size: int) -> Program:
    return Program(size, tuple(unit(j, size) for j in range(size - 1)), ())


_NORMS = {"l1": _one_norm, "l2": _two_norm}


class ZeroOneTruth(Truth):
    def __init__(self, problem: ZeroOneProblem) -> None:
        self.rows = [(*rationals(x), ONE) for x in problem.X]
        self.costs = rationals(np.broadcast_to(problem.c, len(self.rows)))
        self.norm = _NORMS[problem.norm](len(self.rows[0]))
        self.margins = [
            shortfall((int(y) * entry for entry in row), ONE)
            for row, y in zip(self.rows, problem.y, strict=True)
        ]
        self._solved: dict[tuple[bool, ...], Program] = {}

    def kept(self, w: Vector, margin: fmpq = MARGIN) -> tuple[bool, ...]:
        """A row that costs nothing holds nothing in place, so it is never kept."""
        rows = zip(self.margins, self.costs, strict=True)
        return tuple(cost > 0 and 1 - dot(term.row, w) <= margin for term, cost in rows)

    def objective(self, w: Vector, margin: fmpq = MARGIN) -> fmpq:
        rows = zip(self.costs, self.kept(w, margin), strict=True)
        return sum((cost for cost, kept in rows if not kept), self.norm.at(w))

    @property
    def optimum(self) -> fmpq:
        return self.objective(self.minimiser, ZERO)

    def local_program(self, w: Vector) -> Program:
        """The fixed-pattern LP or QP. A multiple of w is feasible, so its solution must be too."""
        kept = self.kept(w)
        if kept not in self._solved:
            constraints = [term for term, keep in zip(self.margins, kept, strict=True) if keep]
            self._solved[kept] = program = self.norm.plus(constraints)
            if any(term.at(program.minimiser) for term in constraints):
                raise OracleError("a constraint's price was too low")
        return self._solved[kept]

    def standing(self, w: Vector) -> Standing:
        norm, f = self.norm.at(w), self.values(w)
        standing = Standing.against(norm, self.local_program(w).minimum)
        # No share of a norm of 0 is within reach, so a w that is 0 but for rounding is right.
        if norm <= TOLERANCE * self.objective(w) and max(f) - min(f) <= TIE:
            return dataclasses.replace(standing, may_pass=True, may_fail=False)
        return standing

    def _global_minimiser(self) -> Vector:
        rows = zip(self.margins, self.costs, strict=True)
        choices = [[Option((term,)), Option(constant=cost)] for term, cost in rows if cost]
        w = global_minimiser(self.norm, choices)
        if any(
            ZERO < term.at(w) < cost for term, cost in zip(self.margins, self.costs, strict=True)
        ):
            raise OracleError("a constraint's price was too low")
        return w
