"""What a trace that agrees with a block does not show. A pass needs that to be nothing."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy import linalg

from cvxmodels.declarations import SYMMETRY
from cvxmodels.pieces import Kinks
from svmproblems.validation import Array
from verify.declared import argmin, columns
from verify.declared.formula import Block, Slope, Step, Summand

# A factor is pinned down if an error of this share in it would pass the tolerance.
_SHARE = 0.1


def loose(block: Block, steps: Sequence[Step], tolerance: float) -> list[str]:
    """A clause for each thing that could be wrong in the block's code and leave this trace."""
    if idle := list(_idle_kinks(block, steps, tolerance)):
        return idle
    if block.has_prox:
        directions = [move.direction for move in columns.moves(block) if not move.stale]
        directions = [
            d for d in directions if block.declared[d != 0].all() and not _is_all(block, d)
        ]
        unseen = [d for d in directions if not _shows(block, steps, d, tolerance)]
        return [f"the weight of {_names(block, unseen)} could be another"] if unseen else []
    R, G = columns.triangle(block, steps)[0], columns.generic(block, steps[0])
    faint = tolerance / _SHARE * np.linalg.norm(R * block.declared, axis=0).max()
    weak = _weak_directions(block, steps, R, G, faint)
    if len(weak) > 1 or (weak and not _shows(block, steps, weak[0], tolerance)):
        return [f"the weights of {_names(block, weak)} could be others"]
    for move in columns.moves(block):
        reads_input = not any(block.is_own(block.parts[k]) for k in np.flatnonzero(move.direction))
        if move.stale and reads_input and np.linalg.norm(R @ move.direction) <= faint:
            stale = block.declared + move.direction
            if all(argmin.reproduces(block, step, stale, tolerance) for step in steps):
                return [f"{_names(block, [move.direction])} could be one iteration out of date"]
    return []


def _idle_kinks(block: Block, steps: Sequence[Step], tolerance: float) -> Iterator[str]:
    if not any(block.found(step).any() for step in steps):
        yield "it never leaves zero"
        return
    for part in block.parts:
        if not isinstance(part, Slope) or part.age:
            continue
        piece = part.piece
        if part.role == "constraint" and not part.name.startswith(SYMMETRY):
            without = block.declared * [each is not part for each in block.parts]
            if all(argmin.reproduces(block, step, without, tolerance) for step in steps):
                yield f"{part.name} never binds"
        elif isinstance(piece, Kinks) and not any(piece.at_kink(s.ages[0]).any() for s in steps):
            yield f"the {part.name} term is never at its kink"


def _weak_directions(
    block: Block, steps: Sequence[Step], R: Array, G: Array, faint: float
) -> list[Array]:
    """Changes of the declared factors that change the formula, but not this trace's residual."""
    # Like pieces of one term, such as the norms of a group lasso, share one factor.
    keys = [
        (part.owner.partition(" (")[0], part.piece.kind) if isinstance(part, Slope) else part
        for part in block.parts
    ]
    kept = [
        bool(part.declared) and part.role != "constraint" and not _is_masked_out(block, part, steps)
        for part in block.parts
    ]
    used = list(dict.fromkeys(itertools.compress(keys, kept)))
    spread = block.declared[:, None] * np.array([[key == each for each in used] for key in keys])
    R, G = R @ spread, G @ spread
    norms = np.linalg.norm(G, axis=0)
    norms[norms == 0] = 1.0
    same = linalg.null_space(G / norms, rcond=1e-9) / norms[:, None]
    others = linalg.null_space(np.vstack([np.ones(len(used)), linalg.orth(same).T]))
    if not others.size:
        return []
    _, strengths, directions = np.linalg.svd(R @ others)
    weak = np.zeros((int((strengths <= faint).sum()), len(block.parts)))
    for row, direction in zip(weak, directions[strengths <= faint], strict=True):
        change = others @ direction
        change -= np.sort(change)[len(change) // 2]  # all factors together are no change
        row[:] = spread @ change / np.abs(change).max()
    return list(weak)


def _is_masked_out(block: Block, part: Summand, steps: Sequence[Step]) -> bool:
    """A working set is often just where a variable is zero, and then it has no factor."""
    if part.role != "penalty" or part.owner not in steps[0].rows:
        return False
    seen = any(part.gradient(step, block.layout).any() for step in steps)
    return not seen and any(part.gradient(replace(s, rows={}), block.layout).any() for s in steps)


def _shows(block: Block, steps: Sequence[Step], direction: Array, tolerance: float) -> bool:
    """Entries at a kink are outside the regression, and may still bound a factor on both sides."""
    return not any(
        all(
            argmin.reproduces(block, s, block.declared + amount * direction, tolerance)
            for s in steps
        )
        for amount in (0.25, -0.25)
    )


def _is_all(block: Block, direction: Array) -> bool:
    return bool(np.array_equal(direction, block.declared))


def _names(block: Block, directions: Sequence[Array]) -> str:
    involved = np.abs(directions).max(axis=0) > 0.05 * np.abs(block.declared)
    names = [
        part.owner if part.role == "term" else part.name
        for part, is_in in zip(block.parts, involved, strict=True)
        if is_in and part.declared
    ]
    return ", ".join(dict.fromkeys(names))
