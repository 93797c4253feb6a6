"""Proposals for a proof about an L0/1 model."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from svmproblems import ZeroOneProblem, rational
from svmproblems.witness import Witness
from svmproblems.witness_tree import LEAF, TreeWitness
from verify import proof as checker
from verify.certificates import zero_one_rational
from verify.certificates.zero_one import ZeroOnePoint
from verify.proof import ZERO, Vector
from verify.proving.numbers import stored, vector


def passes(
    problem: ZeroOneProblem, witness: Witness, band: float, left: Callable[[], float]
) -> Iterator[dict[str, Any]]:
    rho = witness.multipliers
    yield _balanced(problem, vector(np.where(rho < 1e-40 * rho.max(), 0.0, rho)))
    point = ZeroOnePoint(problem, witness.point, band)
    for _, _, exact in zero_one_rational.proposals(point, point, left):
        yield _balanced(problem, list(rational.fractions(exact)))


def _balanced(problem: ZeroOneProblem, rho: Vector) -> dict[str, Any]:
    """Give both classes the same total. The bound does not depend on the multipliers' scale."""
    rho, labels = [max(x, ZERO) for x in rho], problem.y.tolist()
    totals = {
        side: sum(x for x, y in zip(rho, labels, strict=True) if y == side) for side in (1, -1)
    }
    if totals[1] != totals[-1]:
        rho = [x * totals[-y] for x, y in zip(rho, labels, strict=True)]
    return {"rho": stored(rho)}


def tightened(model: checker.ZeroOne, w: Vector, rival: Vector, band: float) -> Vector:
    """The multiple of the rival that keeps the answer's rows with no help from the band."""
    rows = zip(model.margins(w), model.margins(rival), model.costs, strict=True)
    least = min((theirs for ours, theirs, cost in rows if cost and 1 - ours <= band), default=1)
    return [x / least for x in rival] if 0 < least < 1 else rival


def nodes(tree: TreeWitness) -> Iterator[Any]:
    """In preorder: a row's number, or a leaf's conflicts as [weight, rows, multipliers]."""
    for piece in tree.pieces:
        ends = np.cumsum(piece.sizes)[:-1]
        rows, multipliers = np.split(piece.rows, ends), np.split(piece.multipliers, ends)
        conflicts = zip(piece.weights.tolist(), rows, multipliers, strict=False)
        counts = iter(piece.counts.tolist())
        for node in piece.nodes.tolist():
            taken = [next(conflicts) for _ in range(next(counts))] if node == LEAF else None
            yield node if taken is None else [[a, b.tolist(), c.tolist()] for a, b, c in taken]
