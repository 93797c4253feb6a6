"""The Hessian G + σ Σ bend_i g_i g_i' over the margin rows and free coefficients, factored."""

import math

from algorithms import blas, cholesky, lift
from algorithms.compiled import kernel
from algorithms.lift import Lift
from algorithms.newton.workspace import NewtonWorkspace


@kernel
def extend(rows: Lift, s: NewtonWorkspace, old: int) -> None:
    """Factor the columns from `old` on, or all if R is stale. If rounding breaks that, start
    over on a larger ridge."""
    state, R = s.progress[0], s.R
    size, old = state.size, old if state.factored else 0
    state.factored = size == old
    while not state.factored and state.ridge < 1:
        for i in range(size):
            row = R[i, max(i, old) : size]
            for j in range(len(row)):
                row[j] = 0.0
        _add_gram(rows, s, old)
        _add_margin_rows(rows, s, old)
        for i in range(old, size):
            R[i, i] += state.ridge * (R[i, i] + state.sigma * s.norm[s.free[i]] ** 2)
        state.factored = blas.extend_cholesky(R, old, size)
        if not state.factored and old == 0:
            state.ridge *= 30
        old = 0


@kernel
def _add_gram(rows: Lift, s: NewtonWorkspace, old: int) -> None:
    for r in range(len(rows.slots)):
        slots, S = rows.slots[r], rows.moments[r % len(rows.moments)]
        count = 0
        for a in range(len(slots)):
            s.kept[count] = a
            count += s.place[slots[a]] >= 0
        for a in range(count):
            j = s.place[slots[s.kept[a]]]
            if j >= old:
                for b in range(count):
                    i = s.place[slots[s.kept[b]]]
                    if i <= j:
                        s.R[i, j] += S[s.kept[a], s.kept[b]]


@kernel
def _add_margin_rows(rows: Lift, s: NewtonWorkspace, old: int) -> None:
    state = s.progress[0]
    count = 0
    for i in range(len(s.zone)):
        s.chosen[count] = i
        count += s.zone[i] == 0
    lift.add_outer_products(
        rows, s.chosen[:count], state.sigma, s.bend, s.free[: state.size], old,
        s.R, s.block, s.row_scratch,
    )  # fmt: skip


@kernel
def close_gaps(s: NewtonWorkspace) -> None:
    """Take the coefficients that returned to zero off the free list."""
    state = s.progress[0]
    count = 0
    for a in range(state.size):
        if s.side[a] != 0:
            s.kept[count], s.place[s.free[a]] = a, count
            s.free[count], s.side[count], s.g[count] = s.free[a], s.side[a], s.g[a]
            count += 1
    if state.factored and count < state.size:
        cholesky.keep(s.R, s.kept[:count])
    state.size = count


@kernel
def zone_of(t: float, low: float, high: float) -> int:
    return int(t >= high) - int(t <= low)


@kernel
def rezone(rows: Lift, s: NewtonWorkspace) -> int:
    """Follow the rows whose t has crossed a bound, in g and in R, and return their number."""
    state = s.progress[0]
    moved = rank = 0
    for i in range(len(s.t)):
        s.chosen[moved] = i
        moved += zone_of(s.t[i], s.low[i], s.high[i]) != s.zone[i]
    for b in range(moved):
        i = s.chosen[b]
        rank += s.zone[i] == 0 or s.low[i] < s.t[i] < s.high[i]
    # Beyond this many changes of rank one, factoring afresh is quicker.
    if rank > 5 + state.size // 5:
        state.factored = False
    for b in range(moved):
        i = s.chosen[b]
        t, low, high, was = s.t[i], s.low[i], s.high[i], s.zone[i]
        s.zone[i] = zone_of(t, low, high)
        surprise = min(max(t, low), high) - (t if was == 0 else high if was > 0 else low)
        root = math.sqrt(state.sigma * s.bend[i])
        for a in range(state.size):
            j = s.free[a]
            entry = abs(s.side[a]) * rows.scale[j] * rows.Z[rows.p[j], i] * rows.Z[rows.q[j], i]
            s.g[a] -= surprise * entry
            s.scratch[a] = root * entry
        if state.factored and (was == 0 or s.zone[i] == 0):
            state.factored = cholesky.update(s.R, state.size, s.scratch, 1.0 if was else -1.0)
    return moved
