"""The compiled depth-first search of `passes.Pass`. It can pause after any conflict."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from algorithms.branch import active_set, conflicts
from algorithms.branch.active_set import POINT, SLACK, Basis
from algorithms.branch.conflicts import Conflicts
from algorithms.branch.frame import Indices, System
from algorithms.branch.walk import recount
from algorithms.compiled import kernel
from svmproblems.validation import Array
from svmproblems.witness_tree import LEAF, TreePiece

GAP = 1e-7
"""The search proves no more than this share below the best objective."""

# The rows of `Descent.rows`: −1 lost, 0 free or 1 kept; the cost not yet charged to a conflict;
# the side for the next solve, which is 1 on free rows with some cost left; and scratch.
_SIDE, _LEFT, _SENSE, _SHARE = range(4)
# The entries of `Descent.levels`. LOWER is the least bound of a leaf so far.
TARGET, UPPER, LOWER, _LOST, _PAID = range(5)
# The entries of `Descent.counters`. The last four say how much of the output is filled.
PHASE, _DEPTH, _BLIND_SPLITS, NODES, LEAVES, CONFLICTS, ENTRIES = range(7)
_FRESH, _AFTER_LOSS, _PACKING, DONE = range(4)
_MOST_BLIND_SPLITS = 10_000


class Descent(NamedTuple):
    """The path to the current node, that node's state, the best point, and the output."""

    path: NDArray[np.int32]
    rows: Array
    levels: Array
    counters: Indices
    base: Basis
    trial: Basis
    conflicts: Conflicts
    best: Array
    out: TreePiece


@kernel
def _open(system: System, state: Descent) -> None:
    """Solve the node's own half-spaces. A child that lost a row goes on from its parent."""
    side, left, sense = state.rows[_SIDE], state.rows[_LEFT], state.rows[_SENSE]
    levels, found, lost = state.levels, state.conflicts, 0.0
    system.work[0] += 20 * len(side) + 1000
    for i in range(len(side)):
        lost += system.costs[i] if side[i] < 0 else 0.0
        left[i] = system.costs[i]
        sense[i] = side[i] if side[i] != 0 else 1.0 * (left[i] > 0)
    need = levels[TARGET] - lost
    levels[_LOST], levels[_PAID] = lost, 0.0
    if state.counters[PHASE] == _FRESH:
        active_set.reset(system, state.base)
        found.length[0] = 0
    state.counters[PHASE] = _PACKING
    levels[_PAID] = conflicts.inherit(found, side, left, sense, need, 2 * levels[TARGET])
    if levels[_PAID] < need and not active_set.solve(system, state.base, side, need):
        found.length[0] = 0
        if conflicts.propose(system, state.base, side, found) >= need:
            levels[_PAID] = conflicts.accept(found, side, left, sense, 2 * levels[TARGET])
        else:  # rounding spoilt the proof
            levels[_PAID] = 0.0
            active_set.reset(system, state.base)


@kernel
def _close(state: Descent) -> None:
    """Write the node as a leaf, and go on to the next."""
    out, counters, found, side = state.out, state.counters, state.conflicts, state.rows[_SIDE]
    count, levels = found.length[0], state.levels
    levels[LOWER] = min(levels[LOWER], levels[_LOST] + conflicts.bound(found))
    out.nodes[counters[NODES]], out.counts[counters[LEAVES]] = LEAF, count
    sizes, weights = out.sizes[counters[CONFLICTS] :], out.weights[counters[CONFLICTS] :]
    for k in range(count):
        sizes[k], weights[k] = found.starts[k + 1] - found.starts[k], found.weights[k]
    rows, multipliers = out.rows[counters[ENTRIES] :], out.multipliers[counters[ENTRIES] :]
    for at in range(found.starts[count]):
        rows[at], multipliers[at] = found.rows[at], found.multipliers[at]
    counters[NODES] += 1
    counters[LEAVES] += 1
    counters[CONFLICTS] += count
    counters[ENTRIES] += found.starts[count]

    while counters[_DEPTH] > 0 and side[state.path[counters[_DEPTH] - 1]] > 0:
        counters[_DEPTH] -= 1
        side[state.path[counters[_DEPTH]]] = 0.0
    counters[PHASE] = _FRESH if counters[_DEPTH] > 0 else DONE
    if counters[_DEPTH] > 0:
        side[state.path[counters[_DEPTH] - 1]] = 1.0


