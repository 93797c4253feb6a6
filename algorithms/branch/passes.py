"""One pass of the search: a whole tree for one target, written out piece by piece."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from algorithms.branch import conflicts, descent
from algorithms.branch.active_set import new_basis
from algorithms.branch.descent import DONE, LOWER, NODES, PHASE, UPPER, Descent
from algorithms.branch.frame import Frame
from svmproblems.validation import Array
from svmproblems.witness_tree import LEAF, TreePiece

_WORK_A_CALL = 200_000_000
_ENTRIES_A_PIECE = 100_000
_CELLS_A_PIECE = 1_000_000  # nodes times rows, which is what a checker may lay out
_ROOM = 2e-13
_ROUNDING = 1e-8  # more than a checker loses on a leaf's sums


class Pass:
    """Proves that no objective is below `target`, or below a better point that it finds.

    Iterating runs it, and yields a piece of the tree, or None, every few hundredths of a second.
    It stops short of `done` once it has spent `work`.
    """

    def __init__(self, frame: Frame, target: float, upper: float, work: float = math.inf) -> None:
        # A column of timestamps has a penalty as small as the rounding in its multiplier.
        penalty = frame.system.penalty
        limits = penalty - np.minimum(penalty / 2, _ROOM * upper)
        system = self._system = frame.system._replace(limits=limits)
        self._work = work
        m, width = system.A.shape
        self._most_nodes = 1 + min(_CELLS_A_PIECE // m, _ENTRIES_A_PIECE)
        entries = _ENTRIES_A_PIECE + conflicts.most_entries(system)
        self._state = Descent(
            np.zeros(m, np.int32),
            np.zeros((4, m)),
            np.array([target, upper, np.inf, 0.0, 0.0]),
            np.zeros(7, np.int64),
            new_basis(system),
            new_basis(system),
            conflicts.new_conflicts(system),
            np.zeros(width),
            TreePiece(
                np.empty(self._most_nodes, np.int32),
                np.empty(self._most_nodes, np.int32),
                np.empty(entries, np.int32),
                np.empty(entries),
                np.empty(entries, np.int32),
                np.empty(entries, np.int64),
            ),
        )
        self._index = frame.index.astype(np.int32)
        self.nodes = 0

    @property
    def done(self) -> bool:
        return bool(self._state.counters[PHASE] == DONE)

    @property
    def lower(self) -> float:
        """What the tree proves, once it is done."""
        least = float(self._state.levels[LOWER])
        return least * (1 - _ROUNDING) if least > 1e-250 else 0.0

    @property
    def upper(self) -> float:
        return float(self._state.levels[UPPER])

    @property
    def point(self) -> Array:
        """The point with that objective, if this pass found it."""
        return self._state.best

    def __iter__(self) -> Iterator[TreePiece | None]:
        system, counters, out = self._system, self._state.counters, self._state.out
        end = system.work[0] + self._work
        while not self.done and system.work[0] < end:
            work = math.ceil(min(_WORK_A_CALL, end - system.work[0]))
            descent.advance(system, self._state, work, self._most_nodes, _ENTRIES_A_PIECE)
            nodes, leaves, found, entries = counters[NODES:].tolist()
            counters[NODES:], self.nodes = 0, self.nodes + nodes
            if not nodes:
                yield None
                continue
            splits = out.nodes[:nodes]
            yield TreePiece(
                np.where(splits == LEAF, splits, self._index[splits]),
                out.counts[:leaves].copy(),
                out.sizes[:found].copy(),
                out.weights[:found].copy(),
                self._index[out.rows[:entries]],
                out.multipliers[:entries].copy(),
            )


@dataclass(frozen=True, eq=False)
class Replay:
    """A tree that is too large to hold. The pass is repeatable, so reading it runs it again."""

    frame: Frame
    target: float
    upper: float

    def __iter__(self) -> Iterator[TreePiece]:
        return filter(None, Pass(self.frame, self.target, self.upper))
