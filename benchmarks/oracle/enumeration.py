"""Global minima of a convex program plus terms that are each the least of a few convex options."""

from collections.abc import Sequence
from typing import NamedTuple

from flint import fmpq

from benchmarks.oracle.program import ZERO, ConvexTerm, Program, Vector


class Option(NamedTuple):
    """constant + Σ terms, which must never be negative."""

    terms: tuple[ConvexTerm, ...] = ()
    constant: fmpq = ZERO

    def at(self, w: Vector) -> fmpq:
        return sum((term.at(w) for term in self.terms), self.constant)


Choice = Sequence[Option]


def cheapest(choice: Choice, w: Vector) -> fmpq:
    return min(option.at(w) for option in choice)


def global_minimiser(convex: Program, choices: Sequence[Choice]) -> Vector:
    """Try every combination of options, but for those whose first few already cost too much."""
    best_point = convex.minimiser
    best = convex.minimum + sum(cheapest(choice, best_point) for choice in choices)
    pending = [(convex, list(choices))]
    while pending:
        program, undecided = pending.pop()
        if program.constant >= best or program.minimum >= best:
            continue
        w = program.minimiser
        costs = [cheapest(choice, w) for choice in undecided]
        if (value := program.minimum + sum(costs)) < best:
            best, best_point = value, w
        if any(costs):
            k = costs.index(max(costs))
            rest = undecided[:k] + undecided[k + 1 :]
            pending += [(program.plus(*option), rest) for option in undecided[k]]
    return best_point