@kernel
def _choose(system: System, state: Descent) -> int:
    """A free row that the last point violates by much, and that a conflict leans on; or −1."""
    side, share = state.rows[_SIDE], state.rows[_SHARE]
    conflicts.shares(state.conflicts, side, share)
    row, most = -1, 0.0
    for i in range(len(side)):
        violation = 1 - system.margins[i]
        if side[i] == 0 and system.costs[i] > 0 and violation > 10 * SLACK:
            score = violation * violation * share[i] / system.lengths[i]
            if score > most:
                row, most = i, score
    return row


@kernel
def _split(state: Descent, row: int) -> None:
    counters = state.counters
    state.out.nodes[counters[NODES]] = state.path[counters[_DEPTH]] = row
    state.rows[_SIDE, row] = -1.0
    counters[NODES] += 1
    counters[_DEPTH] += 1
    counters[PHASE] = _AFTER_LOSS


@kernel
def _pack(system: System, state: Descent) -> bool:
    """Look for one more conflict, and split the node if there is none. True at a leaf."""
    side, left, sense = state.rows[_SIDE], state.rows[_LEFT], state.rows[_SENSE]
    levels, found, x = state.levels, state.conflicts, state.trial.vectors[POINT]
    need = levels[TARGET] - levels[_LOST] - levels[_PAID]
    if need <= 0:
        return True
    active_set.copy(state.base, state.trial)
    solved = active_set.solve(system, state.trial, sense, need)
    if not solved and conflicts.propose(system, state.trial, side, found) >= need:
        levels[_PAID] += conflicts.accept(found, side, left, sense, 2 * levels[TARGET])
        return False

    objective = recount(system, x)
    if objective * (1 - GAP / 2) < levels[UPPER] * (1 - GAP):
        levels[UPPER], levels[TARGET] = objective, min(levels[TARGET], objective * (1 - GAP))
        for j in range(len(state.best)):
            state.best[j] = x[j]
        return False
    row = _choose(system, state)
    if row >= 0:
        _split(state, row)
        return False
    # Rounding has spoilt a proof. Other nodes often fare better; if not, settle for less.
    proved = conflicts.propose(system, state.trial, side, found)
    if proved < need:
        for i in range(len(side)):
            if side[i] == 0 and (row < 0 or system.margins[i] < system.margins[row]):
                row = i
        if row >= 0 and state.counters[_BLIND_SPLITS] < _MOST_BLIND_SPLITS:
            state.counters[_BLIND_SPLITS] += 1
            _split(state, row)
            return False
        levels[TARGET] = max(levels[TARGET] * (1 - GAP / 100) - need + proved, 0.0)
        levels[LOWER] = min(levels[LOWER], levels[TARGET])
    levels[_PAID] += conflicts.accept(found, side, left, sense, 2 * levels[TARGET])
    return False


@kernel
def advance(system: System, state: Descent, work: int, most_nodes: int, most_entries: int) -> None:
    """Search until the tree is done, so much work is spent, or the output holds so much."""
    counters, end = state.counters, system.work[0] + work
    while counters[PHASE] != DONE and system.work[0] < end:
        if counters[NODES] >= most_nodes or counters[ENTRIES] + counters[CONFLICTS] >= most_entries:
            return
        if counters[PHASE] != _PACKING:
            _open(system, state)
        if _pack(system, state):
            _close(state)
