"""Solve a block under any factors, and judge the trace's value against the result."""

from dataclasses import dataclass, replace

import numpy as np

from cvxmodels import pieces
from cvxmodels.declarations import Values, substitute
from cvxmodels.pieces import Curved, Kinks, Opaque
from svmproblems import InputError
from svmproblems.validation import Array
from verify.audits.blocks import compare_block
from verify.audits.verdicts import BlockComparison, Verdict
from verify.declared import programs, proxes
from verify.declared.formula import Block, Proximable, Slope, Step
from verify.declared.quadratic import Hessian, hessian

# A result near zero is judged against this share of what went into it.
_SHARE_OF_INPUTS = 1e-2
# Relative gaps in a block's objective: rounding, and what a solver's own errors can reach.
_ROUNDING, _SOLVER_NOISE = 1e-13, 1e-9


@dataclass(frozen=True, eq=False)
class Argmin:
    """A block's solution.

    Attributes:
        point: NaN if none was found. Where there are many, it is one near the trace's.
        scale: the size against which a difference from it counts.
        exact: whether it comes from a formula or is proved by multipliers, not a solver's word.
        gain: by how much its objective is below that of the trace's value, and `size` is the
            magnitude of what was summed for that. Known only for a solver's point, or on request.
    """

    point: Array
    scale: float
    unique: bool = True
    exact: bool = True
    converged: bool = True
    gain: float = np.nan
    size: float = np.nan

    def error(self, found: Array) -> float:
        difference = np.abs(found - self.point).max()
        return 0.0 if difference == 0 else float(difference / self.scale)

    def verdict(self, found: Array, tolerance: float) -> Verdict:
        if not np.isfinite(found).all():
            return Verdict.FAIL
        if not np.isfinite(self.point).all():
            return Verdict.INCONCLUSIVE
        close = self.error(found) <= tolerance
        if self.exact:
            return Verdict.PASS if close else Verdict.FAIL
        if self.converged and (close or self.gain <= _ROUNDING * self.size):
            return Verdict.PASS
        better = not close and self.gain > _SOLVER_NOISE * self.size
        return Verdict.FAIL if better else Verdict.INCONCLUSIVE


def curved_pieces(block: Block, factors: Array) -> list[Curved]:
    """The pieces that are minimised as they stand, with their factors in their weights."""
    weights: dict[Curved, Array] = {}
    for part, factor in zip(block.parts, factors, strict=True):
        if factor and isinstance(part, Slope) and part.age == 0:
            share = factor if part.mask is None else factor * part.mask
            weights[part.piece] = weights.get(part.piece, 0) + share
    return [p if p.is_constraint else pieces.weighted(p, w) for p, w in weights.items()]


