"""The terms of each update of sGS-ADMM, and how far each shows in one right iteration.

A term that the subproblem itself lacks, such as w̄ = 0, is optional: no trace could show it.
"""

import functools
from collections.abc import Iterator

import numpy as np

from svmproblems.traces import SGSState
from svmproblems.validation import Array
from verify.certificates.parts import Part, share, spread, varies
from verify.certificates.sgs_blocks import COPIES, MULTIPLIERS, SLACKS, Lagrangian, stacked


def terms(
    L: Lagrangian, old: SGSState, new: SGSState, scales: dict[str, Array], *, leaps: bool
) -> Iterator[Part]:
    """`scales` has, for each field, the sizes against which it was compared.

    Only a row that leaps over its margin in one iteration has a slack beside an r. `leaps` says
    whether the trace must hold one.
    """
    sigma, costs = old.sigma, L.kinds(L.step.cost)
    r, s = (L.kinds(stacked(old, names)) for names in (COPIES, MULTIPLIERS))
    at_old, at_half, at_new = (L.kinds(L.margins(w) - 1) for w in (old.w, new.w_half, new.w))
    present = [kind for kind in range(3) if len(costs[kind])]

    def projection(name: str, kind: int, effect: float) -> Part:
        """Hinges that cost nothing constrain nothing, and need never be clamped."""
        return Part(name, "the projection", effect, is_optional=not costs[kind].any())

    yield from _in_w(L, "w_half", old, old, new.w_half, scales["w_half"])
    for k in present:
        name, free = SLACKS[k], getattr(new, SLACKS[k]) > 0
        shown = functools.partial(share, scale=scales[name], where=free)
        projected = r[k] - at_half[k] - (costs[k] + s[k]) / sigma
        yield Part(name, "its margins at w_half", shown(at_half[k] - at_old[k]))
        yield Part(name, f"{MULTIPLIERS[k]}/σ", shown(s[k] / sigma), True)
        price = ("C1", "eta_bar", "gamma_bar")[k]
        yield Part(name, f"{price}/σ", shown(costs[k] / sigma), True, not costs[k].any())
        if k == 0 and varies(costs[k]):  # η̄ and γ̄ are vectors in any solver
            yield Part(name, "each row's own C1", spread(costs[k] / sigma, scales[name], free))
        yield projection(name, k, share(projected, scales[name], ~free))
        yield Part(name, COPIES[k], shown(r[k]), is_optional=not leaps)

    yield from _in_w(L, "w", old, new, new.w, scales["w"])
    yield Part("w", "the new slacks", share(new.w - new.w_half, scales["w"]))
    for k in present:
        name, free = COPIES[k], getattr(new, COPIES[k]) > 0
        shown = functools.partial(share, scale=scales[name], where=free)
        projected = at_new[k] + getattr(new, SLACKS[k]) + s[k] / sigma
        yield Part(name, "its margins at w", shown(at_new[k] - at_half[k]))
        yield Part(name, f"{MULTIPLIERS[k]}/σ", shown(s[k] / sigma), True)
        yield projection(name, k, share(projected, scales[name], ~free))
        yield Part(name, SLACKS[k], shown(getattr(new, SLACKS[k])), is_optional=not leaps)

    shown = functools.partial(share, scale=scales["z"], where=new.z != 0)
    yield Part("z", "w", shown(new.w - new.w_half))
    if (threshold := L.step.slope / sigma).any():
        depth = threshold - np.abs(new.w + old.s4 / sigma)
        yield Part("z", "s4/σ", shown(old.s4 / sigma), True)
        yield Part("z", "the threshold λ1/σ", shown(threshold), True)
        yield Part("z", "its zeros", share(depth, scales["z"], new.z == 0))
    if varies(threshold[threshold > 0]):
        moved = (new.z != 0) & (threshold > 0)
        yield Part("z", "each coefficient's own λ1", spread(threshold, scales["z"], moved))

    for name in [*(MULTIPLIERS[k] for k in present), *["s4"] * bool(threshold.any())]:
        step = getattr(new, name) - getattr(old, name)
        yield Part(name, "the step τσ", share(step, scales[name]), True)
        yield Part(name, "its old value", share(getattr(old, name), scales[name]))


def _in_w(
    L: Lagrangian, update: str, old: SGSState, slacks: SGSState, w: Array, scale: Array
) -> Iterator[Part]:
    """The right side of (24) or (29) over σ, and the G/σ on its left."""
    sigma = old.sigma

    def shown(right_side: Array) -> float:
        return L.least_response(sigma, right_side, scale)

    def through_rows(values: Array, kind: int) -> float:
        parts = [np.zeros_like(part) for part in L.kinds(L.step.cost)]
        parts[kind] = values
        return shown(L.transposed(np.concatenate(parts))) if values.any() else 0.0

    yield Part(update, "G/σ", lambda: shown(L.curvature.times(w) / sigma), True)
    w_bar = L.sub.w_bar
    yield Part(update, "w_bar/σ", lambda: shown(w_bar / sigma), True, not w_bar.any())
    yield Part(update, "z", lambda: shown(old.z))
    if L.step.slope.any():
        yield Part(update, "s4/σ", lambda: shown(old.s4 / sigma), True)
    for state, names, has_sigma in (
        (slacks, SLACKS, False),
        (old, COPIES, False),
        (old, MULTIPLIERS, True),
    ):
        for kind, name in enumerate(names):
            if len(values := getattr(state, name) / (sigma if has_sigma else 1)):
                effect = functools.partial(through_rows, values, kind)
                yield Part(update, name + "/σ" * has_sigma, effect, has_sigma)
