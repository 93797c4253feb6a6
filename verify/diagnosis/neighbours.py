"""The models next to a case's: another loss, norm or penalty, or one weight in place of many."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from svmproblems import InputError
from svmproblems.problems import underlying
from svmproblems.terms import Loss, Norm, Penalty, Term
from verify.audits.slips import Slip

_WEIGHTS = {"costs by row": ("c", "c1", "c2"), "slopes by coefficient": ("lam1",)}
# What a solver that expects one number may have used.
_ONE_NUMBER: tuple[Callable[[Any], Any], ...] = (
    lambda each: 1.0,
    lambda each: each[0],
    np.mean,
    np.median,
    np.min,
    np.max,
)

Neighbours = Iterator[tuple[Slip, Any]]


def by_loss_norm_or_weights(problem: Any, evidence: str) -> Neighbours:
    """Each with its slip, whose evidence begins with these words."""
    model = underlying(problem)
    yield from _by_term(problem, Loss, evidence)
    yield from _by_term(problem, Norm, evidence)
    for what, fields in _WEIGHTS.items():
        varied = {name: x for name in fields if np.size(x := getattr(model, name, 0.0)) > 1}
        tried = dict.fromkeys(tuple(float(one(x)) for x in varied.values()) for one in _ONE_NUMBER)
        for values in filter(None, tried):
            flat = dict(zip(varied, values, strict=True))
            said = " and ".join(f"{name} = {value:.6g}" for name, value in flat.items())
            said = f"{evidence} the model with {said} throughout, but the case has {what}."
            yield from _changed(
                problem, Slip(what.replace(" ", "-"), f"{what} ignored", said), flat
            )


def by_penalty(problem: Any, evidence: str) -> Neighbours:
    """Those that need no shape, at their defaults."""
    return _by_term(problem, Penalty, evidence, shape=None)


def _by_term(problem: Any, kind: type[Term], evidence: str, **also: Any) -> Neighbours:
    role = kind.role
    if (own := getattr(underlying(problem), role, None)) is not None:
        for name in (name for name in kind.choices if name != own):
            said = f'{evidence} the model with {role} = "{name}", but the case has "{own}".'
            slip = Slip(f"{role}-{name}", f"another {role}: {name} for {own}", said)
            yield from _changed(problem, slip, {role: name, **also})


def _changed(problem: Any, slip: Slip, changes: dict[str, Any]) -> Neighbours:
    """Nothing, if the changes make no problem."""
    try:
        model = replace(underlying(problem), **changes)
        yield slip, model if problem is underlying(problem) else replace(problem, problem=model)
    except InputError:
        return
