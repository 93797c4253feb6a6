"""The lower bound on the 0/1 objective that a search tree proves, from the raw rows.

This file checks that the leaves cover every point. `tree_leaves` bounds each of them.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from svmproblems import ZeroOneProblem, memory
from svmproblems.witness_tree import LEAF, TreePiece, TreeWitness
from verify.certificates.tree_leaves import FREE, KEPT, LOST, FlawedTreeError, Rows, leaf_bounds


@dataclass(frozen=True)
class TreeCertificate:
    """What a tree proves.

    Attributes:
        lower: no point has a smaller objective, in exact arithmetic. 0 if the tree is malformed.
        flaw: why the witness's claim is rejected; empty if it holds.
        leaves: how many were checked.
    """

    lower: float
    flaw: str
    leaves: int

    @property
    def holds(self) -> bool:
        return not self.flaw


def certify_tree(problem: ZeroOneProblem, witness: TreeWitness) -> TreeCertificate:
    """Read the tree once, a piece at a time."""
    rows, cover = Rows(problem), _Cover(problem.n_rows)
    lower, leaves = math.inf, 0
    try:
        for piece in witness.pieces:
            _require_shapes(piece, rows)
            sides = cover.follow(piece.nodes)
            if len(sides):
                lower = min(lower, float(leaf_bounds(rows, sides, piece).min()))
            leaves += len(sides)
        if not cover.complete:
            raise FlawedTreeError("a leaf is missing, so some points are not covered")
    except FlawedTreeError as flaw:
        return TreeCertificate(0.0, str(flaw), leaves)
    if not lower >= witness.lower:
        return TreeCertificate(lower, f"it proves {lower:.12g}, not {witness.lower:.12g}", leaves)
    return TreeCertificate(lower, "", leaves)


class _Cover:
    """Follows the preorder. Each split gives its row both sides in turn, so nothing is left out."""

    def __init__(self, n_rows: int) -> None:
        self._sides = bytearray([FREE]) * n_rows
        self._path: list[int] = []
        self.complete = False

    def follow(self, nodes: NDArray[np.int32]) -> NDArray[np.uint8]:
        """Each row's side, at each of these leaves."""
        sides, path, found = self._sides, self._path, bytearray()
        for row in nodes.tolist():
            if self.complete:
                raise FlawedTreeError("nodes follow its last leaf")
            if row != LEAF:
                if sides[row] != FREE:
                    raise FlawedTreeError(f"row {row} is decided twice on one path")
                sides[row] = LOST
                path.append(row)
                continue
            found += sides
            while path and sides[path[-1]] == KEPT:
                sides[path.pop()] = FREE
            if path:
                sides[path[-1]] = KEPT
            self.complete = not path
        return np.frombuffer(found, np.uint8).reshape(-1, len(sides))


def _require_shapes(piece: TreePiece, rows: Rows) -> None:
    kinds = np.int32, np.int32, np.int32, np.float64, np.int32, np.int64
    for name, array, kind in zip(piece._fields, piece, kinds, strict=True):
        if not isinstance(array, np.ndarray) or array.ndim != 1 or array.dtype != kind:
            raise FlawedTreeError(f"its {name} are not a vector of {kind.__name__}")
    if (
        (piece.counts < 0).any()
        or (piece.sizes < 0).any()
        or len(piece.counts) != np.count_nonzero(piece.nodes == LEAF)
        or not piece.counts.sum(dtype=np.int64) == len(piece.sizes) == len(piece.weights)
        or not piece.sizes.sum(dtype=np.int64) == len(piece.rows) == len(piece.multipliers)
    ):
        raise FlawedTreeError("its leaves, conflicts and multipliers do not match in number")
    m, d = rows.signed.shape
    for named in (piece.nodes[piece.nodes != LEAF], piece.rows):
        if len(named) and not 0 <= named.min() <= named.max() < m:
            raise FlawedTreeError("it names a row that the problem does not have")
    cells = len(piece.counts) * (m + int(piece.counts.max(initial=0))) + len(piece.sizes) * d
    memory.require(48.0 * cells, "a piece of this tree", "write it in smaller pieces")
