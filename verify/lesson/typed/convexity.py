"""Look for a chord that passes below a function. Finding none is evidence, and not a proof."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from svmproblems import InputError
from svmproblems.validation import Array
from verify.lesson.typed.descent import REACH, lattice
from verify.lesson.typed.machine import Formula

_LARGEST = 1e12
_HALF_LENGTHS = (0.08, 0.4, 1.5)


class Dent(NamedTuple):
    """The chord whose midpoint lies farthest below the function, and the short ones' midpoints."""

    ends: Array
    depth: float
    places: Array


def require_finite(f: Formula, variables: int) -> None:
    points = (lattice(601, 1) if variables == 1 else lattice(61, 61)).reshape(-1, 2)
    if len(bad := points[~(np.abs(f(points)) < _LARGEST)]):
        nearest = bad[np.abs(bad).sum(axis=1).argmin(), :variables]
        raise InputError(
            f"it is undefined or beyond 10¹² at w = {place(nearest)}, and it needs a value "
            f"everywhere from −{REACH:g} to {REACH:g}. A shift may help, as in log(w + 4)"
        )


def place(point: Array) -> str:
    numbers = ", ".join(f"{round(each, 2) + 0:g}" for each in point).replace("-", "−")
    return numbers if len(point) == 1 else f"({numbers})"


@lru_cache(maxsize=64)
def dent(f: Formula, variables: int) -> Dent | None:
    middles = (lattice(601, 1) if variables == 1 else lattice(41, 41)).reshape(-1, 2)
    directions = [np.broadcast_to([1.0, 0.0], middles.shape)]
    if variables == 2:
        directions += [np.broadcast_to([0.0, 1.0], middles.shape), _flattest(f, middles)]
    half = np.multiply.outer(_HALF_LENGTHS, directions)
    ends = np.stack([middles - half, middles + half])
    heights = f(ends)
    with np.errstate(invalid="ignore"):
        depth = f(middles) - heights.mean(axis=0)
        below = (depth > 1e-10 * (1 + np.abs(heights).sum(axis=0))) & (
            np.abs(ends).max(axis=(0, -1)) <= REACH
        )
    if not below.any():
        return None
    worst = np.unravel_index(np.where(below, depth, 0).argmax(), depth.shape)
    places = next(length.any(axis=0) for length in below if length.any())
    return Dent(np.moveaxis(ends, 0, -2)[worst], float(depth[worst]), middles[places])


def _flattest(f: Formula, points: Array) -> Array:
    """The direction of least curvature at each point, by finite differences."""

    def bend(*direction: float) -> Array:
        nudge = _HALF_LENGTHS[0] * np.array(direction)
        return f(points + nudge) + f(points - nudge) - 2 * f(points)

    with np.errstate(invalid="ignore"):
        steepest = np.arctan2((bend(1, 1) - bend(1, -1)) / 2, bend(1, 0) - bend(0, 1)) / 2
    return np.column_stack([-np.sin(steepest), np.cos(steepest)])