def solve(block: Block, step: Step, factors: Array | None = None, *, gain: bool = False) -> Argmin:
    factors = block.declared if factors is None else factors
    layout, found = block.layout, block.found(step)
    if not np.isfinite(found).all():
        found = np.zeros(layout.size)
    H = hessian(block, step, factors)
    if H.diagonal.sum() < 0:  # the same equation, with every sign turned
        factors = -factors
        H = hessian(block, step, factors)
    values = {**step.ages[0], **layout.split(found)}
    at_zero = replace(step, ages=({**values, **layout.split(0 * found)}, *step.ages[1:]))
    linear, inputs = np.zeros(layout.size), np.zeros(layout.size)
    for part, factor in zip(block.parts, factors, strict=True):
        if factor and not (isinstance(part, Slope) and part.age == 0):
            gradient = factor * part.gradient(at_zero, layout)
            linear += gradient
            inputs += np.abs(gradient)
    if not (np.isfinite(linear).all() and np.isfinite(H.diagonal).all()):
        return Argmin(found * np.nan, np.nan)
    curved = curved_pieces(block, factors)
    has_curvature = H.diagonal != 0
    floor = _SHARE_OF_INPUTS * np.max(inputs / np.abs(H.diagonal), where=has_curvature, initial=0)
    unit = max(np.abs(found).max(), floor) or 1.0
    slope = H.matrix @ found + linear

    # Among many argmins, a slight pull toward the trace's value picks that one if it is one.
    unique = H.solve is not None
    pulled = H if unique else H.anchored
    anchor = 0 if unique else H.anchor
    if not has_curvature.all():
        flat = ~has_curvature * 1e-4 * (inputs.max() or 1.0) / unit
        pulled, anchor = pulled.plus(flat), anchor + flat
    pull = linear - anchor * found

    exact = converged = True
    point = _by_formula(block, factors, curved, values, pulled, pull)
    if point is None:
        point = programs.on_active_set(curved, layout, values, pulled, pull) if curved else None
    if point is None:
        point, converged = programs.by_solver(curved, layout, values, pulled, slope, unit)
        if point is None:
            return Argmin(found * np.nan, np.nan)
        near = {**values, **layout.split(point)}
        polished = programs.on_active_set(curved, layout, near, pulled, pull) if curved else None
        point, exact = (point, False) if polished is None else (polished, True)
    scale = max(np.abs(point).max(), floor)
    if not exact or not has_curvature.all():
        scale = max(scale, _SHARE_OF_INPUTS * np.abs(layout.join(step.ages[1])).max())
    best = Argmin(point, scale, unique, exact, converged)
    if exact and not gain:
        return best
    move, there = point - found, {**values, **layout.split(point)}
    here = [piece.value(values) for piece in curved]
    rise = sum(piece.value(there) for piece in curved) - sum(here)
    rise += slope @ move + move @ (H.matrix @ move) / 2
    if not np.isfinite(here).all() or violation(curved, values) > 1e-6:
        rise = -np.inf
    size = (
        np.abs(np.nan_to_num(here, posinf=0.0)).sum()
        + unit * inputs.max()
        + unit**2 * np.abs(H.diagonal).max()
    )
    return replace(best, gain=-rise, size=size)


def violation(curved: list[Curved], values: Values) -> float:
    """The worst breach of a constraint, relative to what it is made of."""
    worst = 0.0
    for piece in curved:
        if isinstance(piece, Kinks) and piece.is_constraint:
            r = piece.inner(values)
            breach = (np.abs(r) if piece.low else r).max(initial=0.0)
            worst = max(worst, breach / (piece.inner.size(values) or 1.0))
        elif isinstance(piece, Opaque) and piece.is_constraint:
            size = max(np.abs(values[name]).max() for name in piece.variables) or 1.0
            worst = max(worst, np.max(substitute(piece.source, values).violation()) / size)
    return worst


def _by_formula(
    block: Block, factors: Array, curved: list[Curved], values: Values, H: Hessian, linear: Array
) -> Array | None:
    layout = block.layout
    for part, factor in zip(block.parts, factors, strict=True):
        if isinstance(part, Proximable) and factor:
            alone = not curved and len(layout.places) == 1
            if alone and H.is_diagonal and proxes.is_uniform(H.diagonal):
                centre, length = -linear / H.diagonal, factor / H.diagonal[0]
                found = layout.join(values)
                return proxes.by_declared_prox(part.prox, layout, centre, length, found)
            raise InputError(
                f"the update of {block.name} is not a prox: the rest of its objective must be a "
                f"multiple of ‖{block.name} − v‖². Linearise it, or move its other terms into prox"
            )
    if not curved:
        return H.solve(-linear) if H.solve else np.full(layout.size, np.nan)
    if H.is_diagonal:
        return proxes.closed_form(curved, layout, values, -linear / H.diagonal, H.diagonal)
    return None


def compare(block: Block, step: Step, best: Argmin, tolerance: float) -> BlockComparison:
    """The comparison at the worst entry, counted as NumPy's `ravel` counts."""
    found = block.found(step)
    expected, given = (
        np.concatenate(
            [
                entries.reshape(block.layout.shapes[name], order="F").ravel()
                for name, entries in block.layout.split(vector).items()
            ]
        )
        for vector in (best.point, found)
    )
    equation = "(formula)" if block.is_explicit else "(argmin)"
    comparison = compare_block(
        step.iteration, block.name, equation, expected, given, tolerance, scale=best.scale
    )
    return replace(comparison, verdict=best.verdict(found, tolerance))


def reproduces(
    block: Block, step: Step, factors: Array, tolerance: float, *, uniquely: bool = False
) -> bool:
    best = solve(block, step, factors)
    passes = best.verdict(block.found(step), tolerance) is Verdict.PASS
    return passes and (best.unique or not uniquely)
