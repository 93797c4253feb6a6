"""A fit in the declaration's own names."""

import math
import re

import numpy as np

from verify.declared.fitting import Fitted
from verify.declared.formula import Summand
from verify.declared.symbols import number

_MIXED_UP = re.compile(r"\S+ for \S+( in .*)?")


def factors(fit: Fitted) -> dict[str, float]:
    """Those that are not as declared. Parts that changed alike go under the name of their whole."""
    parts = fit.block.parts
    ratios = dict(zip(parts, map(float, fit.ratios), strict=True))
    whole = {part.name: part for part in parts if part.mask is None}
    changed: dict[str, float] = {}
    for part in (parts[place] for place in fit.changed):
        changed[part.name] = ratios[part]
        if part.mask is not None:  # a twin holds what is added on its rows
            base = whole[part.name.rpartition(" on the ")[0]]
            changed[part.name] = round(ratios[part] / (base.declared or 1) + ratios[base], 12)
    wholes: dict[str, list[str]] = {}
    several = len({part.owner for part in parts if part.role == "dual"}) > 1
    for part in parts:
        if part.declared and part.role == "term":
            wholes.setdefault(part.owner.partition(" (")[0], []).append(part.name)
            if " (" in part.owner:
                wholes.setdefault(part.owner, []).append(part.name)
        elif part.declared and part.role == "penalty":
            name = "step" if fit.block.is_explicit else "penalty"
            wholes.setdefault(name + f" in {part.owner}" * several, []).append(part.name)
    groups = {" on the " + p.name.rpartition(" on the ")[2] for p in parts if p.mask is not None}
    for suffix in ("", *groups):
        for name, members in wholes.items():
            keys = [member + suffix for member in members]
            if set(keys) <= changed.keys() and len({changed[key] for key in keys}) == 1:
                value = changed[keys[0]]
                changed = {name + suffix: value} | {
                    k: v for k, v in changed.items() if k not in keys
                }
    return changed


def sentence(fit: Fitted) -> str:
    changed, said = factors(fit), []
    parts = {part.name: part for part in fit.block.parts}
    for name, part in parts.items():
        older = next((p for p in parts.values() if _precedes(p, part)), None)
        if older and changed.get(name) == 0 and changed.get(older.name) == part.declared:
            said.append(f"it reads {_noun(older.name, parts)} in place of {_noun(name, parts)}")
            del changed[name], changed[older.name]
    for name in [name for name in changed if name in parts and _MIXED_UP.fullmatch(name)]:
        other, _, meant = name.partition(" for ")
        lost = [p.name for p in parts.values() if _is_mixed_up(p, parts[name], meant)]
        if lost and changed.get(lost[0]) == 0 and changed[name] == parts[lost[0]].declared:
            said.append(f"it reads {other} in place of {meant}")
            del changed[name], changed[lost[0]]
    for name, value in changed.items():
        noun, symbol = _noun(name, parts), fit.symbols.name(value)
        amount = number(value) + " times" + f", which is {symbol}" * bool(symbol)
        if name in parts and not parts[name].declared and parts[name].mask is None:
            said.append(f"{noun} enters, weighted {amount}")
        elif value == 0:
            dropped = fit.block.is_explicit and name == "dual"
            said.append(
                "it is assigned where it should be added to" if dropped else f"{noun} is left out"
            )
        else:
            said.append(
                f"{noun} has the wrong sign" if value == -1 else f"{noun} is weighted {amount}"
            )
    return "; ".join(said) + _hint(fit)


def _is_mixed_up(part: Summand, twin: Summand, meant: str) -> bool:
    same = (part.owner, part.role, part.age) == (twin.owner, twin.role, twin.age)
    return same and bool(part.declared) and part.source == meant.partition(" in ")[0]


def _precedes(older: Summand, part: Summand) -> bool:
    same = (older.owner, older.source, older.role) == (part.owner, part.source, part.role)
    return same and older.age == part.age + 1 and older.mask is part.mask is None


def _noun(name: str, parts: dict[str, Summand]) -> str:
    base, on, rows = name.partition(" on the ")
    if base.startswith(("dual", "old dual")):
        return "the " + name.replace("dual", "multiplier", 1)
    if base.startswith(("step", "penalty", "new ", "old ", "older ", "oldest ", "constant")):
        return f"the {name}"
    is_tangent = base in parts and parts[base].age == 2
    return f"{'' if is_tangent else 'the '}{base}{'' if is_tangent else ' term'}{on}{rows}"


def _hint(fit: Fitted) -> str:
    """A prox that is taken at v/σ with strength 1, where it should be at v with strength 1/σ."""
    block, sigma = fit.block, fit.symbols.sigma
    kinds: dict[str, set[float]] = {"own": set(), "term": set(), "input": set()}
    for part, ratio in zip(block.parts, fit.ratios, strict=True):
        if part.declared:
            kind = "term" if part.role == "term" else "own" if block.is_own(part) else "input"
            kinds[kind].add(float(ratio))
    if any(len(values) != 1 for values in kinds.values()):
        return ""
    own, term, given = (values.pop() for values in kinds.values())
    scaled = own and not math.isclose(given, own) and not np.isclose(term, own)
    if scaled and (math.isclose(term / own, sigma) or math.isclose(term * given, own**2)):
        return ". So the prox's argument is scaled in place of its strength"
    return ""
