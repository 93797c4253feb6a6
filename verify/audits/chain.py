"""A trace's states: each has its method's variables, and starts where the one before it ended."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from svmproblems import InputError, Problem, validation
from svmproblems.method import Method
from svmproblems.traces import Transition
from svmproblems.zero_one_records import ROWS
from verify.audits import answers
from verify.audits.blocks import block_check, compare_block
from verify.audits.display import counted
from verify.audits.verdicts import BlockComparison, Check

CARRIED = "(carried over)"


def checked(method: Method, problem: Problem, state: Any, where: str = "") -> Any:
    """With flat vectors of the right lengths, so that nothing broadcasts. NaN is a finding."""
    if not isinstance(state, method.record):
        wanted, given = method.record.__name__, type(state).__name__
        raise InputError(f"a trace of {method.key} holds {wanted} records, not {given}")
    for reading in method.readings:
        validation.choice(reading, getattr(state, reading), ROWS)
    sizes = method.sizes(problem) | dict.fromkeys(method.parameters, 1)
    flat: dict[str, Any] = {
        name: answers.vector(name + where, getattr(state, name), n) for name, n in sizes.items()
    }
    flat |= {name: float(flat[name][0]) for name in method.numbers}
    for name in {"sigma", "eta"}.intersection(method.parameters):  # τ has a check of its own
        validation.weight(name + where, flat[name])
    return replace(state, **flat)  # type: ignore[type-var]


def checked_transition(method: Method, problem: Problem, given: Transition[Any]) -> Transition[Any]:
    where = f" of iteration {given.iteration}"
    states = (checked(method, problem, state, where) for state in (given.before, given.after))
    return Transition(given.iteration, *states)


def links(
    method: Method, earlier: Transition[Any], later: Transition[Any], tolerance: float
) -> Iterator[BlockComparison]:
    """Nothing, if iterations were left out between the two."""
    if later.iteration != earlier.iteration + 1:
        return
    rescale = earlier.after.sigma / later.before.sigma
    for name in (name for name in method.equations if name not in method.unread):
        ended = getattr(earlier.after, name) * (rescale if name in method.over_sigma else 1.0)
        if np.size(ended) and np.isfinite(ended).all():  # else its own block has failed
            began = getattr(later.before, name)
            link = compare_block(later.iteration, name, CARRIED, ended, began, tolerance)
            entry = name if link.index is None else f"{name}[{link.index}]"
            yield replace(link, quantity=f"to start from iteration {earlier.iteration}'s {entry}")


def chain_check(comparisons: Sequence[BlockComparison]) -> list[Check]:
    """A trace with no two consecutive iterations has no such check."""
    found = [each for each in comparisons if each.equation == CARRIED]
    note = counted(len({(each.place, each.iteration) for each in found}), "link")
    return [block_check("each iteration starts where the last ended", "", found, note)] * bool(
        found
    )
