"""The regression behind fitting and pinning: each part's gradient, where the block is smooth."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg

from cvxmodels.declarations import Values
from cvxmodels.pieces import Curved, Kinks, Nuclear, Opaque
from svmproblems.validation import Array
from verify.declared.formula import Block, Layout, Slope, Step, Summand
from verify.declared.proxes import rows_in_block

_LARGEST_PROJECTION = 4_000_000


@dataclass(frozen=True, eq=False)
class Move:
    """One way to go wrong: factors change in this direction, by any amount."""

    direction: Array
    stale: bool = False


def triangle(block: Block, steps: Sequence[Step]) -> tuple[Array, int]:
    """R, where ‖Rf‖ is what factors f leave of the gradient; and how many equations it holds."""
    count = len(block.parts)
    R, equations = np.zeros((count, count)), 0
    for step in steps:
        raw = block.gradients(step)
        size = np.abs(raw * block.declared).max()
        if np.isfinite(raw).all() and size > 0:
            smooth = _where_smooth(block, step, raw / size)
            equations += int((np.abs(smooth).max(axis=1) > 1e-12).sum())
            R = np.asarray(np.linalg.qr(np.vstack([R, smooth]), mode="r"))
    return R, equations


def generic(block: Block, step: Step) -> Array:
    """The same at random inputs. Factors that agree here are one formula, written two ways."""
    rng = np.random.default_rng(0)
    rows = []
    for _ in range(2 + 3 * len(block.parts) // block.layout.size):
        a, b, c = ({k: rng.normal(size=len(v)) for k, v in step.ages[0].items()} for _ in range(3))
        found = block.gradients(replace(step, ages=(a, b, c), rows={}))
        # Outside its domain a term stands for itself by being like no other.
        rows.append(np.where(np.isfinite(found), found, rng.normal(size=found.shape)))
    return np.asarray(np.linalg.qr(np.vstack(rows), mode="r"))


def moves(block: Block) -> list[Move]:
    """The factors that one edit to a formula changes together, the plainest first."""
    found: dict[bytes, Move] = {}
    for move in _moves(block):
        if move.direction.any():
            unit = move.direction / move.direction[np.flatnonzero(move.direction)[0]]
            found.setdefault((unit + 0.0).tobytes(), move)
    return list(found.values())


def _moves(block: Block) -> Iterator[Move]:
    parts = [part for part in block.parts if part.role not in ("result", "constraint")]

    def of(chosen: Sequence[Summand]) -> Move:
        return Move(block.declared * [part in chosen for part in block.parts])

    for owner in dict.fromkeys(part.owner for part in parts if part.role == "term"):
        yield of([part for part in parts if part.owner == owner])
    for term in dict.fromkeys(part.owner.partition(" (")[0] for part in parts):
        yield of([p for p in parts if p.role == "term" and p.owner.partition(" (")[0] == term])
    for part in parts:
        yield Move(np.array([each is part for each in block.parts]) * (part.declared or 1.0))
    by_source: dict[str | None, Array] = {}
    for part in parts:
        for older in parts:
            same = (older.owner, older.source, older.role) == (part.owner, part.source, part.role)
            if same and part.declared and not older.declared and older.age == part.age + 1:
                shift = [(each is older) - (each is part) for each in block.parts]
                direction = part.declared * np.array(shift, dtype=float)
                by_source[part.source] = by_source.get(part.source, 0) + direction
                yield Move(direction, stale=True)
    yield from (Move(direction, stale=True) for direction in by_source.values())
    couplings = list(dict.fromkeys(part.owner for part in parts if part.role == "dual"))
    for owners in [[owner] for owner in couplings] + [couplings]:
        held = [part for part in parts if part.owner in owners]
        yield of([part for part in held if part.role == "penalty"])
        yield of([part for part in held if not block.is_own(part)])
        yield of([part for part in held if not block.is_own(part) and part.role == "penalty"])
        yield of([part for part in held if part.role == "dual"])
        yield of([part for part in held if block.is_own(part)])
        yield of(held)
    yield of([part for part in parts if block.is_own(part)])
    yield of(parts if block.is_explicit else [])


def kinked_entries(piece: Opaque, values: Values, layout: Layout) -> Array:
    """Where the gradient jumps under a nudge."""
    rng = np.random.default_rng(0)
    nudges = {
        name: 1e-8 * (np.abs(values[name]).max() or 1.0) * rng.normal(size=len(values[name]))
        for name in sorted(piece.variables)
    }
    one, other = (
        layout.join(piece.gradient({name: values[name] + sign * v for name, v in nudges.items()}))
        for sign in (1, -1)
    )
    return np.abs(one - other) > 1e-4 * np.abs(one).max()


def is_smooth(piece: Curved, values: Values, layout: Layout) -> bool:
    if isinstance(piece, Kinks):
        return not piece.at_kink(values).any()
    if isinstance(piece, Nuclear):
        return bool(piece.frames(values)[0].shape[1] == min(piece.entries.shape))
    return not kinked_entries(piece, values, layout).any()


def _where_smooth(block: Block, step: Step, columns: Array) -> Array:
    """The columns without the directions in which a subgradient is free."""
    layout, columns = block.layout, columns.copy()
    free, normals = np.zeros(layout.size, dtype=bool), []
    for part in block.parts:
        if not (isinstance(part, Slope) and part.declared):
            continue
        piece, values = part.piece, part.point(step)
        if isinstance(piece, Kinks):
            M = rows_in_block(piece, layout, values)[0][np.flatnonzero(piece.at_kink(values))]
            if np.diff(M.indptr).max(initial=0) <= 1 or np.prod(M.shape) > _LARGEST_PROJECTION:
                free[M.indices] = True
            else:
                normals.append(M.toarray())
        elif isinstance(piece, Nuclear):
            U, V = piece.frames(values)
            at = layout.places[piece.variable].start + piece.entries
            if U.shape[1] < min(at.shape):
                G = np.moveaxis(columns[at], -1, 0)
                off = G - U @ (U.T @ G)
                columns[at] = np.moveaxis(G - off + off @ V @ V.T, 0, -1)
        elif not piece.is_constraint:
            free |= kinked_entries(piece, values, layout)
    columns[free] = 0
    if normals:
        basis = linalg.orth(np.vstack(normals).T * ~free[:, None])
        columns -= basis @ (basis.T @ columns)
    return columns
