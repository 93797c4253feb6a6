"""DCA within a box, and the basins of its ends. With one variable, the box has no height."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from algorithms.compiled import kernel
from svmproblems.validation import Array
from verify.lesson.typed.machine import Formula, Program, value

REACH = 3.0
MOST_STEPS, SHORTEST_STEP = 500, 1e-4
MOST_BASINS = 6
_SAME_END = 0.2
_GOLDEN = (3 - 5**0.5) / 2
_NUDGE = 1e-6


def lattice(across: int, up: int, inset: bool = False) -> Array:
    """(up, across, 2) points over the box: from edge to edge, or at the centres of its cells."""
    sides = [np.linspace(-REACH, REACH, n) * (1 - inset / n) * (n > 1) for n in (across, up)]
    return np.stack(np.meshgrid(*sides), axis=-1)


@dataclass(frozen=True)
class Decomposition:
    g: Formula
    h: Formula
    variables: int

    def stiffened(self, rho: float) -> "Decomposition":
        g, h = (part.stiffened(rho, self.variables) for part in (self.g, self.h))
        return Decomposition(g, h, self.variables)

    def objective(self, points: Array) -> Array:
        return self.g(points) - self.h(points)

    def slope(self, point: Array) -> Array:
        return np.array(_slope(self.h.program(), *map(float, point)))

    def tangent(self, at: Array, points: Array) -> Array:
        return np.asarray(self.h(at) + (points - at) @ self.slope(at))

    def majorant(self, at: Array, points: Array) -> Array:
        return self.g(points) - self.tangent(at, points)

    def following(self, points: Array, accuracy: float = 1e-7) -> Array:
        """One step of DCA from each of (..., 2) points."""
        moved = np.array(points, dtype=float, order="C")
        height = REACH * (self.variables - 1)
        _steps(self.g.program(), self.h.program(), moved.reshape(-1, 2), height, accuracy)
        return moved


@lru_cache(maxsize=64)
def path(parts: Decomposition, start: tuple[float, float]) -> Array:
    """(steps + 1, 2), up to the first point from which a step is too short to count."""
    points = [np.array(start, dtype=float)]
    while len(points) <= MOST_STEPS:
        following = parts.following(points[-1])
        if np.abs(following - points[-1]).max() < SHORTEST_STEP:
            break
        points.append(following)
    return np.array(points)


@lru_cache(maxsize=32)
def basins(parts: Decomposition) -> tuple[Array, NDArray[np.intp]]:
    """The ends with the largest basins, and which of them each cell leads to; −1 for another.

    A step is taken from each point of a coarse lattice, and interpolated for the starts between.
    The cells avoid the axes and diagonals, where a symmetric F can balance on a ridge.
    """
    coarse, fine = ((601, 1), (600, 1)) if parts.variables == 1 else ((33, 33), (120, 118))
    reached = lattice(*fine, inset=True)
    _settle(parts.following(lattice(*coarse), 1e-3), reached.reshape(-1, 2))
    rounded = np.round(reached.reshape(-1, 2) / _SAME_END) @ [1, 1000]
    _, first, group, sizes = np.unique(rounded, True, True, True)
    ends: list[Array] = []
    end_of_group = np.full(len(sizes), -1)
    for k in np.argsort(-sizes)[: 4 * MOST_BASINS]:
        end = path(parts, tuple(reached.reshape(-1, 2)[first[k]]))[-1]
        same = [j for j, known in enumerate(ends) if np.abs(known - end).max() < _SAME_END]
        if same or len(ends) < MOST_BASINS:
            end_of_group[k] = same[0] if same else len(ends)
            ends += [] if same else [end]
    # By position, so that a basin keeps its colour as ρ changes.
    order = np.lexsort(np.round(ends, 1).T)
    return np.array(ends)[order], np.append(np.argsort(order), -1)[end_of_group[group]].reshape(
        fine[::-1]
    )


@kernel
def _slope(h: Program, x: float, y: float) -> tuple[float, float]:
    """Central differences, which in one or two variables give a subgradient even at a kink."""
    left, right = max(x - _NUDGE, -REACH), min(x + _NUDGE, REACH)
    down, up = max(y - _NUDGE, -REACH), min(y + _NUDGE, REACH)
    return (
        (value(h, right, y) - value(h, left, y)) / (right - left),
        (value(h, x, up) - value(h, x, down)) / (up - down),
    )


@kernel
def _steps(g: Program, h: Program, points: Array, height: float, accuracy: float) -> None:
    """Minimise each majorant by golden section in x, of its least value over y, which is convex."""
    for k in range(len(points)):
        x, y = points[k, 0], points[k, 1]
        across, up = _slope(h, x, y)
        # An error in the inner value misleads the outer search, so the inner one goes further.
        finer = accuracy**1.6
        low, best, high, least = (
            -REACH,
            x,
            REACH,
            _over_y(g, x, y, up, height, finer)[1] - across * x,
        )
        while high - low > accuracy:
            trial = _trial(low, best, high)
            cost = _over_y(g, trial, y, up, height, finer)[1] - across * trial
            low, best, high, least = _narrowed(low, best, high, least, trial, cost)
        points[k, 0], points[k, 1] = best, _over_y(g, best, y, up, height, finer)[0]


@kernel
def _over_y(
    g: Program, x: float, y: float, slope: float, height: float, accuracy: float
) -> tuple[float, float]:
    low, best, high, least = -height, y, height, value(g, x, y) - slope * y
    while high - low > accuracy:
        trial = _trial(low, best, high)
        cost = value(g, x, trial) - slope * trial
        low, best, high, least = _narrowed(low, best, high, least, trial, cost)
    return best, least


@kernel
def _trial(low: float, best: float, high: float) -> float:
    return best + _GOLDEN * (high - best if high - best > best - low else low - best)


@kernel
def _narrowed(
    low: float, best: float, high: float, least: float, trial: float, cost: float
) -> tuple[float, float, float, float]:
    if cost < least:
        return (best, trial, high, cost) if trial > best else (low, trial, best, cost)
    return (low, best, trial, least) if trial > best else (trial, best, high, least)


@kernel
def _settle(step: Array, points: Array) -> None:
    """Move each point by the bilinear interpolation of `step` until it rests."""
    rows, columns = step.shape[0] - 1, step.shape[1] - 1
    for k in range(len(points)):
        for _ in range(MOST_STEPS):
            s = (points[k, 0] + REACH) / (2 * REACH) * columns
            t = (points[k, 1] + REACH) / (2 * REACH) * rows
            j, i = int(s), int(t)
            right, above, s, t, moved = min(j + 1, columns), min(i + 1, rows), s - j, t - i, 0.0
            for axis in range(2):
                lower = (1 - s) * step[i, j, axis] + s * step[i, right, axis]
                upper = (1 - s) * step[above, j, axis] + s * step[above, right, axis]
                new = (1 - t) * lower + t * upper
                moved, points[k, axis] = max(moved, abs(new - points[k, axis])), new
            if moved < SHORTEST_STEP:
                break
