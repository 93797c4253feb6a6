"""How a file may differ from the papers' notation: in names, stacking and order."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svmproblems.errors import InputError
from svmproblems.exchange.fields import Fields
from svmproblems.models import model_of
from svmproblems.models.model import ABSENT
from svmproblems.problems import Problem, underlying

Indices = NDArray[np.intp]
Names = dict[tuple[str, ...], str]
"""For one of the paper's variables, or several that are stacked, the file's name."""

PAPERS_ORDER = "Q's upper triangle row by row, then b, then c"
# In words, and as keys of (row, column, degree) to sort by, the main key first.
ORDERS: dict[str, tuple[str, Callable[..., tuple[Any, ...]]]] = {
    "column-order": ("Q by columns", lambda i, j, degree: (j, i)),
    "diagonal-first": ("Q's diagonal first", lambda i, j, degree: (-degree, i != j, i, j)),
    "intercept-first": ("c, Q, b", lambda i, j, degree: (degree > 0, -degree)),
    "rising-degree": ("c, b, Q", lambda i, j, degree: (degree, i, j)),
}

_USUAL_NAMES = {
    "w b": "w x",
    "w": "x",
    "w_half": "w_mid w_tilde w_hat",
    "xi eta gamma": "xi slack slacks",
    "r1 r2 r3": "r",
    "s1 s2 s3 s4": "s u y lam mu",
    "s1 s2 s3": "s u y lam mu",
    **{f"s{k}": f"u{k} y{k} lam{k} mu{k}" + " v nu" * (k == 4) for k in (1, 2, 3, 4)},
    "v": "lam1",
    "sigma": "rho",
    "eta": "tau",
}


def layout(problem: Problem, order: str) -> Indices:
    """Coefficients in that order are w[layout]."""
    places = model_of(problem).places(problem, "Q")
    m = len(places)
    i, j = np.nonzero(np.triu(places != ABSENT))
    i, j = np.append(i, np.arange(m + 1)), np.append(j, np.full(m + 1, m))
    return np.lexsort(ORDERS[order][1](i, j, (i < m).astype(int) + (j < m))[::-1])


def has_orders(problem: Problem) -> bool:
    return "Q" in model_of(problem).parts


def declared_order(fields: Fields, problem: Problem) -> tuple[Indices, list[str]]:
    """The indices that put the file's coefficients in the paper's order, and what to say of it."""
    choices = ("paper", *(ORDERS if has_orders(problem) else ()))
    name = "coefficient_order"
    if name not in fields or (order := fields.choice(name, choices)) == "paper":
        return np.arange(underlying(problem).n_coefficients), []
    said = f"The coefficients were read as the file declares: {ORDERS[order][0]}."
    return np.argsort(layout(problem, order)), [said]


def names(outer: Fields, inner: Fields, sizes: Mapping[str, int]) -> Names:
    """Those that `trace_names` declares, and the usual ones that have the right length."""
    found = _declared(outer.text("trace_names"), inner, sizes) if "trace_names" in outer else {}
    for group, usual in _USUAL_NAMES.items():
        ours = tuple(group.split())
        if not sizes.keys() >= set(ours) or any(set(ours) & set(each) for each in found):
            continue
        for hers in usual.split():
            unclaimed = hers not in found.values() and (hers in ours or hers not in sizes)
            missing = not any(name in inner for name in ours if name != hers)
            length = sum(sizes[name] for name in ours)
            if unclaimed and missing and length > sizes.get(hers, 0) and _has(inner, hers, length):
                found[ours] = hers
                break
    return found


def in_words(found: Names) -> list[str]:
    said = [f"{hers} holds {', '.join(ours)}" for ours, hers in found.items()]
    return [f"In the trace, {'; '.join(said)}."] * bool(found)


def _declared(text: str, inner: Fields, sizes: Mapping[str, int]) -> Names:
    found = {}
    for entry in filter(str.strip, text.split(";")):
        left, _, hers = map(str.strip, entry.partition("="))
        ours = tuple(re.findall(r"\w+", left))
        if not ours or not sizes.keys() >= set(ours) or not hers:
            raise InputError(
                f'trace_names must read like "z = beta; xi, eta, gamma = t", with any of '
                f"{', '.join(sizes)} on the left, not {entry.strip()!r}"
            )
        if hers not in inner:
            raise InputError(f"trace_names has {hers}, but the trace holds {inner.listing}")
        found[ours] = hers
    return found


def _has(fields: Fields, name: str, length: int) -> bool:
    """By its exact name, for X is not x."""
    with suppress(InputError):
        if name in fields.values:
            shape = fields.array(name).shape
            return length in shape or (length == 1 and sum(side > 1 for side in shape) <= 1)
    return False
