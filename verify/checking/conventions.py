"""Recognise a right trace of the papers' methods that keeps its numbers in another way."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from svmproblems.exchange import Trace
from svmproblems.exchange.conventions import ORDERS, has_orders, layout
from svmproblems.method import DCA, method_of
from svmproblems.traces import Transition
from svmproblems.validation import Array

_OPENING = 6

Form = tuple[bool, int]
"""Whether a multiplier is scaled otherwise than in the paper, and its sign."""
_FORMS: tuple[Form, ...] = ((False, 1), (True, 1), (False, -1), (True, -1))


@dataclass(frozen=True)
class Notation:
    order: str | None = None
    forms: Mapping[str, Form] = field(default_factory=dict)

    def coefficients(self, problem: Any, w: Array) -> Array:
        return w if self.order is None else w[np.argsort(layout(problem, self.order))]

    def applied(self, problem: Any, trace: Trace) -> Trace:
        method = method_of(trace)
        lengths = (names for count, names in method.counts.items() if "coefficients" in count)
        ordered = " ".join(lengths).split()

        def converted(state: Any, sigma: float = 1.0) -> Any:
            given = {name: getattr(state, name) for name in ordered}
            changes = {
                name: self.coefficients(problem, w)
                for name, w in given.items()
                if w is not None and len(w)
            }
            for name, (rescaled, sign) in self.forms.items():
                power = rescaled * (-1 if name in method.over_sigma else 1)
                changes[name] = sign * sigma**power * changes.get(name, getattr(state, name))
            return replace(state, **changes)

        if method is DCA:
            return tuple(map(converted, trace))
        # A scaled multiplier goes with the σ of its own iterate.
        own = {each.iteration: each.after.sigma for each in trace}
        return tuple(
            Transition(
                each.iteration,
                converted(each.before, own.get(each.iteration - 1, each.before.sigma)),
                converted(each.after, each.after.sigma),
            )
            for each in trace
        )

    def notes(self, trace: Trace) -> list[str]:
        said = [f"the coefficients are ordered {ORDERS[self.order][0]}"] if self.order else []
        alike: dict[str, list[str]] = {}
        for name, (rescaled, sign) in self.forms.items():
            scaling = "not scaled" if name in method_of(trace).over_sigma else "scaled by 1/σ"
            if how := " and ".join([scaling] * rescaled + ["of the opposite sign"] * (sign < 0)):
                alike.setdefault(how, []).append(name)
        said += [f"{', '.join(n)} {'are' if n[1:] else 'is'} {how}" for how, n in alike.items()]
        return [f"The trace was read so, which is right too: {'; '.join(said)}."] * bool(said)


def recognised(problem: Any, trace: Trace, wrong_blocks: Callable[[Trace], set[str]]) -> Notation:
    """The notation in which the fewest blocks are wrong. The paper's own wins a tie."""
    method, opening = method_of(trace), trace[:_OPENING]
    multipliers = [] if method is DCA else list(method.blocks[-1])
    tried: dict[str, tuple[Notation, set[str]]] = {}

    def wrong(notation: Notation) -> set[str]:
        if (key := repr(notation)) not in tried:
            tried[key] = notation, wrong_blocks(notation.applied(problem, opening))
        return tried[key][1]

    def uniform(order: str | None) -> Iterator[Notation]:
        return (Notation(order, dict.fromkeys(multipliers, form)) for form in _FORMS)

    if method is DCA:
        orders = (Notation(order) for order in (None, *ORDERS))
        opening = trace[:1]
        return next((each for each in orders if not wrong(each)), Notation())
    for order in (None, *(ORDERS if has_orders(problem) else ())):
        # A multiplier's own update tells its form, whatever else is wrong.
        mixed = {}
        for name in multipliers:
            if fitting := next((each for each in uniform(order) if name not in wrong(each)), None):
                mixed[name] = fitting.forms[name]
        wrong(Notation(order, dict.fromkeys(multipliers, _FORMS[0]) | mixed))
        if multipliers[0] in mixed:  # its update reads every coefficient in its place
            break
    return min(tried.values(), key=lambda each: len(each[1]))[0]
