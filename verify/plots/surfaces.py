"""Rows with two features, and the curve that separates their classes."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from contourpy import contour_generator
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from numpy.typing import ArrayLike

from svmproblems import InputError
from svmproblems.quadric import Quadric
from svmproblems.validation import Array
from verify.plots import canvas
from verify.plots.canvas import BLUE, GREY, INK, ORANGE
from verify.plots.names import distinct, feature_names

MOST_ROWS = 1500
_GRID = 90


def surface(
    f: Quadric | None,
    X: Array,
    y: Array,
    *,
    names: Sequence[str] | None = None,
    class_names: Sequence[str] = ("−1", "+1"),
    units: tuple[ArrayLike, ArrayLike] | None = None,
    truth: ArrayLike | None = None,
    marked: ArrayLike | None = None,
    marked_as: str = "changed side",
    margins: bool = True,
    crosses: bool = True,
    title: str = "The surface f = 0",
    legend_columns: int = 2,
    ax: Axes | None = None,
) -> Figure:
    """The rows, the curve f = 0, and the margins f = ±1. With f None, only the rows.

    Args:
        X: (rows, 2). Of more than MOST_ROWS, a fixed sample is drawn, and the title says so.
        y: (rows,), ±1 for a labeled row and 0 for an unlabeled one, which is drawn hollow, in the
            shape of the class that f gives it.
        units: the columns' (mean, scale), if X and f are standardised. The axes then show
            mean + scale * X, the user's own numbers.
        truth: (rows,), ±1 where a row's class is known though f was not told it, and else 0.
            Rows that f gets wrong are crossed out and counted, unless `crosses` is false.
        marked: (rows,), true for the rows to put a box around.
        ax: keeps its limits if they have been set.
    """
    X, y = np.asarray(X, dtype=float), np.asarray(y)
    truth = y if truth is None else np.asarray(truth)
    if X.shape[1:] != (2,) or not y.shape == truth.shape == (len(X),):
        raise InputError(
            "a surface needs X of (rows, 2), and y and truth of (rows,), "
            f"not {X.shape}, {y.shape} and {truth.shape}"
        )
    with np.errstate(all="ignore"):
        side = np.zeros(len(X)) if f is None else np.where(f(X) > 0, 1, -1)
    mean, scale = (np.asarray(part, dtype=float) for part in units or (0.0, 1.0))
    # A constant column has an infinite scale.
    X = mean + np.where(np.isfinite(scale), scale, 0.0) * X

    figure, ax = canvas.figure_and_axes(ax, (5.6, 6.0))
    pad = np.where(np.ptp(X, axis=0) > 0, 0.08 * np.ptp(X, axis=0), 1 + np.abs(X[0]) / 10)
    low, high = X.min(axis=0) - pad, X.max(axis=0) + pad
    if ax.get_autoscale_on():
        ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))

    shown = np.zeros(len(X), dtype=bool)
    shown[np.random.default_rng(0).permutation(len(X))[:MOST_ROWS]] = True
    if np.count_nonzero(y) <= MOST_ROWS // 3:
        shown |= y != 0
    _draw_rows(ax, X[shown], y[shown], side[shown], distinct(class_names, 20))
    if f is not None and crosses:
        known = np.where(y != 0, y, truth)
        for kind, rows in (("unlabeled", (y == 0) & (known != 0)), ("labeled", y != 0)):
            wrong = rows & (side != known)
            count = f"wrong: {wrong.sum():,} of {rows.sum():,} {kind}"
            if wrong.any() or (kind == "unlabeled" and rows.any()):
                cross = "x" if (wrong & shown).any() else " "
                ax.plot(*X[wrong & shown].T, cross, ms=7, mew=1.2, c=INK, zorder=4, label=count)
    if marked is not None:
        boxed = X[shown & np.asarray(marked, dtype=bool)]
        _points(ax, boxed, marked_as, marker="s", ms=12, mew=1.2, fillstyle="none", color=INK)

    if f is not None:

        def in_units(points: Array) -> Array:
            return f((points - mean) / scale)

        boundary(ax, in_units, label="f = 0", color=INK, linewidth=2, shaded=True)
        if margins:
            boundary(ax, in_units, (-1, 1), label="f = ±1", color=GREY, linewidth=1, ls="--")
    if not shown.all():
        title += f" ({shown.sum():,} of {len(X):,} rows)"
    canvas.label(ax, title, *feature_names(names, 2))
    canvas.legend(ax, legend_columns)
    return figure


def _draw_rows(ax: Axes, X: Array, y: Array, side: Array, names: Sequence[str]) -> None:
    classes = list(zip((-1, 1), "o^", (BLUE, ORANGE), names, strict=True))
    solid = {"ms": 7.5 if np.count_nonzero(y) < 100 else 5, "mec": INK, "mew": 0.6, "zorder": 3}
    hollow = {"ms": 4.5, "fillstyle": "none", "mew": 0.8}
    for sign, marker, colour, name in classes:
        _points(ax, X[y == sign], f"labeled {name}", marker=marker, color=colour, **solid)
    for sign, marker, colour, name in classes:
        guessed = X[(y == 0) & (side == sign)]
        _points(ax, guessed, f"unlabeled, predicted {name}", marker=marker, color=colour, **hollow)
    _points(ax, X[(y == 0) & (side == 0)], "unlabeled", marker="D", color=GREY, **hollow)


def _points(ax: Axes, X: Array, name: str, **look: Any) -> None:
    """The legend names only what some point looks like."""
    if len(X):
        ax.plot(*X.T, linestyle="none", label=name, **look)


def boundary(
    ax: Axes,
    f: Quadric | Callable[[Array], Array],
    levels: Iterable[float] = (0,),
    *,
    shaded: bool = False,
    **look: Any,
) -> None:
    """Add the curves on which f takes these levels, within the axes' limits.

    `shaded` tints the side f > 0, which tells the class even where no curve is in sight.
    """
    across, up = np.linspace(*ax.get_xlim(), _GRID), np.linspace(*ax.get_ylim(), _GRID)
    with np.errstate(all="ignore"):
        heights = f(np.stack(np.meshgrid(across, up), axis=-1))
    contours: Any = contour_generator(
        across, up, heights, line_type="ChunkCombinedNan", fill_type="ChunkCombinedCode"
    )
    pieces = [contours.lines(level)[0][0] for level in levels]
    gap = np.full((1, 2), np.nan)
    joined = [part for piece in pieces if piece is not None for part in (piece, gap)]
    if joined:
        ax.plot(*np.vstack(joined).T, **look)
    if shaded:
        (points,), (codes,) = contours.filled(0, np.inf)
        if points is not None:
            ax.add_artist(PathPatch(Path(points, codes), fc=ORANGE, alpha=0.08, lw=0, zorder=0))
